//go:build unix

package main

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/app"
	"github.com/oncecart/oncecart/internal/dev/racing"
	"github.com/oncecart/oncecart/internal/dev/sandbox"
	"github.com/oncecart/oncecart/internal/dev/testdb"
	"github.com/oncecart/oncecart/internal/dev/testkit"
	"github.com/oncecart/oncecart/internal/shop/payment"
)

// The test binary plays the command when this is set, which saves building it.
const playCommand = "ONCECART_TEST_PLAY_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(playCommand) != "" {
		main()
		return
	}
	testdb.Main(m)
}

// process is the command, running in a folder of its own.
type process struct {
	*exec.Cmd
	t      *testing.T
	mu     sync.Mutex
	output bytes.Buffer
}

func start(t *testing.T, settings app.Environment, args ...string) *process {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	p := &process{Cmd: exec.CommandContext(t.Context(), self, args...), t: t}
	p.Cancel = func() error { return p.Process.Signal(syscall.SIGTERM) }
	p.Dir, p.Stdout, p.Stderr, p.Env = t.TempDir(), p, p, []string{playCommand + "=1", "GORACE=atexit_sleep_ms=0"}
	for _, name := range []string{"PATH", "HOME", "POSTGRES_BIN_DIR", "ONCECART_CACHE", "XDG_CACHE_HOME"} {
		p.Env = append(p.Env, name+"="+os.Getenv(name))
	}
	for name, value := range settings {
		p.Env = append(p.Env, name+"="+value)
	}
	require.NoError(t, p.Start())
	t.Cleanup(func() { _ = p.Wait() })
	return p
}

func (p *process) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.Write(text)
}

func (p *process) said() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

// await waits for the output to match, and returns the last group.
func (p *process) await(pattern string) string {
	p.t.Helper()
	var match []string
	defer func() {
		if match == nil {
			p.t.Log(p.said())
		}
	}()
	racing.Until(p.t, "output that matches "+pattern, func() bool {
		match = regexp.MustCompile(pattern).FindStringSubmatch(p.said())
		return match != nil
	})
	return match[len(match)-1]
}

func (p *process) exits(code int) string {
	p.t.Helper()
	_ = p.Wait()
	require.Equal(p.t, code, p.ProcessState.ExitCode(), p.said())
	return p.said()
}

func (p *process) served() string { return "http://" + p.await(`"address":"([^"]+)"`) }

func get(t *testing.T, url string) (status int, body string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	read, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(read)
}

func TestTheDemoKeepsItsDataThroughAKillAndRefusesToRunTwice(t *testing.T) {
	t.Parallel()
	data := filepath.Join(t.TempDir(), "demo")
	demo := func(listen string, more ...string) *process {
		// Settings that would break it, if it did not ignore them.
		return start(t, app.Environment{"STRIPE_SECRET_KEY": "pk_ignored", "STRIPE_API_BASE": "ignored", "DATABASE_URL": "ignored"},
			append([]string{"demo", "--listen", listen, "--data-dir", data}, more...)...)
	}
	first := demo("127.0.0.1:0")
	url := first.await(`open at +(\S+)\n`)
	_, fresh := get(t, url+"/v1/products/mug")

	walk, err := exec.CommandContext(t.Context(), "../../scripts/checkout.sh", url).CombinedOutput()
	require.NoError(t, err, "%s", walk)
	assert.Regexp(t, `(?s)SUCCEEDED.*1001, caught by idempotency-key.*1001, caught by checkout-id.*1001, caught by cart-state`, string(walk))
	_, sold := get(t, url+"/v1/products/mug")
	require.NotEqual(t, fresh, sold)

	assert.Contains(t, demo("127.0.0.1:0", "--reset").exits(1), "--data-dir")
	assert.Contains(t, demo(strings.TrimPrefix(url, "http://")).exits(1), "--listen")

	require.NoError(t, first.Process.Kill())
	first.exits(-1)
	second := demo("127.0.0.1:0")
	_, kept := get(t, second.await(`open at +(\S+)\n`)+"/v1/products/mug")
	assert.Equal(t, sold, kept)
	require.NoError(t, second.Process.Signal(os.Interrupt))
	second.exits(0)
}

func TestServeFinishesAPaymentInFlightOnSIGTERM(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.NoWorkers(), testkit.NoWebhooks(), testkit.Setting("PAYMENT_WAIT", "1m"))
	serve := start(t, shop.Environment, "serve", "--listen", "127.0.0.1:0", "--no-jobs")
	placed := shop.NewOrder()
	placed.Owner.Client = placed.Owner.On(&testkit.Instance{URL: serve.served()})
	gate := racing.NewGate(t)
	shop.Sandbox.SetHooks(sandbox.Hooks{After: func(call sandbox.Call) {
		if call.Operation == sandbox.ConfirmIntent {
			gate.Wait()
		}
	}})

	paying := racing.Go(func() payment.Payment { return placed.Pay(testkit.Visa) })
	<-gate.Reached
	require.NoError(t, serve.Process.Signal(syscall.SIGTERM))
	serve.await("stopping")
	gate.Open()

	assert.Equal(t, payment.Succeeded, (<-paying).Status)
	log := serve.exits(0)
	assert.Regexp(t, `"request_id":"[\w-]{36}","method":"POST","route":"/v1/orders/:id/payments","status":201`, log)
	assert.NotRegexp(t, placed.Owner.Token+"|"+testkit.StripeKey+"|"+testkit.AdminKey, log)
}

func TestInstancesThatStartTogetherMigrateOnceAndServeNoDemo(t *testing.T) {
	t.Parallel()
	settings := app.Environment{
		"DATABASE_URL": testdb.EmptyURL(t), "ADMIN_API_KEY": testkit.AdminKey,
		"STRIPE_SECRET_KEY": testkit.StripeKey, "STRIPE_WEBHOOK_SECRET": testkit.WebhookSecret,
	}
	settings["STRIPE_API_BASE"] = start(t, settings, "sandbox", "--listen", "127.0.0.1:0").served()

	for _, serve := range racing.All(3, func(int) *process { return start(t, settings, "serve", "--listen", "127.0.0.1:0") }) {
		for path, want := range map[string]int{"/readyz": 200, "/lab": 404, "/demo/mail": 404, "/demo/static/payments.js": 404, "/3ds/x": 404} {
			status, _ := get(t, serve.served()+path)
			assert.Equal(t, want, status, path)
		}
	}

	settings["CURRENCY"] = "EUR"
	assert.Contains(t, start(t, settings, "serve", "--listen", "127.0.0.1:0").exits(1), "holds a shop in USD")
	assert.Regexp(t, `(?s)ADMIN_API_KEY.*DATABASE_URL.*STRIPE_SECRET_KEY.*STRIPE_WEBHOOK_SECRET`, start(t, nil, "serve").exits(1))
}

func TestADryRunDoesNotDecideTheCurrency(t *testing.T) {
	t.Parallel()
	file, url := filepath.Join(t.TempDir(), "products.csv"), testdb.URL(t)
	require.NoError(t, os.WriteFile(file, []byte("sku,name,price,stock\nmug,Mug,25,10\n"), 0o600))
	dollars, euros := app.Environment{"DATABASE_URL": url}, app.Environment{"DATABASE_URL": url, "CURRENCY": "EUR"}

	start(t, dollars, "import", file, "--dry-run").exits(0)
	start(t, euros, "import", file).exits(0)

	assert.Contains(t, start(t, dollars, "import", file, "--dry-run").exits(1), "holds a shop in EUR")
}

func TestMigrateGoesUpDownAndUp(t *testing.T) {
	t.Parallel()
	settings := app.Environment{"DATABASE_URL": testdb.EmptyURL(t)}
	migrate := func(args ...string) string {
		return start(t, settings, append([]string{"migrate"}, args...)...).exits(0)
	}

	latest := migrate("up")
	assert.NotEqual(t, latest, migrate("down", "1"))
	assert.Equal(t, "0\n", migrate("down", "999"))
	assert.Equal(t, "3\n", migrate("force", "3"))
	assert.Equal(t, "0\n", migrate("force", "0"))
	assert.Equal(t, latest, migrate("up"))
	assert.Equal(t, latest, migrate("version"))
	start(t, settings, "migrate", "sideways").exits(1)
}

func TestAJobAndTheAuditRunFromTheCommandLine(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.Damaged())
	shop.NewOrder()
	shop.Exec(`UPDATE orders SET expires_at = now()`)

	start(t, shop.Environment, "job", "run", "expire-orders").exits(0)
	assert.Equal(t, 10, shop.Available("mug"))
	assert.Contains(t, start(t, shop.Environment, "job", "run", "sweep").exits(1), "reconcile")

	assert.JSONEq(t, `{"ok": true, "violations": []}`, start(t, shop.Environment, "audit", "--json").exits(0))
	shop.Exec(`UPDATE stock SET available = 11`)
	assert.Contains(t, start(t, shop.Environment, "audit").exits(1), "stock_adds_up: product mug: 11 are available")
}
