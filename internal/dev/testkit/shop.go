// Package testkit runs real shops for tests: instances on their own database,
// talking to their own sandbox, all over HTTP on loopback.
package testkit

import (
	"context"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/app"
	"github.com/oncecart/oncecart/internal/checkout/audit"
	"github.com/oncecart/oncecart/internal/dev/demo"
	"github.com/oncecart/oncecart/internal/dev/sandbox"
	"github.com/oncecart/oncecart/internal/dev/testdb"
	"github.com/oncecart/oncecart/internal/platform/database"
)

// The secrets of every test shop.
const (
	AdminKey      = "test-admin-key-0123456789"
	StripeKey     = "sk_test_testkit"
	WebhookSecret = "whsec_testkit"
)

// Shop is a running shop. It starts with a "mug" at 2500, of which ten are in
// stock, free "standard" shipping and no tax. Workers run, and scheduled jobs do
// not. When the test ends, the audit must be clean and nothing may have deadlocked.
type Shop struct {
	T         *testing.T
	Instances []*Instance
	Sandbox   *sandbox.Server
	// DB is the test's own pool on the shop's database.
	DB    *database.DB
	Admin *Client
	// Environment is what each instance starts with.
	Environment app.Environment

	options  options
	turn     atomic.Int64
	inFlight atomic.Int64
}

// Instance is one process's worth of shop.
type Instance struct {
	*app.App
	URL string
	// StopWorkers ends its background work, and waits for that.
	StopWorkers func()
}

type options struct {
	instances                                   int
	settings                                    app.Environment
	database                                    []database.Option
	noWorkers, noWebhooks, demo, empty, damaged bool
}

// Option changes how a shop starts.
type Option func(*options)

// Instances starts n instances. Requests go to each in turn.
func Instances(n int) Option { return func(o *options) { o.instances = n } }

// Setting sets an environment variable of every instance.
func Setting(name, value string) Option { return func(o *options) { o.settings[name] = value } }

// Database adjusts the instances' connections, for example with a tracer.
func Database(option database.Option) Option {
	return func(o *options) { o.database = append(o.database, option) }
}

// NoWorkers leaves the background work to the test.
func NoWorkers() Option { return func(o *options) { o.noWorkers = true } }

// NoWebhooks has the sandbox record its events, and send none.
func NoWebhooks() Option { return func(o *options) { o.noWebhooks = true } }

// Demo serves the demo's pages and routes.
func Demo() Option { return func(o *options) { o.demo = true } }

// Empty starts without the mug and the shipping method.
func Empty() Option { return func(o *options) { o.empty = true } }

// Damaged skips the final audit, for a test that corrupts the data on purpose.
func Damaged() Option { return func(o *options) { o.damaged = true } }

// NewShop starts a shop, and stops it when the test ends.
func NewShop(t *testing.T, with ...Option) *Shop {
	t.Helper()
	shop := &Shop{T: t, options: options{instances: 1, settings: app.Environment{}}}
	for _, option := range with {
		option(&shop.options)
	}
	shop.Admin = &Client{shop: shop, Token: AdminKey}

	databaseURL := testdb.URL(t)
	var err error
	shop.DB, err = database.Open(t.Context(), databaseURL, 10)
	require.NoError(t, err)
	t.Cleanup(func() {
		if !shop.options.damaged {
			assert.Empty(t, shop.Audit().Violations, "the audit at the end of the test")
		}
		assert.NoError(t, shop.DB.Close())
	})

	shop.Sandbox, err = sandbox.New(sandbox.Config{SecretKey: StripeKey, WebhookSecret: WebhookSecret, Logger: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	provider := httptest.NewServer(shop.Sandbox)
	t.Cleanup(provider.Close)

	shop.Environment = merge(app.Environment{
		"DATABASE_POOL": "10", "ADMIN_API_KEY": AdminKey, "RATE_LIMIT": "0", "WALLET_TRANSFERS": "true",
		"STRIPE_SECRET_KEY": StripeKey, "STRIPE_WEBHOOK_SECRET": WebhookSecret, "STRIPE_API_BASE": provider.URL,
	}, databaseSettings(t, databaseURL), shop.options.settings)
	for range shop.options.instances {
		shop.Instances = append(shop.Instances, shop.StartInstance(nil))
	}
	t.Cleanup(func() { assert.NoError(t, shop.Sandbox.Close()) }) // first, so that no call stays stuck in it
	if !shop.options.noWebhooks {
		shop.Sandbox.SetWebhookURL(shop.Instances[len(shop.Instances)-1].URL + "/v1/webhooks/stripe")
	}

	if !shop.options.empty {
		shop.AddProduct("mug", 2500, 10)
		shop.Admin.Put("/v1/admin/shipping-methods/standard", JSON{"name": "Standard", "price": 0}).Require(http.StatusOK)
	}
	return shop
}

// StartInstance starts one more instance, with some settings changed. It gets
// only the requests that are sent to it with Client.On.
func (s *Shop) StartInstance(changed app.Environment) *Instance {
	t := s.T
	t.Helper()
	server := httptest.NewUnstartedServer(nil)
	settings, err := app.LoadSettings(merge(s.Environment, changed), server.Listener.Addr().String(), app.NeedsAll)
	require.NoError(t, err)
	log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	shop, err := app.Open(t.Context(), settings, log, s.options.database...)
	require.NoError(t, err)
	if s.options.demo {
		server.Config.Handler, err = demo.Handler(shop, s.Sandbox)
	} else {
		server.Config.Handler, err = shop.Handler(false)
	}
	require.NoError(t, err)
	server.Start()

	ctx, stop := context.WithCancel(context.Background())
	var workers sync.WaitGroup
	if !s.options.noWorkers {
		workers.Go(func() { shop.RunWorkers(ctx) })
	}
	instance := &Instance{App: shop, URL: server.URL, StopWorkers: func() {
		stop()
		workers.Wait()
	}}
	t.Cleanup(func() {
		server.Close()
		instance.StopWorkers()
		shop.Close()
		assert.Zero(t, shop.DB.Deadlocks(), "transactions deadlocked: one of them breaks the lock order")
	})
	return instance
}

// Audit runs the audit now.
func (s *Shop) Audit() audit.Result {
	result, err := audit.Run(context.Background(), s.DB)
	require.NoError(s.T, err)
	return result
}

func (s *Shop) nextInstance() *Instance {
	return s.Instances[int(s.turn.Add(1))%len(s.Instances)]
}

func merge(environments ...app.Environment) app.Environment {
	merged := app.Environment{}
	for _, environment := range environments {
		maps.Copy(merged, environment)
	}
	return merged
}
