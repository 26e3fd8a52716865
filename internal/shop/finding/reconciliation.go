package finding

import (
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/platform/database"
)

// Each run looks again at the day before the last one ended. That covers rows
// which reached the report late, and stray charges whose order has since closed.
const overlap = 24 * time.Hour

// Reconciliation is one comparison with the provider's report.
type Reconciliation struct {
	ID         uuid.UUID         `json:"id"`
	Since      time.Time         `json:"since"`
	Until      time.Time         `json:"until"`
	Movements  int64             `json:"movements"`
	Error      database.NullText `json:"error"`
	StartedAt  time.Time         `json:"started_at"`
	FinishedAt *time.Time        `json:"finished_at"`
	// Findings are the first 100 that this run was the first to make.
	Findings []Finding `json:"findings" gorm:"serializer:json;->"`
}

// Start opens a run that ends grace ago, and leaves no gap after the last good one.
func Start(tx database.Tx, grace time.Duration) (Reconciliation, error) {
	if err := tx.Exec(`DELETE FROM reconciliation_seen`).Error; err != nil {
		return Reconciliation{}, err
	}
	return database.One[Reconciliation](tx.DB, `
		WITH previous AS (
			SELECT coalesce(max(until), (SELECT created_at FROM shop)) AS until
			FROM reconciliations WHERE finished_at IS NOT NULL AND error IS NULL
		)
		INSERT INTO reconciliations (id, since, until)
		SELECT $1, least(until - $2::interval, (SELECT min(created_at) FROM payments WHERE settled_at >= previous.until)),
			now() - $3::interval
		FROM previous RETURNING *`, database.NewID(), overlap, grace)
}

// Saw notes one page of the report: its length, and the intents and refunds on it.
func (r Reconciliation) Saw(tx database.Tx, movements int, providerIDs []string) error {
	return tx.Exec(`
		WITH seen AS (INSERT INTO reconciliation_seen SELECT unnest($3::text[]) ON CONFLICT DO NOTHING)
		UPDATE reconciliations SET movements = movements + $2 WHERE id = $1`, r.ID, movements, providerIDs).Error
}

// Unseen returns up to limit new findings, for our successes that the report lacked.
func (r Reconciliation) Unseen(q *gorm.DB, limit int) ([]Finding, error) {
	return database.All[Finding](q, `
		SELECT kind, subject, order_id, $1::uuid AS reconciliation_id,
			'We recorded ' || subject || ' as succeeded, but the provider''s report does not have it.' AS detail
		FROM (
			SELECT 'missing_charge' AS kind, intent_id AS subject, order_id, status, created_at, settled_at FROM payments
			UNION ALL
			SELECT 'missing_refund', provider_id, order_id, status, created_at, settled_at FROM refunds WHERE origin <> 'provider'
		) ours
		WHERE status = 'SUCCEEDED' AND subject IS NOT NULL AND created_at >= $2 AND settled_at <= $3
			AND NOT EXISTS (SELECT FROM reconciliation_seen WHERE provider_id = ours.subject)
			AND NOT EXISTS (SELECT FROM findings WHERE subject = ours.subject AND kind = ours.kind)
		LIMIT $4`, r.ID, r.Since, r.Until, limit)
}

// Finish closes a run, and withdraws the findings about rows that have now turned up.
func (r Reconciliation) Finish(tx database.Tx, failure string) error {
	return tx.Exec(`
		WITH turned_up AS (
			UPDATE findings SET resolved_at = now()
			WHERE kind IN ('missing_charge', 'missing_refund') AND resolved_at IS NULL
				AND subject IN (SELECT provider_id FROM reconciliation_seen)
		)
		UPDATE reconciliations SET finished_at = now(), error = $2 WHERE id = $1`, r.ID, database.NullText(failure)).Error
}

// Reconciliations pages through the runs, newest first.
func Reconciliations(q *gorm.DB, page database.Page) (database.List[Reconciliation], error) {
	q = q.Select(`*, (
		SELECT coalesce(json_agg(f), '[]')
		FROM (SELECT * FROM findings WHERE reconciliation_id = reconciliations.id ORDER BY id LIMIT 100) f
	) AS findings`)
	return database.NewestFirst(q, page, func(r Reconciliation) uuid.UUID { return r.ID })
}
