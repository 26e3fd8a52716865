package lease

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/once/worker"
	"github.com/oncecart/oncecart/internal/platform/database"
)

// Job is periodic work that one instance does for all.
//
// A plain lock would let a quick job run once per instance, each finding the
// lock free again. So a scheduled run holds its place for at least a period,
// and any run for at most its limit. A run can still be cut short and repeated,
// so Work must be safe to do twice.
type Job struct {
	Name   string
	Every  time.Duration
	AtMost time.Duration
	Work   func(context.Context) error
}

// Run does the job now, or returns ErrHeld while it is running elsewhere.
func (j Job) Run(ctx context.Context, db *database.DB) error { return j.run(ctx, db, 0) }

// RunIfDue does the job unless some instance has started it within its period.
func (j Job) RunIfDue(ctx context.Context, db *database.DB) error {
	if err := j.run(ctx, db, j.Every); !errors.Is(err, ErrHeld) {
		return err
	}
	return nil
}

// Schedule does the job once a period across all instances, until ctx ends.
func (j Job) Schedule(ctx context.Context, db *database.DB, log *slog.Logger) {
	// Asking five times a period keeps a run from being more than a fifth late.
	worker.Loop(ctx, log, j.Name, j.Every/5, func(ctx context.Context) (bool, error) {
		return false, j.RunIfDue(ctx, db)
	})
}

func (j Job) run(ctx context.Context, db *database.DB, atLeast time.Duration) error {
	lease, err := Acquire(ctx, db, j.Name, atLeast)
	if err != nil {
		return err
	}
	return lease.Hold(ctx, db, func(ctx context.Context) error {
		// A timer, since a deadline would also lift the limits of each statement.
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer time.AfterFunc(j.AtMost, cancel).Stop()

		if err := j.Work(ctx); err != nil {
			return err
		}
		return db.InTx(ctx, func(tx database.Tx) error {
			return tx.Exec(`UPDATE leases SET succeeded_at = clock_timestamp() WHERE name = $1`, j.Name).Error
		})
	})
}

// JobStatus says when a job last started and last succeeded, on any instance.
type JobStatus struct {
	Name        string     `json:"name"`
	Running     bool       `json:"running"`
	StartedAt   *time.Time `json:"started_at"`
	SucceededAt *time.Time `json:"succeeded_at"`
}

// Status reads the job's status.
func (j Job) Status(q *gorm.DB) (JobStatus, error) {
	return database.One[JobStatus](q, `
		SELECT name, expires_at > clock_timestamp() AS running, acquired_at AS started_at, succeeded_at
		FROM (SELECT $1::text AS name) job LEFT JOIN leases USING (name)`, j.Name)
}
