// Package wallet is store credit: a ledger, and a guarded balance per customer.
package wallet

import (
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/platform/database"
)

// Kind is why money moved.
type Kind string

const (
	kindCredit   Kind = "credit"
	kindPayment  Kind = "payment"
	kindRefund   Kind = "refund"
	kindTransfer Kind = "transfer"
)

// Movement is money passing from one account to another.
type Movement struct {
	ID         uuid.UUID         `json:"id"`
	Kind       Kind              `json:"kind"`
	CustomerID uuid.UUID         `json:"customer_id"`
	Reference  database.NullText `json:"reference"`
	Amount     int64             `json:"amount"`
	CreatedAt  time.Time         `json:"created_at"`
}

// Entry is one customer's side of a movement. Money that left is negative.
type Entry struct {
	ID         uuid.UUID         `json:"id"`
	MovementID uuid.UUID         `json:"movement_id"`
	Kind       Kind              `json:"kind"`
	Reference  database.NullText `json:"reference"`
	Amount     int64             `json:"amount"`
	CreatedAt  time.Time         `json:"created_at"`
}

// record appends a movement and its two entries. A nil account is the shop's.
// It returns nil if the movement's reference is in the ledger already.
//
// A bare balance cannot say how it came about, or show that money went missing.
// Entries can: triggers refuse any that do not sum to zero, and any change to
// old ones. They do not stop an overdraft, which is the balance's job.
func record(tx database.Tx, m Movement, from, to *uuid.UUID) (*Movement, error) {
	return database.Maybe[Movement](tx.DB, `
		WITH movement AS (
			INSERT INTO ledger_movements (id, kind, customer_id, reference, amount) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT DO NOTHING RETURNING *
		), entries AS (
			INSERT INTO ledger_entries (id, movement_id, customer_id, amount)
			SELECT side.id, movement.id, side.account, side.sign * amount
			FROM movement, (VALUES ($6::uuid, $7::uuid, -1), ($8, $9, +1)) AS side (id, account, sign)
		)
		SELECT * FROM movement`,
		database.NewID(), m.Kind, m.CustomerID, m.Reference, m.Amount, database.NewID(), from, database.NewID(), to)
}

// Entries pages through a customer's entries, newest first.
func Entries(q *gorm.DB, customerID uuid.UUID, page database.Page) (database.List[Entry], error) {
	entries := q.Table(`(
		SELECT e.*, kind, reference, created_at FROM ledger_entries e JOIN ledger_movements m ON m.id = movement_id
	) AS entries`).Where("customer_id = ?", customerID)
	return database.NewestFirst(entries, page, func(e Entry) uuid.UUID { return e.ID })
}
