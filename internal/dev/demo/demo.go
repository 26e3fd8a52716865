// Package demo runs a whole shop on one laptop: its own PostgreSQL, sample
// products and a stand-in for Stripe.
package demo

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"maps"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	"github.com/oncecart/oncecart/internal/app"
	"github.com/oncecart/oncecart/internal/dev/lab"
	"github.com/oncecart/oncecart/internal/dev/localpg"
	"github.com/oncecart/oncecart/internal/dev/sample"
	"github.com/oncecart/oncecart/internal/dev/sandbox"
)

// Options are the demo's flags.
type Options struct {
	Listen  string
	DataDir string
	Reset   bool
}

// Each run of the lab leaves some hundreds of files for the next checkpoint to
// sync. Left for the usual five minutes, they could keep Ctrl-C waiting for two.
var promptCheckpoints = map[string]string{"checkpoint_timeout": "30s", "checkpoint_completion_target": "0.1"}

// Run serves the demo until ctx ends.
func Run(ctx context.Context, options Options, environment app.Environment, out io.Writer) (err error) {
	// The port first: it is the quickest to fail, and nothing has been erased yet.
	listener, err := app.Listen(ctx, options.Listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	if options.Reset {
		if err := localpg.Reset(options.DataDir); err != nil {
			return err
		}
	}
	postgres, err := localpg.Start(ctx, localpg.Config{Dir: options.DataDir, Log: out, Settings: promptCheckpoints})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, postgres.Stop()) }()

	settings, err := loadSettings(environment, options.DataDir, postgres.URL(), listener)
	if err != nil {
		return err
	}
	log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: settings.LogLevel}))
	provider, err := sandbox.New(sandbox.Config{
		SecretKey: settings.StripeSecretKey, WebhookSecret: settings.StripeWebhookSecrets[0],
		WebhookURL: app.URLOf(listener.Addr().String()) + "/v1/webhooks/stripe",
		PublicURL:  settings.PublicURL, // the shop's own port shows its pages
		StateFile:  filepath.Join(options.DataDir, "sandbox.jsonl"), Logger: log,
	})
	if err != nil {
		return err
	}
	providerAPI := httptest.NewServer(provider)
	defer providerAPI.Close()
	defer func() { err = errors.Join(err, provider.Close()) }()
	settings.StripeAPIBase = providerAPI.URL

	shop, err := app.Open(ctx, settings, log)
	if err != nil {
		return err
	}
	defer shop.Close()
	if err := sample.Seed(ctx, shop.DB, settings.Currency); err != nil {
		return err
	}
	if err := lab.Sweep(ctx, settings.DatabaseDirectURL); err != nil {
		return err
	}
	handler, err := Handler(shop, provider)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, welcome, settings.PublicURL, settings.AdminAPIKey, options.DataDir)
	return shop.Serve(ctx, listener, handler, true)
}

const welcome = `
  The shop is open at  %[1]s

  Back office  %[1]s/admin (sign in with the admin key)
  Admin key    %[2]s
  Data         %[3]s (--reset starts afresh)

  No real money moves here. Ctrl-C stops the demo.

`

// loadSettings follows the environment, except to a database or a provider: a
// demo must never reach a real one that happens to be set in the shell.
func loadSettings(environment app.Environment, dataDir, databaseURL string, listener net.Listener) (app.Settings, error) {
	adminKey, err := keptSecret(filepath.Join(dataDir, "admin-key"))
	if err != nil {
		return app.Settings{}, err
	}
	merged := app.Environment{"ADMIN_API_KEY": adminKey, "WALLET_TRANSFERS": "true", "RATE_LIMIT": "0", "LOG_LEVEL": "warn"}
	for name, value := range environment {
		if value != "" && !strings.HasPrefix(name, "STRIPE_") && !strings.HasPrefix(name, "DATABASE_") {
			merged[name] = value
		}
	}
	maps.Copy(merged, app.Environment{
		"DATABASE_URL": databaseURL, "STRIPE_SECRET_KEY": "sk_test_" + rand.Text(), "STRIPE_WEBHOOK_SECRET": "whsec_" + rand.Text(),
		"KAFKA_TOPIC": "oncecart.demo", // on a real shop's topic it would take that shop's events
	})
	return app.LoadSettings(merged, listener.Addr().String(), app.NeedsAll)
}

// keptSecret reads a random secret from a file, which it makes the first time.
func keptSecret(path string) (string, error) {
	kept, err := os.ReadFile(path)
	if len(kept) > 0 || (err != nil && !errors.Is(err, fs.ErrNotExist)) {
		return string(kept), err
	}
	secret := "demo_" + rand.Text()
	return secret, os.WriteFile(path, []byte(secret), 0o600)
}
