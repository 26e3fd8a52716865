// Package app reads the settings, wires the parts together, and starts and stops them.
package app

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/oncecart/oncecart/internal/adapter/kafka"
	"github.com/oncecart/oncecart/internal/adapter/redis"
	"github.com/oncecart/oncecart/internal/adapter/smtp"
	"github.com/oncecart/oncecart/internal/adapter/stripe"
	"github.com/oncecart/oncecart/internal/adapter/tracing"
	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/checkout/report"
	"github.com/oncecart/oncecart/internal/once/guard"
	"github.com/oncecart/oncecart/internal/once/idempotency"
	"github.com/oncecart/oncecart/internal/once/worker"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/seal"
	"github.com/oncecart/oncecart/internal/server"
	"github.com/oncecart/oncecart/internal/server/api"
	"github.com/oncecart/oncecart/internal/shop/catalog"
	"github.com/oncecart/oncecart/internal/shop/email"
)

// App is one instance of the shop.
type App struct {
	Settings Settings
	Log      *slog.Logger
	DB       *database.DB
	Shop     *checkout.Service
	API      *api.API

	duplicates *report.Duplicates
	topic      *kafka.Topic    // nil without KAFKA_BROKERS
	mailServer *smtp.Server    // nil without SMTP_URL
	traces     *tracing.Traces // nil unless tracing is on
	closers    []func()
}

// Open migrates the database and wires the parts. It starts nothing.
func Open(ctx context.Context, settings Settings, log *slog.Logger, options ...database.Option) (*App, error) {
	if err := database.MigrateUp(settings.DatabaseDirectURL); err != nil {
		return nil, fmt.Errorf("migrate: %w", err)
	}
	a := &App{Settings: settings, Log: log}
	if err := a.wire(ctx, options); err != nil {
		a.Close()
		return nil, err
	}
	return a, nil
}

func (a *App) wire(ctx context.Context, options []database.Option) (err error) {
	s := a.Settings
	stripeConfig := stripe.Config{
		SecretKey: s.StripeSecretKey, WebhookSecrets: s.StripeWebhookSecrets, APIBase: s.StripeAPIBase, Timeout: s.ProviderTimeout,
	}
	if endpoint := s.Tracing.endpoint(); endpoint != "" {
		if a.traces, err = tracing.Open(ctx, endpoint); err != nil {
			return err
		}
		a.onClose(a.traces.Close)
		options, stripeConfig.Observe = append(options, database.WithTracer(a.traces)), a.traces.Transport
	}

	if a.DB, err = database.Open(ctx, s.DatabaseURL, s.DatabasePool, options...); err != nil {
		return err
	}
	a.onClose(func() { _ = a.DB.Close() })
	settleCurrency := catalog.UseCurrency
	if s.DryRun {
		settleCurrency = catalog.RequireCurrency
	}
	if err := a.DB.InTx(ctx, func(tx database.Tx) error { return settleCurrency(tx, s.Currency) }); err != nil {
		return err
	}

	provider := stripe.New(stripeConfig)
	a.onClose(provider.Close)

	a.Shop = &checkout.Service{DB: a.DB, Provider: provider, Log: a.Log, Config: checkout.Config{
		ShopName: s.Brand.Name, Currency: s.Currency, PricesIncludeTax: s.PricesIncludeTax,
		PublicURL: s.PublicURL, OtherOrigins: s.CORSOrigins, LinkKey: seal.Key(s.SigningKey),
		OrderHold: s.OrderHold, PaymentWait: s.PaymentWait, ReconcileGrace: s.ReconcileGrace,
		KeyRetention: s.KeyRetention, TokenTTL: s.TokenTTL,
		Letterhead: email.Letterhead{Shop: s.Brand.Name, Color: s.Brand.Color.String(), Ink: s.Brand.Color.Ink().String()},
	}}
	a.onClose(func() { a.Shop.Wait(s.ProviderTimeout) })

	a.duplicates = &report.Duplicates{DB: a.DB}
	a.onClose(func() { _ = a.duplicates.Flush(ctx) }) // only statistics are at stake

	keys, guards, err := a.openStores(ctx)
	if err != nil {
		return err
	}
	a.API = &api.API{
		Shop:            a.Shop,
		Keys:            keys,
		Guards:          guards,
		Tokens:          guard.Tokens{Store: guards, Keys: keys, Seal: seal.Key(s.SigningKey)},
		AdminKey:        s.AdminAPIKey,
		WalletTransfers: s.WalletTransfers,
	}
	return a.wireEvents()
}

// openStores puts Redis, if there is one, in front of the keys and the guards.
func (a *App) openStores(ctx context.Context) (idempotency.Keys, guard.Store, error) {
	keys, guards := idempotency.Keys{DB: a.DB, Retention: a.Settings.KeyRetention}, guard.Postgres{DB: a.DB}
	if a.Settings.RedisURL == "" {
		return keys, guards, nil
	}
	front, err := redis.Open(ctx, a.Settings.RedisURL, a.DB, a.Log)
	if err != nil {
		return keys, nil, err
	}
	a.onClose(func() { _ = front.Close() })
	keys.Cache = front
	return keys, guard.Layered{Front: front, Authority: guards}, nil
}

// Handler builds the routes. demo adds test cards and such to the pages, and no route that acts.
func (a *App) Handler(demo bool) (http.Handler, error) {
	router, err := server.New(server.Deps{
		API: a.API, Brand: a.Settings.Brand, Demo: demo, TrustedProxies: a.Settings.TrustedProxies, Log: a.Log,
		RateLimit: a.Settings.RateLimit, Duplicates: a.duplicates,
	})
	if err != nil || a.traces == nil {
		return router, err
	}
	return a.traces.Handler(router), nil
}

// How long a payment or a refund may lie due before a worker notices.
const recoveryPoll = 500 * time.Millisecond

// RunWorkers does the background work that every instance shares, until ctx ends.
func (a *App) RunWorkers(ctx context.Context) {
	var workers sync.WaitGroup
	workers.Go(func() { worker.Loop(ctx, a.Log, "payments", recoveryPoll, a.Shop.RecoverPayments) })
	workers.Go(func() { worker.Loop(ctx, a.Log, "refunds", recoveryPoll, a.Shop.RecoverRefunds) })
	workers.Go(func() { a.runEvents(ctx) })
	workers.Go(func() {
		worker.Loop(ctx, a.Log, "duplicates", time.Second, func(ctx context.Context) (bool, error) { return false, a.duplicates.Flush(ctx) })
	})
	workers.Wait()
}

// RunJobs keeps the jobs' schedule, until ctx ends.
func (a *App) RunJobs(ctx context.Context) {
	var jobs sync.WaitGroup
	for _, job := range a.Shop.Jobs() {
		jobs.Go(func() { job.Schedule(ctx, a.DB, a.Log) })
	}
	jobs.Wait()
}

func (a *App) onClose(closer func()) { a.closers = append(a.closers, closer) }

// Close lets go of everything, in the reverse order of its making.
func (a *App) Close() {
	for _, closer := range slices.Backward(a.closers) {
		closer()
	}
}
