package payment

import (
	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/platform/database"
)

// Several instances may drive one payment at once, so each step here is a
// compare-and-set. It returns nil when the row was no longer in the state for it.

// Bind ties an attempt to the one object at the provider that may charge for it.
//
// A create call whose reply is lost may be repeated, and make a second object.
// Only the one that is bound here is ever confirmed or shown to the shopper, so
// the other cannot move money.
func Bind(tx database.Tx, id uuid.UUID, providerID, intentID string) (*Payment, error) {
	return database.Maybe[Payment](tx.DB, `
		UPDATE payments SET status = 'PENDING', provider_id = $2, intent_id = $3, misconfigured = false
		WHERE id = $1 AND status = 'INITIATED' RETURNING *`, id, providerID, database.NullText(intentID))
}

// Rekey moves an unbound attempt past a key under which the provider has stored an error.
func Rekey(tx database.Tx, id uuid.UUID, spentGeneration int) error {
	return tx.Exec(`
		UPDATE payments SET key_generation = key_generation + 1
		WHERE id = $1 AND status = 'INITIATED' AND key_generation = $2`, id, spentGeneration).Error
}

// Redirect records where the shopper must go, or that they need not any more.
func Redirect(tx database.Tx, id uuid.UUID, url string) error {
	return tx.Exec(`UPDATE payments SET redirect_url = $2 WHERE id = $1 AND status = 'PENDING'`,
		id, database.NullText(url)).Error
}

// Stop records the decision to give an open attempt up, so that it survives a
// crash. The first reason stays.
func Stop(tx database.Tx, id uuid.UUID, reason string) (*Payment, error) {
	return database.Maybe[Payment](tx.DB, `
		UPDATE payments SET stop_reason = coalesce(stop_reason, $2)
		WHERE id = $1 AND status IN ('INITIATED', 'PENDING') RETURNING *`, id, reason)
}

// Succeed ends an open attempt with its money taken.
func Succeed(tx database.Tx, id uuid.UUID, intentID string) (*Payment, error) {
	return database.Maybe[Payment](tx.DB, `
		UPDATE payments SET status = 'SUCCEEDED', intent_id = $2,
			redirect_url = NULL, due_at = NULL, misconfigured = false, settled_at = clock_timestamp()
		WHERE id = $1 AND status IN ('INITIATED', 'PENDING') RETURNING *`, id, database.NullText(intentID))
}

// Fail ends an attempt that can no longer succeed, if it still has the status in
// which the caller judged that. Our own reason for stopping it outranks code.
func Fail(tx database.Tx, id uuid.UUID, from Status, code string) (*Payment, error) {
	return database.Maybe[Payment](tx.DB, `
		UPDATE payments SET status = 'FAILED', failure_code = coalesce(stop_reason, $3),
			redirect_url = NULL, due_at = NULL, misconfigured = false, settled_at = clock_timestamp()
		WHERE id = $1 AND status = $2 AND status IN ('INITIATED', 'PENDING') RETURNING *`, id, from, code)
}

// SetDispute records a dispute's state. A late "open" does not undo its end.
func SetDispute(tx database.Tx, id uuid.UUID, state Dispute) (changed bool, err error) {
	return tx.Changed(`
		UPDATE payments SET dispute = $2
		WHERE id = $1 AND (dispute IS NULL OR ($2 <> 'open' AND dispute NOT IN ($2, 'lost')))`, id, state)
}
