// Package outbox makes what follows a change happen once.
//
// A process that commits and then publishes can die in between, and one that
// publishes first can roll back. So an event is a row, committed with the change
// that caused it. From there:
//
//   - relay.go delivers it at least once, in order for each subject;
//   - consumer.go turns at least once into one effect;
//   - held.go keeps a message that fails from stopping the others.
//
// Only an effect in this database happens exactly once. For any other, a
// consumer writes a row, and a worker makes a call that is safe to repeat.
package outbox

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/platform/database"
)

const (
	// Retention is how long a sent event, and the record of who consumed it, is
	// kept: four times as long as Kafka keeps a message by default.
	Retention = 28 * 24 * time.Hour

	// Half of what a Kafka broker accepts by default. An event that the broker
	// refused would stop the relay.
	maxDataBytes = 512 << 10

	wakeChannel = "outbox"
)

// Add records an event about subject. It exists if, and only if, tx commits.
//
// The stream's row stays locked until then, so one subject's events get their
// sequence numbers, their positions and their commits in the same order.
func Add(tx database.Tx, subject uuid.UUID, eventType string, data any) error {
	encoded, err := json.Marshal(data)
	if err != nil {
		return fmt.Errorf("encode %s: %w", eventType, err)
	}
	if len(encoded) > maxDataBytes {
		return fmt.Errorf("%s has %d bytes of data, and the limit is %d", eventType, len(encoded), maxDataBytes)
	}
	tx.NotifyAfterCommit(wakeChannel)
	return tx.Queue(`
		WITH stream AS (
			INSERT INTO outbox_streams (subject, sequence) VALUES ($2, 1)
			ON CONFLICT (subject) DO UPDATE SET sequence = outbox_streams.sequence + 1
			RETURNING sequence)
		INSERT INTO outbox (id, subject, sequence, type, data)
		SELECT $1, $2, sequence, $3, $4 FROM stream`, database.NewID(), subject, eventType, string(encoded))
}

// History returns a subject's events that have not been pruned, oldest first.
func History(q *gorm.DB, subject uuid.UUID) ([]Event, error) {
	return database.All[Event](q, `
		SELECT id, subject, sequence, type, data, time FROM outbox WHERE subject = $1 ORDER BY sequence`, subject)
}

// Prune deletes up to limit events that were sent more than Retention ago, with
// their dedupe rows. An event that the relay may yet deliver keeps both.
func Prune(tx database.Tx, limit int) (deleted int64, err error) {
	return database.One[int64](tx.DB, `
		WITH pruned AS (
			DELETE FROM outbox WHERE (subject, sequence) IN (
				SELECT subject, sequence FROM outbox WHERE sent_at < now() - $1::interval ORDER BY sent_at LIMIT $2)
			RETURNING id),
		forgotten AS (DELETE FROM consumed_messages WHERE message_id = ANY (ARRAY(SELECT id FROM pruned)))
		SELECT count(*) FROM pruned`, Retention, limit)
}
