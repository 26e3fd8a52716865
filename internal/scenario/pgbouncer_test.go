package scenario

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/needs"
	"github.com/oncecart/oncecart/internal/dev/racing"
	"github.com/oncecart/oncecart/internal/dev/testdb"
	"github.com/oncecart/oncecart/internal/dev/testkit"
	"github.com/oncecart/oncecart/internal/platform/database"
)

// The races that a pooler could break, if anything leaned on a session's state.
var racesThroughPgBouncer = []string{
	"TestEachLayerAloneMakesOneOrderOfAHundredRequests",
	"TestAHundredPayRequestsMakeOneCharge",
	"TestStockIsNeverSoldTwice",
	"TestASecondTabWaitsForTheFirstAndGetsItsOrder",
	"TestAOneUseCouponGoesToOneOfTenBuyers",
	"TestWalletAndCardRacingPayOnce",
	"TestACardPaymentIsRefundedToTheWalletNoMoreThanOnce",
	"TestShippingTwiceAtOnceOnTwoInstancesIsOneShipment",
	"TestAWebhookThatComesThreeTimesIsOnePaidEventAndOneReceipt",
	"TestAnOrderGoesFromCartToCompleted",
	"TestEveryTransactionHasItsLimits",
}

func TestEveryTransactionHasItsLimits(t *testing.T) {
	t.Parallel()
	db := testkit.NewShop(t, testkit.NoWorkers()).Instances[0].Shop.DB

	limits, err := database.Returning(t.Context(), db, func(tx database.Tx) ([]string, error) {
		return database.All[string](tx.DB, `
			SELECT current_setting(name) FROM unnest('{lock_timeout,idle_in_transaction_session_timeout}'::text[]) name`)
	})
	require.NoError(t, err)
	assert.Equal(t, []string{"10s", "7s"}, limits)

	outside, err := database.One[string](db.Read(t.Context()), `SELECT current_setting('lock_timeout')`)
	require.NoError(t, err)
	pooled := os.Getenv(testkit.PoolerVariable) != ""
	assert.Equal(t, pooled, outside == "0", "a session has the limits only if it is not shared")
}

// It does not run in parallel, since the races that it starts do.
func TestTheRacesHoldThroughPgBouncerInTransactionMode(t *testing.T) {
	direct := testdb.EmptyURL(t)
	pooler, log := startPgBouncer(t, direct)
	self, err := os.Executable()
	require.NoError(t, err)

	races := exec.CommandContext(t.Context(), self, "-test.v", "-test.run=^("+strings.Join(racesThroughPgBouncer, "|")+")$")
	races.Env = append(os.Environ(), "TEST_DATABASE_URL="+direct, testkit.PoolerVariable+"="+pooler)
	output, err := races.CombinedOutput()

	require.NoError(t, err, "%s", output)
	for _, name := range racesThroughPgBouncer {
		assert.Contains(t, string(output), "--- PASS: "+name)
	}
	logged, err := os.ReadFile(log)
	require.NoError(t, err)
	assert.Contains(t, string(logged), "login attempt: db=oncecart_test_", "the shops went through it")
}

// startPgBouncer has fewer connections a database than two instances open, so they must share.
func startPgBouncer(t *testing.T, serverURL string) (address, log string) {
	t.Helper()
	program := needs.Program(t, "pgbouncer")
	server, err := database.ParseURL(serverURL)
	require.NoError(t, err)
	probe, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, probe.Close())

	dir := t.TempDir()
	users, settings, log := filepath.Join(dir, "users"), filepath.Join(dir, "pgbouncer.ini"), filepath.Join(dir, "log")
	require.NoError(t, os.WriteFile(users, fmt.Appendf(nil, "%q %q\n", server.User, server.Password), 0o600))
	require.NoError(t, os.WriteFile(settings, fmt.Appendf(nil,
		"[databases]\n* = host=%s port=%d\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = %d\nunix_socket_dir =\n"+
			"auth_type = trust\nauth_file = %s\npool_mode = transaction\ndefault_pool_size = 12\nmax_client_conn = 500\n",
		server.Host, server.Port, probe.Addr().(*net.TCPAddr).Port, users), 0o600))

	pgbouncer := exec.CommandContext(t.Context(), program, settings)
	if os.Geteuid() == 0 { // which it refuses; it reads the users only after it has become nobody
		pgbouncer.Args = append(pgbouncer.Args, "--user=nobody")
		require.NoError(t, errors.Join(os.Chmod(filepath.Dir(dir), 0o711), os.Chmod(dir, 0o711), os.Chown(users, 65534, 65534)))
	}
	output, err := os.Create(log)
	require.NoError(t, err)
	pgbouncer.Stderr = output
	require.NoError(t, pgbouncer.Start())
	t.Cleanup(func() {
		_ = pgbouncer.Wait() // the test's end has killed it
		assert.NoError(t, output.Close())
	})
	racing.Until(t, "PgBouncer listens", func() bool {
		logged, _ := os.ReadFile(log)
		return strings.Contains(string(logged), "process up")
	})
	return probe.Addr().String(), log
}
