package scenario

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/racing"
	"github.com/oncecart/oncecart/internal/dev/testkit"
	"github.com/oncecart/oncecart/internal/platform/fault"
)

func TestMetricsTellWhatHappenedAndFeedEveryAlert(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.NoWorkers())
	basket := shop.NewCustomer().CartWith("mug", 1)
	basket.PlaceOrder().Pay(testkit.DeclinedCard)
	basket.PlaceOrder().Pay(testkit.Visa)
	stuck := shop.NewOrder().Pay(testkit.ThreeDSecureCard)
	shop.Exec(`UPDATE payments SET redirect_url = NULL, created_at = now() - interval '1000 seconds' WHERE id = $1`, stuck.ID)
	shop.RunJob("prune")

	shop.As("").Get("/metrics").Refused(401, fault.Unauthorized)
	metrics := string(shop.Admin.Get("/metrics").Require(http.StatusOK).Body)

	for _, line := range []string{
		`http_request_duration_seconds_count\{route="POST /v1/orders",status="201"\} 3`,
		`duplicates_total\{guard="cart-state"\} 1`,
		`payments_last_hour\{outcome="succeeded"\} 1`,
		`payments_last_hour\{outcome="failed"\} 1`,
		`oldest_unknown_payment_seconds 1\d\d\d\.\d+`,
		`outbox_lag_seconds \d+\.\d+`,
		`job_last_success_timestamp_seconds\{name="prune"\} \d\.\d+e\+09`,
		`job_last_success_timestamp_seconds\{name="reconcile"\} 0`,
		`db_pool_size 10`,
	} {
		assert.Regexp(t, `(?m)^oncecart_`+line+`$`, metrics)
	}
	alerts, err := os.ReadFile("../../deploy/prometheus/alerts.yml")
	require.NoError(t, err)
	for _, name := range regexp.MustCompile(`oncecart_\w+`).FindAllString(string(alerts), -1) {
		assert.Regexp(t, `(?m)^`+name+`[{ ]`, metrics, "an alert watches a metric that does not exist")
	}
}

func TestTheRateLimitBelievesOnlyTrustedProxies(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.NoWorkers())
	direct := shop.As("").On(shop.StartInstance(map[string]string{"RATE_LIMIT": "1"}))
	proxied := shop.As("").On(shop.StartInstance(map[string]string{"RATE_LIMIT": "1", "TRUSTED_PROXIES": "127.0.0.0/8"}))
	limited := func(client *testkit.Client, from func(i int) string) int {
		replies := racing.All(60, func(i int) testkit.Reply { return client.Get("/openapi.yaml", "X-Forwarded-For", from(i)) })
		for _, reply := range replies {
			assert.Equal(t, reply.Status == http.StatusTooManyRequests, reply.Header.Get("Retry-After") != "")
		}
		assert.GreaterOrEqual(t, testkit.Tally(replies, testkit.Reply.Outcome)["OK"], 5, "the burst")
		return testkit.Tally(replies, testkit.Reply.Outcome)["rate_limited"]
	}
	distinct := func(i int) string { return fmt.Sprint("192.0.2.", i) }

	assert.Positive(t, limited(direct, distinct), "a forged header does not lift the limit")
	assert.Zero(t, limited(proxied, distinct))
	assert.Positive(t, limited(proxied, func(i int) string { return fmt.Sprint("2001:db8::", i) }), "one IPv6 network is one client")
	direct.Get("/healthz").Require(http.StatusOK)
}

func TestOnlyListedOriginsMayCallTheAPIFromAPage(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.NoWorkers())
	open := shop.As("").On(shop.StartInstance(map[string]string{"CORS_ORIGINS": "https://a.example, https://B.example/"}))
	allowed := func(client *testkit.Client, origin string) string {
		return client.Do(http.MethodOptions, "/v1/orders", nil, "Origin", origin, "Access-Control-Request-Method", "POST",
			"Access-Control-Request-Headers", "authorization,idempotency-key").Header.Get("Access-Control-Allow-Origin")
	}

	assert.Equal(t, "https://b.example", allowed(open, "https://b.example"))
	assert.Empty(t, allowed(open, "https://c.example"))
	assert.Empty(t, allowed(shop.As(""), "https://b.example"))
	assert.Contains(t, open.Get("/v1/orders", "Origin", "https://a.example").Header.Get("Access-Control-Expose-Headers"), "Duplicate-Guard")

	policy := shop.As("").Get("/checkout").Require(http.StatusOK).Header.Get("Content-Security-Policy")
	assert.Contains(t, policy, "default-src 'none'; script-src 'self';")
	assert.NotContains(t, policy, "unsafe")
}

func TestAPaymentIsTracedDownToItsStatementsWithoutTheirArguments(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	var received strings.Builder
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		_, _ = io.Copy(&received, r.Body)
	}))
	t.Cleanup(collector.Close)

	t.Run("a shop that stops sends its spans", func(t *testing.T) {
		testkit.NewShop(t, testkit.Setting("OTEL_EXPORTER_OTLP_ENDPOINT", collector.URL)).NewOrder().Pay(testkit.Visa)
	})

	mu.Lock()
	defer mu.Unlock()
	for _, text := range []string{"POST /v1/orders/:id/payments", "INSERT INTO payments", "/v1/payment_intents"} {
		assert.True(t, strings.Contains(received.String(), text), text) //nolint:testifylint // Contains would print all the spans
	}
	assert.NotRegexp(t, "shopper@example.com|"+testkit.StripeKey, received.String())
}
