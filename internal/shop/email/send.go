package email

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/once/worker"
	"github.com/oncecart/oncecart/internal/platform/database"
)

const (
	// SendTimeout bounds one try, from connecting to the server's last word.
	SendTimeout = 20 * time.Second
	// Outlasts a try, so that no second worker sends a mail that is on its way.
	claimFor = SendTimeout + 10*time.Second

	// Together about a day: a server that is down overnight loses nothing.
	maxTries   = 44
	firstRetry = time.Second
	lastRetry  = time.Hour
)

// ErrRefused means that the server will never take this mail.
var ErrRefused = errors.New("refused for good")

// Message is a mail as it is sent.
type Message struct {
	// ID and Date are the row's, so every try sends the same ones.
	ID   uuid.UUID
	Date time.Time

	To, Subject, Text, HTML string
}

// Sender is a mail server.
type Sender interface {
	Send(context.Context, Message) error
}

// Claim takes up to limit due mails, which no other worker gets for a while.
//
// A mail server cannot join our transaction, so this is at least once: if a
// worker dies between the server's yes and Record, the mail comes due again.
func Claim(tx database.Tx, limit int) ([]Email, error) {
	return database.All[Email](tx.DB, `
		UPDATE emails SET due_at = now() + $2, tries = tries + 1
		WHERE id = ANY (ARRAY(
			SELECT id FROM emails WHERE due_at <= now() ORDER BY due_at LIMIT $1 FOR UPDATE SKIP LOCKED))
		RETURNING *`, limit, claimFor)
}

// Record stores how a try went: failure is nil if the server took the mail.
func Record(tx database.Tx, e Email, failure error) error {
	if failure == nil {
		return tx.Exec(`UPDATE emails SET status = 'SENT', sent_at = now(), due_at = NULL, error = NULL WHERE id = $1`, e.ID).Error
	}
	reason := database.Storable(failure.Error())
	if errors.Is(failure, ErrRefused) || e.Tries >= maxTries {
		return tx.Exec(`UPDATE emails SET status = 'FAILED', due_at = NULL, error = $2 WHERE id = $1 AND status = 'PENDING'`,
			e.ID, reason).Error
	}
	return tx.Exec(`UPDATE emails SET due_at = now() + $3, error = $2 WHERE id = $1 AND status = 'PENDING'`,
		e.ID, reason, worker.Backoff(e.Tries-1, firstRetry, lastRetry)).Error
}

// Retry gives a failed mail a fresh set of tries, and leaves any other as it is.
func Retry(tx database.Tx, id uuid.UUID) (Email, error) {
	err := tx.Exec(`UPDATE emails SET status = 'PENDING', tries = 0, due_at = now() WHERE id = $1 AND status = 'FAILED'`, id).Error
	if err != nil {
		return Email{}, err
	}
	return Get(tx.DB, id)
}
