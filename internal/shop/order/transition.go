package order

import (
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
)

// Status is where an order stands.
type Status string

// The statuses.
const (
	PendingPayment Status = "PENDING_PAYMENT"
	Paid           Status = "PAID"
	Shipped        Status = "SHIPPED"
	Completed      Status = "COMPLETED"
	Cancelled      Status = "CANCELLED"
)

// Statuses lists them in the order of an order's life.
var Statuses = []Status{PendingPayment, Paid, Shipped, Completed, Cancelled}

var legalMoves = map[Status][]Status{
	PendingPayment: {Paid, Cancelled},
	Paid:           {Shipped, Cancelled},
	Shipped:        {Completed},
}

// Transition moves an order between two statuses, at most once.
//
// Two instances that both read PAID would both ship. The status in the WHERE
// clause lets one of them change the row and write its history; the other gets
// moved == false. Only this row is guarded, so whatever follows from the move
// belongs in the same transaction.
func Transition(tx database.Tx, id uuid.UUID, from, to Status, cause string) (moved bool, err error) {
	if !slices.Contains(legalMoves[from], to) {
		return false, Illegal(from, to)
	}
	return tx.Changed(`
		WITH moved AS (UPDATE orders SET status = $3 WHERE id = $1 AND status = $2 RETURNING id)
		INSERT INTO order_history (order_id, kind, status, text, cause)
		SELECT id, 'transition', $3, $4, $5 FROM moved`, id, from, to, "Order "+to.Words(), cause)
}

// Illegal is the refusal of a move that the table lacks.
func Illegal(from, to Status) error {
	return fault.New(fault.InvalidTransition, "An order that is %s cannot be %s.", from.Words(), to.Words()).
		With("order_status", from)
}

// Words is the status as it stands in a sentence.
func (s Status) Words() string { return strings.ToLower(strings.ReplaceAll(string(s), "_", " ")) }
