package checkout

import (
	"context"
	"time"

	"github.com/oncecart/oncecart/internal/once/lease"
	"github.com/oncecart/oncecart/internal/once/outbox"
	"github.com/oncecart/oncecart/internal/platform/database"
)

// Health is the figures that alerts watch.
type Health struct {
	// The payments started in the last hour.
	Succeeded, Failed, Open int64
	// UnknownSeconds is the age of the oldest payment or refund that waits for an
	// answer from the provider, rather than for a shopper or a bank.
	UnknownSeconds             float64
	OpenFindings, FailedEmails int64

	Outbox outbox.Backlog    `gorm:"-"`
	Jobs   []lease.JobStatus `gorm:"-"`
}

// Health reads the figures. Its cost does not grow with the shop's history.
func (s *Service) Health(ctx context.Context) (Health, error) {
	health, err := database.One[Health](s.DB.Read(ctx), `
		SELECT count(*) FILTER (WHERE status = 'SUCCEEDED') AS succeeded,
			count(*) FILTER (WHERE status = 'FAILED') AS failed,
			count(*) FILTER (WHERE due_at IS NOT NULL) AS open,
			(SELECT coalesce(extract(epoch FROM now() - min(created_at)), 0)::float8 FROM (
				SELECT created_at FROM payments WHERE due_at IS NOT NULL AND redirect_url IS NULL
				UNION ALL
				SELECT created_at FROM refunds WHERE due_at IS NOT NULL AND provider_id IS NULL) unknown) AS unknown_seconds,
			(SELECT count(*) FROM findings WHERE resolved_at IS NULL) AS open_findings,
			(SELECT count(*) FROM emails WHERE status = 'FAILED') AS failed_emails
		FROM payments WHERE id >= $1`, database.FirstIDAt(time.Now().Add(-time.Hour)))
	if err != nil {
		return health, err
	}
	if health.Outbox, err = outbox.ReadBacklog(s.DB.Read(ctx)); err != nil {
		return health, err
	}
	health.Jobs, err = s.JobStatuses(ctx)
	return health, err
}
