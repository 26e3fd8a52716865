// Package stripe is checkout.Provider on Stripe's API, through its official SDK.
package stripe

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"
	sdk "github.com/stripe/stripe-go/v85"

	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/platform/money"
)

// One connection for each payment in flight at a busy moment. With Go's default
// of two, most calls would start with a handshake.
const idleConnections = 512

// Config says how to reach Stripe.
type Config struct {
	SecretKey string
	// WebhookSecrets has more than one while a secret is being rotated.
	WebhookSecrets []string
	// APIBase is empty for Stripe itself.
	APIBase string
	// Timeout bounds each call.
	Timeout time.Duration
	// Observe, if set, wraps the transport.
	Observe func(http.RoundTripper) http.RoundTripper
}

// Provider calls Stripe.
type Provider struct {
	client         *sdk.Client
	transport      *http.Transport
	webhookSecrets []string
}

// New returns a provider. It makes no call.
func New(config Config) *Provider {
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		MaxIdleConnsPerHost: idleConnections,
		IdleConnTimeout:     30 * time.Second,
	}
	backend := &sdk.BackendConfig{
		HTTPClient: &http.Client{Transport: transport, Timeout: config.Timeout},
		// The caller owns the retries, because it has to look before it repeats.
		MaxNetworkRetries: new(int64(0)),
		EnableTelemetry:   new(false),
		LeveledLogger:     &sdk.LeveledLogger{Level: sdk.LevelNull},
	}
	if config.Observe != nil {
		backend.HTTPClient.Transport = config.Observe(transport)
	}
	if config.APIBase != "" {
		backend.URL = &config.APIBase
	}
	client := sdk.NewClient(config.SecretKey, sdk.WithBackends(sdk.NewBackendsWithConfig(backend)))
	return &Provider{client: client, transport: transport, webhookSecrets: config.WebhookSecrets}
}

// Close closes the idle connections.
func (p *Provider) Close() { p.transport.CloseIdleConnections() }

var errUnreadable = fmt.Errorf("%w (it is not the object that was asked for)", checkout.ErrNoAnswer)

// classify sorts an error into what checkout.Provider promises. Whatever is not
// certain stays unknown. Stripe's message and the SDK's are left out, as they can
// quote an API key or a client secret, and this error is logged and stored.
func classify(err error) error {
	if err == nil {
		return nil
	}
	if _, network := errors.AsType[net.Error](err); network {
		return fmt.Errorf("%w (%w)", checkout.ErrNoAnswer, err)
	}
	answer, ok := errors.AsType[*sdk.Error](err)
	if !ok {
		return errUnreadable
	}
	switch status := answer.HTTPStatusCode; {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return checkout.ErrMisconfigured
	case status >= http.StatusInternalServerError && replayed(answer):
		return checkout.ErrStoredFailure
	case answer.Type == sdk.ErrorTypeIdempotency || answer.Code == sdk.ErrorCodeRateLimit:
		// The first use of the key may have gone through.
	case status == http.StatusBadRequest || status == http.StatusPaymentRequired || status == http.StatusNotFound:
		return fmt.Errorf("%w (parameter %q, request %s)",
			checkout.Refusal{Code: cmp.Or(failureCode(answer), "invalid_request")}, answer.Param, answer.RequestID)
	}
	return fmt.Errorf("%w (status %d, %s %s, request %s)", checkout.ErrNoAnswer, answer.HTTPStatusCode, answer.Type, answer.Code, answer.RequestID)
}

func replayed(answer *sdk.Error) bool {
	return answer.LastResponse != nil && answer.LastResponse.Header.Get("Idempotent-Replayed") == "true"
}

// failureCode prefers a decline's own reason, where there is one to tell a shopper.
func failureCode(answer *sdk.Error) string {
	if answer.DeclineCode == sdk.DeclineCodeInsufficientFunds {
		return string(answer.DeclineCode)
	}
	return string(answer.Code)
}

func ourID(metadata map[string]string, name string) uuid.UUID {
	id, err := uuid.Parse(metadata[name])
	if err != nil {
		return uuid.Nil
	}
	return id
}

func ourCurrency(currency sdk.Currency) money.Currency {
	return money.Currency(strings.ToUpper(string(currency)))
}

func theirCurrency(currency money.Currency) *string { return new(strings.ToLower(string(currency))) }

func intentID(intent *sdk.PaymentIntent) string {
	if intent == nil {
		return ""
	}
	return intent.ID
}

func chargeID(intent *sdk.PaymentIntent) string {
	if intent.LatestCharge == nil {
		return ""
	}
	return intent.LatestCharge.ID
}
