package scenario

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/app"
	"github.com/oncecart/oncecart/internal/dev/racing"
	"github.com/oncecart/oncecart/internal/dev/sandbox"
	"github.com/oncecart/oncecart/internal/dev/testkit"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/shop/finding"
	"github.com/oncecart/oncecart/internal/shop/order"
	"github.com/oncecart/oncecart/internal/shop/payment"
)

func TestWorkersResolveEveryProviderFaultWithoutAWebhook(t *testing.T) {
	t.Parallel()
	shop := payLiveShop(t, testkit.NoWebhooks(), testkit.Instances(2))
	faults := []sandbox.Fault{
		{Kind: sandbox.Down}, {Kind: sandbox.RateLimited}, {Kind: sandbox.LoseReply}, {Kind: sandbox.Garbled},
		{Kind: sandbox.KeyInUse}, {Kind: sandbox.KeyInUse, DelayMS: 800}, {Kind: sandbox.Stored500, Done: true},
	}

	racing.All(len(faults), func(i int) bool {
		placed, mishap := shop.NewOrder(), faults[i]
		for _, operation := range []sandbox.Operation{sandbox.CreateIntent, sandbox.ConfirmIntent, sandbox.CreateRefund} {
			mishap.Operation, mishap.Times = operation, 1
			placed.ProviderFault(mishap)
		}
		assert.Equal(t, payment.Succeeded, placed.Pay(testkit.Visa).Status, mishap)
		payAssertOnce(t, placed, mishap)
		assert.Len(t, slices.Compact(placed.ProviderKeys(sandbox.ConfirmIntent)), 1, "every retry has the same key: %v", mishap)

		assert.Equal(t, payment.Succeeded, placed.Refund(testkit.JSON{"amount": 1000}).Status, mishap)
		return assert.EqualValues(t, 1500, placed.Kept(), mishap)
	})

	for kind, rules := range testkit.Tally(faults, func(f sandbox.Fault) sandbox.FaultKind { return f.Kind }) {
		assert.Equal(t, 3*rules, shop.Sandbox.Fired()[kind], kind)
	}
}

func TestALostReplyIsPendingAndStartsNoSecondAttempt(t *testing.T) {
	t.Parallel()
	shop := payShop(t)
	placed := shop.NewOrder()
	payUnheard(shop, placed)

	shop.WithoutWaiting(func() {
		again := testkit.Decode[payment.Payment](placed.TryPay(testkit.ByCard(testkit.Visa)), http.StatusCreated)
		assert.Equal(t, payment.Pending, again.Status)
		assert.Equal(t, 1, again.Attempt)
	})
	placed.TryPay(testkit.JSON{"method": "wallet"}).Refused(http.StatusConflict, fault.PaymentInProgress)
	shop.DeliverEvents(placed.ProviderEvents()...)

	payAssertOnce(t, placed)
	assert.Len(t, shop.Sandbox.Intents(placed.ID.String()), 1)
}

func TestATimeoutIsNotAFailure(t *testing.T) {
	t.Parallel()
	shop := payShop(t)
	hasty := shop.StartInstance(app.Environment{"PROVIDER_TIMEOUT": "1s"})
	hasty.Shop.PaymentWait = 0
	placed := shop.NewOrder()
	slow := payGateBefore(shop, sandbox.ConfirmIntent)

	placed.Owner.On(hasty).Post(placed.Path()+"/payments", testkit.ByCard(testkit.Visa)).Require(http.StatusCreated)
	hasty.Shop.Wait(time.Minute)
	assert.True(t, payLatest(placed).Open())
	slow.Open()

	racing.Until(t, "the order is paid", func() bool {
		shop.RunJob("recover-payments")
		return placed.Now().Status == order.Paid
	})
	payAssertOnce(t, placed)
}

func TestOnlyTheIntentThatWasStoredIsConfirmed(t *testing.T) {
	t.Parallel()
	shop := payShop(t)
	placed := shop.NewOrder()
	created := payGateAfter(shop, sandbox.CreateIntent)

	shop.WithoutWaiting(func() {
		placed.Pay(testkit.Visa)
		<-created.Reached
		require.NoError(t, shop.Sandbox.ForgetKeys())
		waiting := payGateAfter(shop, sandbox.ConfirmIntent)
		recovered := racing.Go(func() bool { shop.RunJob("recover-payments"); return true })
		<-waiting.Reached // recovery has charged through an intent of its own
		require.NoError(t, shop.Sandbox.ForgetKeys())
		created.Open()
		shop.Instances[0].Shop.Wait(time.Minute)
		waiting.Open()
		<-recovered
	})

	assert.Len(t, shop.Sandbox.Intents(placed.ID.String()), 2)
	payAssertOnce(t, placed)
}

func TestAStored500IsNeverADeadEnd(t *testing.T) {
	t.Parallel()
	shop := payShop(t)
	meet := func(operation sandbox.Operation, body testkit.JSON) testkit.Order {
		placed := shop.NewOrder()
		placed.ProviderFault(sandbox.Fault{Kind: sandbox.Stored500, Operation: operation, Times: 1})
		shop.WithoutWaiting(func() { placed.TryPay(body).Require(http.StatusCreated) })
		shop.RunJob("recover-payments") // meets the 500 again
		shop.RunJob("recover-payments")
		return placed
	}

	onCreate := meet(sandbox.CreateIntent, testkit.ByCard(testkit.Visa))
	payAssertOnce(t, onCreate)
	assert.Len(t, slices.Compact(onCreate.ProviderKeys(sandbox.CreateIntent)), 2, "a new key, since no money could move yet")

	assert.NotEmpty(t, payLatest(meet(sandbox.CreateSession, testkit.JSON{"method": "hosted"})).RedirectURL)

	onConfirm := meet(sandbox.ConfirmIntent, testkit.ByCard(testkit.Visa))
	assert.EqualValues(t, "provider_error", payLatest(onConfirm).FailureCode)
	assert.Equal(t, "canceled", shop.Sandbox.Intents(onConfirm.ID.String())[0].Status)
	onConfirm.Pay(testkit.Visa)
	payAssertOnce(t, onConfirm)
}

func TestAWrongAPIKeyIsAFaultInTheSettings(t *testing.T) {
	t.Parallel()
	shop := payShop(t)
	wrong := shop.StartInstance(app.Environment{"STRIPE_SECRET_KEY": "sk_test_wrong"})
	unpaid, waiting := shop.NewOrder(), shop.NewOrder()
	waiting.PayHosted()
	paid, _ := payNewOrder(shop, 1, testkit.Visa)

	for _, reply := range []testkit.Reply{
		unpaid.Owner.On(wrong).Post(unpaid.Path()+"/payments", testkit.ByCard(testkit.Visa)),
		waiting.Owner.On(wrong).Post(waiting.Path()+"/cancel", nil),
		shop.Admin.On(wrong).Post(paid.AdminPath()+"/refunds", testkit.JSON{"amount": 500}),
		shop.Admin.On(wrong).Post("/v1/admin/jobs/reconcile/run", nil),
	} {
		assert.Contains(t, reply.Refused(http.StatusServiceUnavailable, fault.ProviderMisconfigured).Detail, "STRIPE_SECRET_KEY")
		assert.NotContains(t, string(reply.Body), "sk_test")
	}
	assert.True(t, payLatest(unpaid).Open(), "it is no decline")

	shop.RunJob("recover-payments") // on the instance with the right key
	payAssertOnce(t, unpaid)
	assert.EqualValues(t, 2000, paid.Kept())
}

func TestAnOutcomeThatStaysUnknownIsFlaggedAndNeverGuessed(t *testing.T) {
	t.Parallel()
	shop := payShop(t)
	placed := shop.NewOrder()
	payUnheard(shop, placed)
	placed.ProviderFault(sandbox.Fault{Kind: sandbox.Down})

	shop.RunJob("recover-payments")
	assert.Empty(t, placed.OpenFindings(), "a short outage is nobody's business")
	shop.Exec(`UPDATE payments SET created_at = now() - interval '3 days', tries = 1000`)
	shop.Exec(`UPDATE orders SET expires_at = now()`)
	shop.RunJob("expire-orders")
	shop.RunJob("recover-payments")

	assert.Equal(t, []finding.Kind{finding.UnknownOutcome}, placed.OpenFindings())
	assert.Equal(t, order.PendingPayment, placed.Now().Status)
	assert.Equal(t, 999, shop.Available("mug"))
	assert.Equal(t, 1, shop.Count("payments WHERE due_at <= now() + interval '10 seconds'"), "it is asked for as often as ever")

	shop.Sandbox.ClearFaults()
	shop.RunJob("recover-payments")
	payAssertOnce(t, placed)
	assert.Empty(t, placed.OpenFindings())
}

func TestWorkersClaimDifferentRowsWithoutWaiting(t *testing.T) {
	t.Parallel()
	shop := payShop(t)
	shop.NewOrder().PayHosted()
	shop.NewOrder().PayHosted()
	shop.Instances[0].Shop.Wait(time.Minute)
	shop.Exec(`UPDATE payments SET due_at = now()`)
	claim := func(limit int, meanwhile func()) []payment.Payment {
		claimed, err := database.Returning(t.Context(), shop.DB, func(tx database.Tx) ([]payment.Payment, error) {
			defer meanwhile()
			return payment.Payments.Claim(tx, limit)
		})
		require.NoError(t, err)
		return claimed
	}

	var second []payment.Payment
	first := claim(1, func() { second = claim(2, func() {}) })

	require.Len(t, second, 1)
	assert.NotEqual(t, first[0].ID, second[0].ID)
	assert.Empty(t, claim(2, func() {}))
}
