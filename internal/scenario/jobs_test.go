package scenario

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/racing"
	"github.com/oncecart/oncecart/internal/dev/sandbox"
	"github.com/oncecart/oncecart/internal/dev/testkit"
	"github.com/oncecart/oncecart/internal/once/lease"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/shop/payment"
)

func TestAJobThatIsRunningIsNotStartedAgain(t *testing.T) {
	t.Parallel()
	shop := payShop(t, testkit.Instances(2))
	run := func(name string) testkit.Reply { return shop.Admin.Post("/v1/admin/jobs/"+name+"/run", nil) }
	reading := payGateBefore(shop, sandbox.ListBalance)
	first := racing.Go(func() testkit.Reply { return run("reconcile") })
	<-reading.Reached

	run("reconcile").Refused(http.StatusConflict, fault.JobRunning)
	run("prune").Require(http.StatusOK)
	assert.Contains(t, run("sweep").Refused(http.StatusNotFound, fault.NotFound).Detail, "expire-orders")
	reading.Open()

	assert.NotNil(t, testkit.Decode[lease.JobStatus](<-first, http.StatusOK).SucceededAt)
	run("reconcile").Require(http.StatusOK)
	assert.Equal(t, 2, shop.Count("reconciliations"))
}

func TestSeveralInstancesRunAScheduledJobOnceAPeriod(t *testing.T) {
	t.Parallel()
	shop := payShop(t, testkit.Instances(2))
	for _, instance := range shop.Instances {
		ctx, stop := context.WithCancel(t.Context())
		ended := racing.Go(func() bool { instance.RunJobs(ctx); return true })
		defer func() { stop(); <-ended }()
	}
	racing.Until(t, "the four jobs have run", func() bool {
		return shop.Count("leases WHERE succeeded_at IS NOT NULL AND expires_at <= clock_timestamp()") == 4
	})

	for _, job := range shop.Instances[0].Shop.Jobs() {
		require.NoError(t, job.RunIfDue(t.Context(), shop.DB))
	}
	assert.Equal(t, 1, shop.Count("reconciliations"))
}

func TestAJobPausedPastItsLeaseCannotWrite(t *testing.T) {
	t.Parallel()
	shop := payShop(t)
	placed := shop.NewOrder()
	placed.PayHosted()
	shop.Exec(`UPDATE orders SET expires_at = now()`)
	paused := payGateAfter(shop, sandbox.ExpireSession)
	deposed := racing.Go(func() error {
		_, err := shop.Instances[0].Shop.RunJob(t.Context(), "expire-orders")
		return err
	})
	<-paused.Reached

	racing.Until(t, "a successor has the lease", func() bool {
		shop.Exec(`UPDATE leases SET expires_at = now()`)
		_, err := lease.Acquire(t.Context(), shop.DB, "expire-orders", 0)
		return err == nil
	})
	paused.Open()

	require.Error(t, <-deposed)
	assert.Equal(t, payment.Pending, payLatest(placed).Status)
	assert.Equal(t, 999, shop.Available("mug"))

	shop.Exec(`UPDATE leases SET expires_at = now()`)
	shop.RunJob("expire-orders")
	assert.Equal(t, 1000, shop.Available("mug"))
}

func TestTheRecoveryJobEndsThoughRowsKeepComingDue(t *testing.T) {
	t.Parallel()
	shop := payShop(t)
	shop.Sandbox.HoldRefunds(true)
	placed, _ := payNewOrder(shop, 1, testkit.PendingRefundCard)
	const refunds = 33 // more than a batch
	for range refunds {
		placed.Refund(testkit.JSON{"amount": 1})
	}
	shop.Exec(`CREATE FUNCTION due_again() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.due_at = now(); RETURN NEW; END'`)
	shop.Exec(`CREATE TRIGGER due_again BEFORE UPDATE ON refunds FOR EACH ROW EXECUTE FUNCTION due_again()`)
	shop.Instances[0].Shop.Wait(time.Minute)

	shop.RunJob("recover-payments")

	assert.Equal(t, refunds, shop.Count("refunds WHERE tries BETWEEN 1 AND 2"))
}

func TestPruneRemovesWhatHasExpiredAndNoGuarantee(t *testing.T) {
	t.Parallel()
	shop := payShop(t)
	placed, _ := payNewOrder(shop, 1, testkit.Visa)
	shop.DeliverEvents(placed.ProviderEvents()...)
	gone := shop.NewCustomer()
	shop.Exec(`UPDATE customer_tokens SET expires_at = now() WHERE customer_id = $1`, gone.ID)
	shop.Exec(`UPDATE idempotency_keys SET created_at = now() - interval '49 hours'`)
	shop.Exec(`UPDATE webhook_events SET received_at = now() - interval '32 days'`)
	shop.Exec(`INSERT INTO webhook_events SELECT n, now() - interval '32 days' FROM generate_series(1, 4500) n`) // three batches
	shop.Exec(`INSERT INTO webhook_events VALUES ('recent', now() - interval '30 days')`)
	shop.Exec(`INSERT INTO guards VALUES ('over', $1, now()), ('live', $1, now() + interval '1 hour')`, gone.ID)
	placed.Owner.CartWith("mug", 1)
	shop.Exec(`UPDATE carts SET updated_at = now() - interval '91 days'`)

	shop.RunJob("prune")

	for _, table := range []string{"idempotency_keys", "webhook_events", "guards", "customer_tokens", "customers", "carts"} {
		assert.Equal(t, 1, shop.Count(table), table)
	}
	assert.Equal(t, "payment-record", placed.TryPay(testkit.ByCard(testkit.Visa)).Guard())
	shop.DeliverEvents(placed.ProviderEvents()...)
	payAssertOnce(t, placed)
}
