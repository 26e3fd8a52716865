package stripe

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/stripe/stripe-go/v85/webhook"

	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/shop/payment"
)

func providerAt(t *testing.T, base string) *Provider {
	t.Helper()
	provider := New(Config{SecretKey: "sk_test_123", APIBase: base, Timeout: time.Minute})
	t.Cleanup(provider.Close)
	return provider
}

func TestOnlyADefiniteNoIsARefusal(t *testing.T) {
	t.Parallel()
	failure := func(kind, code string) string {
		return fmt.Sprintf(`{"error": {"type": %q, "code": %q, "message": "about a_secret"}}`, kind, code)
	}
	for name, c := range map[string]struct {
		status   int
		body     string
		replayed bool
		want     error
	}{
		"a bad parameter":  {400, failure("invalid_request_error", "resource_missing"), false, checkout.Refusal{Code: "resource_missing"}},
		"a wrong key":      {401, failure("invalid_request_error", ""), false, checkout.ErrMisconfigured},
		"a restricted key": {403, failure("invalid_request_error", ""), false, checkout.ErrMisconfigured},
		"a stored 500":     {500, failure("api_error", ""), true, checkout.ErrStoredFailure},
		"a first 500":      {500, failure("api_error", ""), false, checkout.ErrNoAnswer},
		"a reused key":     {400, failure("idempotency_error", ""), false, checkout.ErrNoAnswer},
		"a key in use":     {409, failure("invalid_request_error", "idempotency_key_in_use"), false, checkout.ErrNoAnswer},
		"a rate limit":     {429, failure("invalid_request_error", "rate_limit"), false, checkout.ErrNoAnswer},
		"a proxy's page":   {404, "<h1>a_secret \xff\x00</h1>", false, checkout.ErrNoAnswer},
		"half a reply":     {200, `{"id": "pi_1", "client_secret": "a_secret", "sta`, false, checkout.ErrNoAnswer},
		"an empty object":  {200, `{}`, false, checkout.ErrNoAnswer},
		"an empty body":    {200, ``, false, checkout.ErrNoAnswer},
	} {
		var requests atomic.Int64
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			requests.Add(1)
			w.Header().Set("Idempotent-Replayed", fmt.Sprint(c.replayed))
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		}))
		t.Cleanup(server.Close)
		provider, ctx := providerAt(t, server.URL), t.Context()

		_, confirm := provider.Confirm(ctx, payment.Payment{ProviderID: "pi_1"})
		_, open := provider.Open(ctx, payment.Payment{Method: payment.Hosted})
		_, refund := provider.Refund(ctx, payment.Refund{})
		_, find := provider.FindRefund(ctx, payment.Refund{})
		_, _, report := provider.Movements(ctx, time.Now(), "")

		for _, err := range []error{confirm, open, refund, find, report} {
			require.ErrorIs(t, err, c.want, name)
			assert.NotContains(t, err.Error(), "a_secret", name)
		}
		assert.EqualValues(t, 5, requests.Load(), "the SDK must not retry %s by itself", name)
	}
}

func TestAnEmptyWebhookSecretVerifiesNothing(t *testing.T) {
	t.Parallel()
	for secret, want := range map[string]error{"": errBadSignature, "whsec_1": nil} {
		signed := webhook.GenerateTestSignedPayload(&webhook.UnsignedPayload{Payload: []byte(`{"id": "evt_1"}`), Secret: secret})

		_, err := New(Config{WebhookSecrets: []string{secret}}).ParseWebhook(signed.Payload, signed.Header)

		assert.Equal(t, want, err)
	}
}
