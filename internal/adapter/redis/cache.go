package redis

import (
	"context"
	"time"
)

// Get returns a finished reply. Trouble of any kind is a miss.
func (c *Client) Get(ctx context.Context, key string) (value []byte, found bool) {
	err := c.call(ctx, func(ctx context.Context) (err error) {
		value, err = c.server.Get(ctx, c.prefix+"reply:"+key).Bytes()
		return err
	})
	return value, err == nil
}

// Set keeps a finished reply for ttl, if it can.
func (c *Client) Set(ctx context.Context, key string, value []byte, ttl time.Duration) {
	if ttl <= 0 { // Redis would keep it for ever
		return
	}
	_ = c.call(ctx, func(ctx context.Context) error { // PostgreSQL has the reply either way
		return c.server.Set(ctx, c.prefix+"reply:"+key, value, ttl).Err()
	})
}
