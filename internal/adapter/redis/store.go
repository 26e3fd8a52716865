package redis

import (
	"context"
	"time"

	"github.com/google/uuid"
	goredis "github.com/redis/go-redis/v9"
)

// Redis runs a script to its end before any other command. As two commands, the
// key could expire and pass to a successor between the GET and the DEL.
var (
	claimScript = goredis.NewScript(`
		if redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2]) then return 1 end
		return 0`)
	releaseScript = goredis.NewScript(`
		if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end
		return 0`)
)

// Claim gives key to holder for ttl, unless somebody has it. Redis can forget
// that, so use it as the front of a guard.Layered.
func (c *Client) Claim(ctx context.Context, key string, holder uuid.UUID, ttl time.Duration) (bool, error) {
	return c.run(ctx, claimScript, key, holder.String(), max(ttl.Milliseconds(), 1))
}

// Release frees key if holder still has it.
func (c *Client) Release(ctx context.Context, key string, holder uuid.UUID) (bool, error) {
	return c.run(ctx, releaseScript, key, holder.String())
}

func (c *Client) run(ctx context.Context, script *goredis.Script, key string, args ...any) (done bool, err error) {
	err = c.call(ctx, func(ctx context.Context) error {
		done, err = script.Run(ctx, c.server, []string{c.prefix + "guard:" + key}, args...).Bool()
		return err
	})
	return done, err
}
