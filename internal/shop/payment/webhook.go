package payment

import (
	"time"

	"github.com/oncecart/oncecart/internal/platform/database"
)

// The provider retries an event for three days, and lets a person resend it for 30.
const webhookRetention = 31 * 24 * time.Hour

// FirstDelivery records a webhook's event id, and reports whether it is new.
//
// The provider sends an event until it hears a 2xx, and sometimes after. The id
// commits with the event's effect, so a crash loses both or neither. One change
// can come under two ids, so the effect must be safe to repeat as well.
func FirstDelivery(tx database.Tx, eventID string) (first bool, err error) {
	return tx.Changed(`INSERT INTO webhook_events (id) VALUES ($1) ON CONFLICT DO NOTHING`, eventID)
}

// PruneWebhooks deletes up to limit event ids that can no longer come again.
func PruneWebhooks(tx database.Tx, limit int) (deleted int64, err error) {
	return tx.Count(`
		DELETE FROM webhook_events
		WHERE id IN (SELECT id FROM webhook_events WHERE received_at < now() - $1::interval LIMIT $2)`,
		webhookRetention, limit)
}
