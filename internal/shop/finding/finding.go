// Package finding records where the shop's books and the provider's differed, and
// the reconciliation runs that look for that.
package finding

import (
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
)

// Kind is what was found.
type Kind string

// What the shop has put right by itself.
const (
	MissedCharge  Kind = "missed_charge"  // a charge that nobody had told us of paid its order
	SurplusCharge Kind = "surplus_charge" // a charge that paid nothing is being refunded
)

// What needs a person.
const (
	StrayCharge    Kind = "stray_charge"    // a charge that names an unpaid order, but is not its payment
	AmountMismatch Kind = "amount_mismatch" // the provider moved another amount or currency than we asked for
	MissingCharge  Kind = "missing_charge"  // our successful payment is not in the provider's report
	MissingRefund  Kind = "missing_refund"  // nor is our successful refund
	UnknownOutcome Kind = "unknown_outcome" // a payment or refund whose outcome we cannot learn
	OutsideRefund  Kind = "outside_refund"  // a refund that was made at the provider
	RefundFailed   Kind = "refund_failed"   // a shopper did not get their money
	Dispute        Kind = "dispute"
)

// Finding is one such difference.
type Finding struct {
	ID   uuid.UUID `json:"id"`
	Kind Kind      `json:"kind"`
	// Subject is the id, ours or the provider's, of what the finding is about.
	Subject          string     `json:"subject"`
	OrderID          uuid.UUID  `json:"order_id"`
	Detail           string     `json:"detail"`
	ReconciliationID *uuid.UUID `json:"reconciliation_id"`
	CreatedAt        time.Time  `json:"created_at"`
	// ResolvedAt is nil while the finding needs a person.
	ResolvedAt *time.Time `json:"resolved_at"`
}

// Record stores a finding, unless its subject has one of that kind.
func Record(tx database.Tx, f Finding) error {
	return tx.Exec(`
		INSERT INTO findings (id, kind, subject, order_id, detail, reconciliation_id, resolved_at)
		VALUES ($1, $2, $3, $4, $5, $6, CASE WHEN $7 THEN now() END) ON CONFLICT DO NOTHING`,
		database.NewID(), f.Kind, f.Subject, f.OrderID, f.Detail, f.ReconciliationID,
		f.Kind == MissedCharge || f.Kind == SurplusCharge).Error
}

// Withdraw resolves a subject's finding, if any, because its cause has gone.
func Withdraw(tx database.Tx, kind Kind, subject string) error {
	return tx.Exec(`UPDATE findings SET resolved_at = now() WHERE subject = $1 AND kind = $2 AND resolved_at IS NULL`,
		subject, kind).Error
}

// Resolve records that a person has dealt with a finding.
func Resolve(tx database.Tx, id uuid.UUID) (Finding, error) {
	return database.OneOr[Finding](tx.DB, fault.Missing("finding"),
		`UPDATE findings SET resolved_at = coalesce(resolved_at, now()) WHERE id = $1 RETURNING *`, id)
}

// List pages through the findings, newest first.
func List(q *gorm.DB, onlyOpen bool, page database.Page) (database.List[Finding], error) {
	if onlyOpen {
		q = q.Where("resolved_at IS NULL")
	}
	return database.NewestFirst(q, page, func(f Finding) uuid.UUID { return f.ID })
}
