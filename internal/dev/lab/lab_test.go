package lab_test

import (
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/browser"
	"github.com/oncecart/oncecart/internal/dev/lab"
	"github.com/oncecart/oncecart/internal/dev/racing"
	"github.com/oncecart/oncecart/internal/dev/testdb"
	"github.com/oncecart/oncecart/internal/dev/testkit"
)

func TestMain(m *testing.M) {
	defer browser.Stop()
	testdb.Main(m)
}

// A side can break or hold for the wrong reason, so each row also has the harm
// that the naive code must do, and the step by which the intended guard shows.
var expected = []struct{ name, harm, guard string }{
	{"double-click", "2 orders", "caught by idempotency-key"},
	{"check-then-insert", "2 orders", "caught by checkout-id"},
	{"two-tabs", "2 orders", "caught by cart-state"},
	{"lost-reply", "Bob got $10.00", "caught by idempotency-key"},
	{"key-reused", "Bob got $5.00", "422 idempotency_key_reused"},
	{"key-apart", "Bob got $10.00", "caught by idempotency-key"},
	{"provider-timeout", "out $50.00", "201 PENDING, a duplicate caught by payment-record"},
	{"crash-after-charge", "out $50.00", "Instance 2: Provider: get intent"},
	{"webhook-twice", "2 receipts", "Delivery 2: The wait ends: no row"},
	{"webhook-order", "CANCELLED", "Older event: 200 OK"},
	{"reconciliation", "out $50.00", "Provider: create refund"},
	{"ship-twice", "2 parcels", "caught by state-machine"},
	{"last-item", "2 orders, and the stock is -1", "Bob: 409 out_of_stock"},
	{"lost-update", "spent $50.00, and has $5.00", "Payment 2: 409 insufficient_funds"},
	{"stale-form", "sells for $25.00", "412 version_conflict"},
	{"deadlock", "Both transfers would", "Bob: Waits for Alice"},
	{"job-twice", "2 reports", "Instance 2: INSERT leases: no row"},
	{"paused-holder", "report says 0", "Instance 1: SELECT leases FOR SHARE: no row"},
	{"commit-then-publish", "no receipt", "Mailer: INSERT emails"},
	{"redelivery", "2 receipts", "Consumer 2: INSERT consumed_messages: no row"},
}

func TestNaiveCodeBreaksWhereTheShopHolds(t *testing.T) {
	t.Parallel()
	base := newLab(t, testdb.EmptyURL(t))
	for _, want := range expected {
		t.Run(want.name, func(t *testing.T) {
			t.Parallel()
			result := run(t, base, want.name)
			naive, shop := transcript(result.Naive), transcript(result.Real)
			t.Logf("naive:\n%s\nreal:\n%s", naive, shop)

			assert.False(t, result.Naive.Held, "the naive side")
			assert.Contains(t, result.Naive.Summary, want.harm)
			assert.Equal(t, want.name == "deadlock", strings.Contains(naive, "deadlock detected"))
			assert.Equal(t, want.name == "deadlock", strings.Contains(naive, ": 500 "), "whether naive code fails aloud")

			assert.True(t, result.Real.Held, "the real side")
			assert.Contains(t, shop, want.guard)
			assert.True(t, slices.ContainsFunc(result.Real.Steps, func(step *lab.Step) bool { return step.Guard }), "a marked step")
			assert.NotContains(t, shop, "deadlock detected")
			assert.NotContains(t, shop, ": 500 ")
		})
	}
}

func TestEachExperimentIsListedAndQuotesTheSource(t *testing.T) {
	t.Parallel()
	base := newLab(t, "postgres://127.0.0.1/never-used")
	listed := fetch[struct {
		Data []struct{ Name, Title string }
	}](t, http.MethodGet, base+"/lab/experiments", http.StatusOK).Data
	require.Len(t, listed, len(expected))

	for i, entry := range listed {
		assert.Equal(t, expected[i].name, entry.Name)
		assert.NotEmpty(t, entry.Title)
		code := fetch[struct{ Code lab.Code }](t, http.MethodGet, base+"/lab/experiments/"+entry.Name, http.StatusOK).Code
		for _, quotes := range [][]lab.Quote{code.Naive, code.Real, code.Story} {
			assert.NotEmpty(t, quotes, entry.Name)
			for _, quote := range quotes {
				source, err := os.ReadFile(filepath.Join("../../..", quote.File))
				require.NoError(t, err)
				fromItsLine := strings.SplitAfterN(string(source), "\n", quote.Line)[quote.Line-1]
				assert.True(t, strings.HasPrefix(fromItsLine, quote.Code), "%s at %s:%d", quote.Name, quote.File, quote.Line)
			}
		}
	}
	fetch[any](t, http.MethodPost, base+"/lab/experiments/no-such/run", http.StatusNotFound)
}

func TestTwoPeopleRunAtOnceAndTheShopIsUntouched(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.Demo(), testkit.NoWorkers(), testkit.NoWebhooks())
	shop.NewOrder().Pay(testkit.Visa)
	conn := connect(t, shop.Environment["DATABASE_URL"])
	before := everyRow(t, conn)
	require.Contains(t, before, "PAID")

	results := racing.All(2, func(int) lab.Result { return run(t, shop.Instances[0].URL, "crash-after-charge") })

	for _, result := range results {
		assert.False(t, result.Naive.Held)
		assert.True(t, result.Real.Held)
	}
	assert.Equal(t, before, everyRow(t, conn))
	assert.Len(t, shop.Sandbox.Ledger(), 1)
	assert.Empty(t, labSchemas(t, conn))
}

func TestSweepDropsWhatAKilledRunLeftAndSparesALiveOne(t *testing.T) {
	t.Parallel()
	databaseURL := testdb.EmptyURL(t)
	conn := connect(t, databaseURL)
	_, err := conn.Exec(t.Context(), `
		CREATE SCHEMA oncecart_lab_killed CREATE TABLE orders ();
		CREATE SCHEMA oncecart_lab_live;
		SELECT pg_advisory_lock(hashtextextended('oncecart_lab_live', 0))`)
	require.NoError(t, err)

	require.NoError(t, lab.Sweep(t.Context(), databaseURL))

	assert.Equal(t, []string{"oncecart_lab_live"}, labSchemas(t, conn))
}

func TestARunWithoutItsDatabaseSaysSo(t *testing.T) {
	t.Parallel()
	base := newLab(t, strings.Replace(testdb.EmptyURL(t), "oncecart_test_", "missing_", 1))

	problem := fetch[struct{ Detail string }](t, http.MethodPost, base+"/lab/experiments/two-tabs/run", http.StatusInternalServerError)

	assert.Contains(t, problem.Detail, "does not exist")
}

func TestProductionHasNoLab(t *testing.T) {
	t.Parallel()
	base := testkit.NewShop(t).Instances[0].URL
	fetch[any](t, http.MethodGet, base+"/lab", http.StatusNotFound)
	fetch[any](t, http.MethodGet, base+"/lab/experiments", http.StatusNotFound)
	fetch[any](t, http.MethodPost, base+"/lab/experiments/double-click/run", http.StatusNotFound)

	const internal = "github.com/oncecart/oncecart/internal"
	listing, err := exec.Command("go", "list", "-f", "{{.ImportPath}} {{join .Deps \" \"}}", internal+"/...").Output()
	require.NoError(t, err)
	require.Contains(t, string(listing), internal+"/app ")
	for line := range strings.Lines(string(listing)) {
		if packages := strings.Fields(line); !strings.HasPrefix(packages[0], internal+"/dev/") {
			assert.NotContains(t, packages[1:], internal+"/dev/lab", packages[0])
			assert.NotContains(t, packages[1:], internal, "%s imports the embedded source", packages[0])
		}
	}
}

func newLab(t *testing.T, databaseURL string) (base string) {
	server := httptest.NewServer(lab.Handler(databaseURL, slog.New(slog.DiscardHandler)))
	t.Cleanup(server.Close)
	return server.URL
}

func run(t *testing.T, base, name string) lab.Result {
	return fetch[lab.Result](t, http.MethodPost, base+"/lab/experiments/"+name+"/run", http.StatusOK)
}

func fetch[T any](t *testing.T, method, url string, status int) (decoded T) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, nil)
	require.NoError(t, err)
	reply, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	require.NoError(t, err)
	require.Equal(t, status, reply.StatusCode, "%s", body)
	require.NoError(t, json.Unmarshal(body, &decoded))
	return decoded
}

func transcript(side lab.Side) string {
	var text strings.Builder
	for _, step := range side.Steps {
		fmt.Fprintf(&text, "%s: %s: %s\n", step.Actor, step.Text, step.Result)
	}
	return text.String() + side.Summary
}

func connect(t *testing.T, databaseURL string) *pgx.Conn {
	conn, err := pgx.Connect(t.Context(), databaseURL)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(t.Context()) })
	return conn
}

func everyRow(t *testing.T, conn *pgx.Conn) (dump string) {
	require.NoError(t, conn.QueryRow(t.Context(), `SELECT schema_to_xml('public', true, false, '')::text`).Scan(&dump))
	return dump
}

func labSchemas(t *testing.T, conn *pgx.Conn) (names []string) {
	require.NoError(t, conn.QueryRow(t.Context(),
		`SELECT ARRAY(SELECT nspname::text FROM pg_namespace WHERE nspname LIKE 'oncecart_lab%')`).Scan(&names))
	return names
}
