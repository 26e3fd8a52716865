package sandbox_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/sandbox"
)

const (
	secretKey     = "sk_test_sandbox"
	webhookSecret = "whsec_sandbox"
	patience      = 30 * time.Second // only a failing test waits this long
	forever       = 3_600_000        // a delay, in milliseconds, that no test outlasts
	visa          = "pm_card_visa"
	declined      = "pm_card_visa_chargeDeclined"
	challenged    = "pm_card_threeDSecure2Required"
)

// provider is a sandbox on a loopback port, with an inbox for its webhooks.
type provider struct {
	*sandbox.Server
	t      *testing.T
	config sandbox.Config
	url    string
	client *http.Client
	inbox  *inbox
}

func start(t *testing.T, changes ...func(*sandbox.Config)) *provider {
	t.Helper()
	p := &provider{t: t, inbox: &inbox{}}
	shop := httptest.NewServer(p.inbox)
	t.Cleanup(shop.Close)
	p.config = sandbox.Config{SecretKey: secretKey, WebhookSecret: webhookSecret, WebhookURL: shop.URL}
	for _, change := range changes {
		change(&p.config)
	}
	p.boot()
	return p
}

func (p *provider) boot() {
	server, err := sandbox.New(p.config)
	require.NoError(p.t, err)
	listener := httptest.NewServer(server)
	p.t.Cleanup(func() {
		assert.NoError(p.t, server.Close())
		listener.Close()
	})
	p.Server, p.url, p.client = server, listener.URL, listener.Client()
	p.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
}

func (p *provider) restart() {
	require.NoError(p.t, p.Close())
	p.boot()
}

type response struct {
	status int
	header http.Header
	body   string
}

// at reads a dotted path out of a JSON body.
func (r response) at(path string) any {
	var value any
	_ = json.Unmarshal([]byte(r.body), &value) // what is not JSON has no fields
	for field := range strings.SplitSeq(path, ".") {
		if list, ok := value.([]any); ok && len(list) > int(field[0]-'0') {
			value = list[field[0]-'0']
		} else {
			object, _ := value.(map[string]any)
			value = object[field]
		}
	}
	return value
}

func (r response) text(path string) string {
	s, _ := r.at(path).(string)
	return s
}

func (r response) replayed() bool { return r.header.Get("Idempotent-Replayed") == "true" }

func (p *provider) try(ctx context.Context, method, url, body string, header http.Header) (response, error) {
	req, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return response{}, err
	}
	req.Header = header
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	res, err := p.client.Do(req)
	if err != nil {
		return response{}, err
	}
	defer func() { _ = res.Body.Close() }()
	read, err := io.ReadAll(res.Body)
	return response{res.StatusCode, res.Header, string(read)}, err
}

func keyed(key string) http.Header {
	header := http.Header{"Authorization": {"Bearer " + secretKey}}
	if key != "" {
		header.Set("Idempotency-Key", key)
	}
	return header
}

func (p *provider) do(method, url, body string, header http.Header) response {
	p.t.Helper()
	res, err := p.try(p.t.Context(), method, url, body, header)
	assert.NoError(p.t, err)
	return res
}

func (p *provider) get(path string) response { return p.do("GET", p.url+path, "", keyed("")) }

func (p *provider) post(path, body string) response { return p.postKeyed("", path, body) }

func (p *provider) postKeyed(key, path, body string) response {
	return p.do("POST", p.url+path, body, keyed(key))
}

// visit and submit are a browser, which has no secret key.
func (p *provider) visit(url string) response { return p.do("GET", url, "", http.Header{}) }

func (p *provider) submit(url, form string) response { return p.do("POST", url, form, http.Header{}) }

func (p *provider) ok(res response) response {
	p.t.Helper()
	require.Equal(p.t, http.StatusOK, res.status, res.body)
	return res
}

const intents = "/v1/payment_intents"

func intentForm(order, card string) string {
	return "amount=1000&currency=usd&payment_method_types[0]=card&metadata[order_id]=" + order + "&payment_method=" + card
}

func payForm(order, card string) string { return intentForm(order, card) + "&confirm=true" }

// pay charges 10.00 USD, and returns the intent's id.
func (p *provider) pay(order, card string) string {
	p.t.Helper()
	return p.ok(p.post(intents, payForm(order, card))).text("id")
}

const (
	sessions    = "/v1/checkout/sessions"
	sessionForm = "mode=payment&success_url=http://127.0.0.1/done/{CHECKOUT_SESSION_ID}&cancel_url=http://127.0.0.1/cart" +
		"&line_items[0][quantity]=2&line_items[0][price_data][currency]=usd&line_items[0][price_data][unit_amount]=500" +
		"&line_items[0][price_data][product_data][name]=<b>Mug</b>&metadata[only_on]=session"
)

func (p *provider) newSession(order string) (id, page string) {
	p.t.Helper()
	res := p.ok(p.post(sessions, sessionForm+"&payment_intent_data[metadata][order_id]="+order))
	return res.text("id"), res.text("url")
}

func (p *provider) fault(f sandbox.Fault) { require.NoError(p.t, p.AddFault(f)) }

func (p *provider) drain() {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.t.Context(), patience)
	defer cancel()
	require.NoError(p.t, p.DrainWebhooks(ctx))
}

func (p *provider) eventually(condition func() bool) {
	p.t.Helper()
	require.Eventually(p.t, condition, patience, 5*time.Millisecond)
}

func (p *provider) eventTypes(order string) []string {
	var types []string
	for _, e := range p.Events(order) {
		types = append(types, e.Type)
	}
	return types
}

// inbox is the shop's webhook endpoint.
type inbox struct {
	refusing atomic.Bool
	refused  atomic.Int32

	mu       sync.Mutex
	accepted []response
}

func (in *inbox) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil || in.refusing.Load() {
		in.refused.Add(1)
		w.WriteHeader(http.StatusInternalServerError)
		return
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.accepted = append(in.accepted, response{header: r.Header, body: string(body)})
}

func (in *inbox) all() []response {
	in.mu.Lock()
	defer in.mu.Unlock()
	return append([]response(nil), in.accepted...)
}

func (in *inbox) types() []string {
	var types []string
	for _, webhook := range in.all() {
		types = append(types, webhook.text("type"))
	}
	return types
}
