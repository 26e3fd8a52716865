package database

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// All the commits of this long share one NOTIFY. Nobody notices the delay.
const notifyDelay = 50 * time.Millisecond

// NotifyAfterCommit wakes the listeners on channel soon after tx commits.
//
// A NOTIFY inside tx would make it commit under a lock that the whole server
// shares, one transaction at a time. This one is sent afterwards, so a crash can
// lose it: a listener must also poll.
func (tx Tx) NotifyAfterCommit(channel string) { *tx.channels = append(*tx.channels, channel) }

func (db *DB) notifySoon(channels []string) {
	for _, channel := range channels {
		if _, pending := db.notifying.LoadOrStore(channel, nil); pending {
			continue
		}
		time.AfterFunc(notifyDelay, func() {
			db.notifying.Delete(channel)
			db.Read(context.Background()).Exec(`SELECT pg_notify($1, '')`, channel)
		})
	}
}

// Listen calls wake once it is listening, and then for each notification on
// channel, until ctx ends or the connection breaks. LISTEN needs a session of its
// own, so url must not lead through a transaction pooler.
func Listen(ctx context.Context, url, channel string, wake func()) error {
	config, err := ParseURL(url)
	if err != nil {
		return err
	}
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return fmt.Errorf("listen: %w", err)
	}
	defer conn.Close(ctx)

	_, err = conn.Exec(ctx, `LISTEN `+pgx.Identifier{channel}.Sanitize())
	for err == nil {
		wake()
		_, err = conn.WaitForNotification(ctx)
	}
	return fmt.Errorf("listen: %w", err)
}
