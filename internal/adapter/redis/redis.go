// Package redis is the optional first line in front of PostgreSQL: a guard.Store
// and an idempotency.Cache.
//
// A Redis that hangs would make every request hang with it. So each call has a
// short deadline, and after one failure calls fail at once until a background
// probe finds Redis well again. Callers then use PostgreSQL, which has everything
// that Redis had. Losing Redis costs the requests in flight one deadline, and
// duplicates a query each. It speaks to one server, not Cluster or Sentinel.
package redis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"

	"github.com/oncecart/oncecart/internal/once/guard"
	"github.com/oncecart/oncecart/internal/once/worker"
	"github.com/oncecart/oncecart/internal/platform/database"
)

// A Redis that is slower than this is slower than PostgreSQL. For a distant one,
// read_timeout in the URL sets another deadline.
const defaultDeadline = 100 * time.Millisecond

var errOut = errors.New("redis is out, and was not asked")

// Client is one shop's share of a Redis server.
type Client struct {
	server   *goredis.Client
	prefix   string
	deadline time.Duration
	log      *slog.Logger

	out          atomic.Bool
	stopWatching context.CancelFunc
	watching     sync.WaitGroup
}

// Open returns a client for the shop in db, whether or not Redis is up.
func Open(ctx context.Context, url string, db *database.DB, log *slog.Logger) (*Client, error) {
	options, err := ParseURL(url)
	if err != nil {
		return nil, err
	}
	prefix, err := namespace(ctx, db)
	if err != nil {
		return nil, fmt.Errorf("read the database's identity, which names its keys in Redis: %w", err)
	}
	logging.Disable() // it would print every failed dial; we log each outage once
	c := &Client{server: goredis.NewClient(options), prefix: prefix, deadline: options.ReadTimeout, log: log}
	c.note(ctx, c.probe(ctx))

	ctx, c.stopWatching = context.WithCancel(context.WithoutCancel(ctx))
	c.watching.Go(func() { c.watch(ctx) })
	return c, nil
}

// ParseURL reads a Redis URL. Its error never repeats the password.
func ParseURL(url string) (*goredis.Options, error) {
	options, err := goredis.ParseURL(url)
	if err != nil {
		return nil, errors.New("not a Redis URL such as redis://:password@host:6379/0")
	}
	options.ReadTimeout = cmp.Or(max(options.ReadTimeout, 0), defaultDeadline)
	options.ContextTimeoutEnabled = true
	options.MaxRetries, options.DialerRetries = -1, 1 // the retry is PostgreSQL
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	return options, nil
}

// namespace ties keys to the database whose contents they stand for. Without it,
// two shops on one Redis, or a shop and its copy, would replay each other's replies.
func namespace(ctx context.Context, db *database.DB) (string, error) {
	return database.One[string](db.Read(ctx), `
		SELECT format('oncecart:%s:%s:', system_identifier, oid)
		FROM pg_control_system(), pg_database WHERE datname = current_database()`)
}

// Up reports whether calls go to Redis at present.
func (c *Client) Up() bool { return !c.out.Load() }

// Close stops the probe and closes every connection.
func (c *Client) Close() error {
	c.stopWatching()
	c.watching.Wait()
	return c.server.Close()
}

func (c *Client) call(ctx context.Context, command func(context.Context) error) error {
	if !c.Up() {
		return errOut
	}
	// A caller that hangs up must not look like an outage.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), c.deadline)
	defer cancel()
	err := command(ctx)
	c.note(ctx, err)
	return err
}

func (c *Client) note(ctx context.Context, err error) {
	if err != nil && !errors.Is(err, goredis.Nil) && !c.out.Swap(true) {
		c.log.WarnContext(ctx, "Redis is out; PostgreSQL does its work", "error", err)
	}
}

// watch ends an outage after two good probes, a FrontLife apart. A Redis that was
// paused runs the claims that we gave up on, and by then those have expired.
func (c *Client) watch(ctx context.Context) {
	answeredBefore := false
	for worker.Sleep(ctx, guard.FrontLife) {
		answers := !c.Up() && c.probe(ctx) == nil
		if answers && answeredBefore {
			c.out.Store(false)
			c.log.InfoContext(ctx, "Redis is back")
			answers = false
		}
		answeredBefore = answers
	}
}

// probe writes, because a full or read-only server still answers PING.
func (c *Client) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, c.deadline)
	defer cancel()
	return c.server.Set(ctx, c.prefix+"probe", "", time.Second).Err()
}
