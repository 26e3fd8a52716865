package outbox

import (
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
)

var errNotParked = fault.Missing("parked message")

// Held is a message that one consumer has not been able to apply.
type Held struct {
	ID        uuid.UUID `json:"id"`
	Consumer  string    `json:"consumer"`
	MessageID uuid.UUID `json:"message_id"`
	Subject   uuid.UUID `json:"subject"`
	Body      string    `json:"body"`
	Tries     int       `json:"tries"`
	Error     string    `json:"error"`
	// Waiting counts the subject's later messages that are queued behind it.
	Waiting int       `json:"waiting"`
	HeldAt  time.Time `json:"held_at"`
}

// Parked lists the messages that are no longer retried, newest first.
func Parked(q *gorm.DB, page database.Page) (database.List[Held], error) {
	q = q.Table("held_messages held").Where("due_at IS NULL").Select(`*, (
		SELECT count(*) FROM held_messages later
		WHERE later.consumer = held.consumer AND later.subject = held.subject AND later.sequence > held.sequence) AS waiting`)
	return database.NewestFirst(q, page, func(h Held) uuid.UUID { return h.ID })
}

// Retry gives a parked message a fresh set of tries.
func Retry(tx database.Tx, id uuid.UUID) error {
	_, err := database.OneOr[uuid.UUID](tx.DB, errNotParked,
		`UPDATE held_messages SET tries = 0, due_at = now() WHERE id = $1 RETURNING id`, id)
	return err
}

// Discard drops a parked message for good, and lets those behind it go on.
func Discard(tx database.Tx, id uuid.UUID) error {
	return tx.Exec(`DELETE FROM held_messages WHERE id = $1 AND due_at IS NULL`, id).Error
}

// Backlog is the work that waits.
type Backlog struct {
	// Unsent counts the events that the relay has yet to deliver.
	Unsent int64
	// LagSeconds is the age of the oldest of them, or 0.
	LagSeconds float64
	// Held counts the messages that failed or queue behind one, Parked included.
	Held   int64
	Parked int64
}

// ReadBacklog measures the backlog. Its cost does not grow with the events sent.
func ReadBacklog(q *gorm.DB) (Backlog, error) {
	return database.One[Backlog](q, `
		SELECT * FROM
			(SELECT count(*) AS unsent, coalesce(extract(epoch FROM clock_timestamp() - min(time)), 0)::float8 AS lag_seconds
			 FROM outbox WHERE sent_at IS NULL) events,
			(SELECT count(*) AS held, count(*) FILTER (WHERE due_at IS NULL) AS parked FROM held_messages) messages`)
}
