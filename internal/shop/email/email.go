// Package email holds the mail that the shop owes its customers, and its layout.
package email

import (
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
)

// ErrNoEmail refuses a mail that does not exist.
var ErrNoEmail = fault.Missing("e-mail")

// Kind is what a mail is about.
type Kind string

// The kinds.
const (
	Receipt Kind = "receipt"
	Shipped Kind = "shipped"
	Refund  Kind = "refund"
)

// Statuses lists where a mail can stand.
var Statuses = []string{"PENDING", "SENT", "FAILED"}

// Email is one mail about one order.
type Email struct {
	ID       uuid.UUID  `json:"id"`
	OrderID  uuid.UUID  `json:"order_id"`
	Kind     Kind       `json:"kind"`
	RefundID *uuid.UUID `json:"refund_id"`
	// Resend marks a further copy that the shopper asked for.
	Resend    bool              `json:"resend"`
	Recipient string            `json:"to"`
	Status    string            `json:"status"`
	Tries     int               `json:"tries"`
	Error     database.NullText `json:"error"`
	CreatedAt time.Time         `json:"created_at"`
	SentAt    *time.Time        `json:"sent_at"`
}

// Request asks for a mail.
type Request struct {
	OrderID  uuid.UUID  `json:"order_id"`
	Kind     Kind       `json:"kind"`
	RefundID *uuid.UUID `json:"refund_id,omitempty"`
	Resend   bool       `json:"resend"`
}

// Queue stores one more mail for each request, to the address on its order.
func Queue(tx database.Tx, requests ...Request) error {
	return tx.Exec(`
		INSERT INTO emails (id, order_id, kind, refund_id, resend, recipient)
		SELECT wanted.*, (SELECT email FROM orders WHERE orders.id = wanted.order_id)
		FROM ROWS FROM (
			unnest($1::uuid[]), json_to_recordset($2) AS (order_id uuid, kind text, refund_id uuid, resend boolean)) wanted`,
		database.NewIDs(len(requests)), requests).Error
}

// Get returns a mail.
func Get(q *gorm.DB, id uuid.UUID) (Email, error) {
	return database.OneOr[Email](q, ErrNoEmail, `SELECT * FROM emails WHERE id = $1`, id)
}

// Filter narrows a list. An empty field matches every mail.
type Filter struct {
	OrderID *uuid.UUID
	Status  string
}

// List returns mails, newest first.
func List(q *gorm.DB, filter Filter, page database.Page) (database.List[Email], error) {
	if filter.OrderID != nil {
		q = q.Where("order_id = ?", *filter.OrderID)
	}
	if filter.Status != "" {
		q = q.Where("status = ?", filter.Status)
	}
	return database.NewestFirst(q.Table("emails"), page, func(e Email) uuid.UUID { return e.ID })
}
