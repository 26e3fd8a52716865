package report

import (
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/platform/database"
)

// Recovery settles nearly every lost reply sooner than this.
const unknownAfter = time.Minute

// Concern is one thing that waits for a person.
type Concern struct {
	// Group is unknown, dispute, finding, parked or mail.
	Group string
	// InGroup counts the group's concerns, listed or not.
	InGroup int64
	// ID is that of the payment, refund, finding, parked message or mail.
	ID      uuid.UUID
	OrderID uuid.UUID
	// Number is empty for a message that names no order of ours.
	Number string
	Title  string
	Detail string
	Since  time.Time
}

// Concerns returns the oldest few of each group. A payment that waits for its
// shopper, or a refund that the provider has accepted, is not unknown.
func Concerns(q *gorm.DB, perGroup int) ([]Concern, error) {
	return database.All[Concern](q, `
		WITH unknown AS (
			SELECT 'payment' AS what, id, order_id, misconfigured, created_at FROM payments
			WHERE due_at IS NOT NULL AND (redirect_url IS NULL OR stop_reason IS NOT NULL OR misconfigured)
			UNION ALL
			SELECT 'refund', id, order_id, misconfigured, created_at FROM refunds
			WHERE due_at IS NOT NULL AND (provider_id IS NULL OR misconfigured)
		), concerns ("group", id, order_id, title, detail, since) AS (
			SELECT 'unknown', id, order_id, what || ' with no outcome yet',
				CASE WHEN misconfigured THEN 'The provider refuses STRIPE_SECRET_KEY.' ELSE 'The shop keeps asking the provider.' END,
				created_at
			FROM unknown WHERE misconfigured OR created_at < now() - $2::interval
			UNION ALL
			SELECT CASE kind WHEN 'dispute' THEN 'dispute' ELSE 'finding' END, id, order_id, kind, detail, created_at
			FROM findings WHERE resolved_at IS NULL
			UNION ALL
			SELECT 'parked', id, subject, 'message parked by ' || consumer, error, held_at FROM held_messages WHERE due_at IS NULL
			UNION ALL
			SELECT 'mail', id, order_id, kind || ' mail not sent', recipient || ': ' || coalesce(error, ''), created_at
			FROM emails WHERE status = 'FAILED'
		)
		SELECT *, coalesce((SELECT number FROM orders WHERE id = order_id), '') AS number FROM (
			SELECT *, count(*) OVER (PARTITION BY "group") AS in_group, row_number() OVER (PARTITION BY "group" ORDER BY id) AS place
			FROM concerns
		) ranked WHERE place <= $1 ORDER BY since`, perGroup, unknownAfter)
}
