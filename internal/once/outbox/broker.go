package outbox

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/platform/database"
)

// Short of Retention by more than any clock is wrong.
const oldestTrusted = Retention - 24*time.Hour

// Receive is Consume for what a broker delivers, which may be anything.
//
// Bytes that are no event are parked. So is an event old enough for its dedupe
// row to have been pruned: a broker with a long memory can replay one, and
// nothing here could tell whether it has had its effect.
func (c Consumer) Receive(ctx context.Context, db *database.DB, messages [][]byte) error {
	var events []Event
	for _, body := range messages {
		event, err := Parse(body)
		switch {
		case event.Type != "" && !slices.Contains(c.Types, event.Type):
			continue
		case err != nil:
			err = c.setAside(ctx, db, unreadable(body), err.Error())
		case time.Since(event.Time) > oldestTrusted:
			err = c.setAside(ctx, db, event, "too old to tell from a duplicate")
		default:
			events = append(events, event)
		}
		if err != nil {
			return err
		}
	}
	return c.Consume(ctx, db, events)
}

// unreadable wraps bytes that are no event. The id comes from the bytes, so they
// are parked once, and it serves as their subject, so they hold up nothing.
func unreadable(body []byte) Event {
	id := uuid.NewSHA1(uuid.Nil, body)
	return Event{ID: id, Subject: id, Data: body}
}
