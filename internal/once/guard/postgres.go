package guard

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/platform/database"
)

// Postgres is the Store that every shop has. Only the database's clock counts.
type Postgres struct{ DB *database.DB }

// Claim inserts the key, or takes over a row that has expired.
func (p Postgres) Claim(ctx context.Context, key string, holder uuid.UUID, ttl time.Duration) (bool, error) {
	return database.Returning(ctx, p.DB, func(tx database.Tx) (bool, error) {
		return tx.Changed(`
			INSERT INTO guards (key, holder, expires_at) VALUES ($1, $2, clock_timestamp() + $3)
			ON CONFLICT (key) DO UPDATE SET holder = $2, expires_at = clock_timestamp() + $3
			WHERE guards.expires_at <= clock_timestamp()`, key, holder, ttl)
	})
}

// Release deletes the key if holder still has it.
func (p Postgres) Release(ctx context.Context, key string, holder uuid.UUID) (bool, error) {
	return database.Returning(ctx, p.DB, func(tx database.Tx) (bool, error) {
		return tx.Changed(`
			DELETE FROM guards WHERE key = $1 AND holder = $2 AND expires_at > clock_timestamp()`, key, holder)
	})
}

// Held reports whether somebody has key. To act on a key, Claim it instead.
func (p Postgres) Held(ctx context.Context, key string) (bool, error) {
	return database.One[bool](p.DB.Read(ctx), `SELECT EXISTS (SELECT FROM guards WHERE key = $1 AND expires_at > now())`, key)
}

// Prune deletes up to limit expired keys. It locks what it picks, or it could
// delete a key that was claimed afresh between the picking and the deleting.
func Prune(tx database.Tx, limit int) (deleted int64, err error) {
	return tx.Count(`
		DELETE FROM guards WHERE key = ANY (ARRAY(
			SELECT key FROM guards WHERE expires_at < now() LIMIT $1 FOR UPDATE SKIP LOCKED))`, limit)
}
