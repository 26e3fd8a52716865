package payment

import (
	"time"

	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/platform/database"
)

// How long others leave a claimed row alone, and so how long a crash delays it.
// A slow provider may outlast it, which costs a call and no more.
const claimFor = 5 * time.Second

// Recovery is how far the attempts to learn a row's outcome have got.
type Recovery struct {
	Tries int `json:"-"`
	// Misconfigured says that the provider refused our API key at the last try.
	Misconfigured bool `json:"-"`
}

// Queue is a table whose open rows each have a time at which they are due.
type Queue[Row any] struct{ table string }

// The queues.
var (
	Payments = Queue[Payment]{"payments"}
	Refunds  = Queue[Refund]{"refunds"}
)

// Claim takes up to limit due rows.
//
// Workers on every instance would all pick the oldest row, and queue for its
// lock. SKIP LOCKED hands each of them different rows. The claim is only a later
// due time, so no lock is held during the provider call, and a dead worker's rows
// come due again. It saves work, but excludes nobody: driving twice must be safe.
func (q Queue[Row]) Claim(tx database.Tx, limit int) ([]Row, error) {
	return database.All[Row](tx.DB, `
		UPDATE `+q.table+` SET due_at = now() + $2, tries = tries + 1
		WHERE id = ANY (ARRAY(
			SELECT id FROM `+q.table+` WHERE due_at <= now() ORDER BY due_at LIMIT $1 FOR UPDATE SKIP LOCKED))
		RETURNING *`, limit, claimFor)
}

// Postpone sets when a row that is still open is looked at next.
func (q Queue[Row]) Postpone(tx database.Tx, id uuid.UUID, wait time.Duration, misconfigured bool) (open bool, err error) {
	return tx.Changed(`
		UPDATE `+q.table+` SET due_at = now() + $2, misconfigured = $3 WHERE id = $1 AND due_at IS NOT NULL`,
		id, wait, misconfigured)
}

// MakeAllDue ends the back-off of every open row, and counts them.
func (q Queue[Row]) MakeAllDue(tx database.Tx) (open int64, err error) {
	return tx.Count(`
		UPDATE ` + q.table + ` SET due_at = least(due_at, now())
		WHERE id IN (SELECT id FROM ` + q.table + ` WHERE due_at IS NOT NULL FOR UPDATE SKIP LOCKED)`)
}
