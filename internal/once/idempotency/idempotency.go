// Package idempotency makes a retried request answer like the first, without
// doing its work again.
//
// A client that gets no reply cannot know whether its request ran. It sends the
// same key again. Key, work and reply commit in one transaction, so there is no
// instant at which a crash leaves one without the others. It cannot recognise a
// duplicate that brings a new key, or one that comes after its key was pruned:
// those need a rule in the data itself.
package idempotency

import (
	"bytes"
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/once"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
)

// A twin waits this long for the first request, which takes milliseconds
// unless something is wrong.
const twinWait = 5 * time.Second

var (
	errReused = fault.New(fault.IdempotencyKeyReused,
		"This Idempotency-Key was used for a different request. Use a new key for a new request.")
	errInProgress = fault.New(fault.RequestInProgress,
		"The first request with this Idempotency-Key is still running. Send it again in a moment.")
)

// Request identifies one intention of one caller.
type Request struct {
	Owner       uuid.UUID
	Key         string
	Fingerprint []byte
	// KeepFor makes this key last longer than the retention, if that is shorter.
	KeepFor time.Duration
}

// Reply is the answer to a request. One that may still change, such as a
// pending payment, has a ResourceID in place of a Body, and is read afresh.
type Reply struct {
	Status     int
	Body       []byte
	ResourceID uuid.UUID
	// CaughtBy is set when the request was a duplicate.
	CaughtBy once.Layer `gorm:"-" json:"-"`
}

// Record is what is kept of a finished request.
type Record struct {
	Fingerprint []byte
	Reply
}

// Keys runs requests at most once each.
type Keys struct {
	DB *database.DB
	// Cache is optional, and only makes replays cheaper.
	Cache Cache
	// Retention is how long a key is kept, at least.
	Retention time.Duration
}

// Do runs work and stores its reply, or returns the reply that is stored. If
// work fails, the key rolls back with it and stays free for another try.
func (k Keys) Do(ctx context.Context, request Request, work func(database.Tx) (Reply, error)) (Reply, error) {
	if earlier := k.recall(ctx, request); earlier != nil {
		return earlier.replay(request)
	}
	reply, err := database.Returning(ctx, k.DB, func(tx database.Tx) (Reply, error) {
		first, err := claim(tx, request)
		if err != nil {
			return Reply{}, err
		}
		if !first {
			return replayTwin(tx, request)
		}
		reply, err := work(tx)
		if err != nil {
			return Reply{}, err
		}
		return reply, store(tx, request, reply)
	})
	if err == nil && reply.CaughtBy == "" {
		k.remember(ctx, request, Record{Fingerprint: request.Fingerprint, Reply: reply})
	}
	return reply, err
}

// Finished reports whether a request with this key has committed.
func (k Keys) Finished(ctx context.Context, request Request) (bool, error) {
	if k.recall(ctx, request) != nil {
		return true, nil
	}
	record, err := find(k.DB.Read(ctx), request)
	return record != nil, err
}

// claim inserts the key. Looking for it first would cost every new request a
// round trip, and prove nothing. If a twin has inserted it and is still running,
// PostgreSQL makes us wait: its commit makes us second, its rollback first.
func claim(tx database.Tx, request Request) (first bool, err error) {
	waiting, cancel := context.WithTimeout(tx.Statement.Context, twinWait)
	defer cancel()
	result := tx.WithContext(waiting).Exec(`
		INSERT INTO idempotency_keys (owner, key, fingerprint, keep_for) VALUES ($1, $2, $3, $4)
		ON CONFLICT DO NOTHING`, request.Owner, request.Key, request.Fingerprint, request.KeepFor)
	if errors.Is(result.Error, context.DeadlineExceeded) {
		return false, errInProgress
	}
	return result.RowsAffected == 1, result.Error
}

// replayTwin reads in a statement of its own, since the one that waited took
// its snapshot before the twin committed.
func replayTwin(tx database.Tx, request Request) (Reply, error) {
	twin, err := find(tx.DB, request)
	if err != nil {
		return Reply{}, err
	}
	if twin == nil { // pruned this very instant
		return Reply{}, errInProgress
	}
	return twin.replay(request)
}

func (r Record) replay(request Request) (Reply, error) {
	if !bytes.Equal(r.Fingerprint, request.Fingerprint) {
		return Reply{}, errReused
	}
	r.CaughtBy = once.IdempotencyKey
	return r.Reply, nil
}

func find(q *gorm.DB, request Request) (*Record, error) {
	return database.Maybe[Record](q, `
		SELECT fingerprint, status, body, resource_id FROM idempotency_keys
		WHERE owner = $1 AND key = $2`, request.Owner, request.Key)
}

func store(tx database.Tx, request Request, reply Reply) error {
	return tx.Queue(`
		UPDATE idempotency_keys SET status = $3, body = $4, resource_id = $5
		WHERE owner = $1 AND key = $2`, request.Owner, request.Key, reply.Status, reply.Body, reply.ResourceID)
}

// Prune deletes up to limit keys that are older than retention.
func Prune(tx database.Tx, retention time.Duration, limit int) (deleted int64, err error) {
	return tx.Count(`
		DELETE FROM idempotency_keys WHERE (owner, key) IN (
			SELECT owner, key FROM idempotency_keys
			WHERE created_at < now() - $1::interval AND created_at + keep_for < now() LIMIT $2)`, retention, limit)
}
