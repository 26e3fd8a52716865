package scenario

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/dev/racing"
	"github.com/oncecart/oncecart/internal/dev/sandbox"
	"github.com/oncecart/oncecart/internal/dev/testkit"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/shop/finding"
	"github.com/oncecart/oncecart/internal/shop/order"
	"github.com/oncecart/oncecart/internal/shop/payment"
)

// webhookEdited is an event under a new id, with some fields of its object changed.
func webhookEdited(t *testing.T, event sandbox.Event, changes testkit.JSON) sandbox.Event {
	t.Helper()
	var payload struct{ Data struct{ Object testkit.JSON } }
	require.NoError(t, json.Unmarshal(event.Payload(), &payload))
	maps.Copy(payload.Data.Object, changes)
	event.ID, event.Object = "evt_"+uuid.NewString(), payload.Data.Object
	return event
}

func TestAWebhookNeedsAFreshSignatureWithOneOfTheSecrets(t *testing.T) {
	t.Parallel()
	shop := payShop(t, testkit.Setting("STRIPE_WEBHOOK_SECRET", "whsec_new, whsec_old"))
	placed := shop.NewOrder()
	payUnheard(shop, placed)
	body, now := placed.ProviderEvents()[0].Payload(), time.Now()
	sign := testkit.WebhookSignature

	for name, signature := range map[string]string{
		"missing":         "",
		"unreadable":      "t=soon,v1=yes",
		"another secret":  sign(body, "whsec_retired", now),
		"an empty secret": sign(body, "", now),
		"stale":           sign(body, "whsec_new", now.Add(-6*time.Minute)),
		"another body":    sign(append([]byte(" "), body...), "whsec_new", now),
	} {
		assert.Equal(t, "invalid_signature", shop.TryWebhook(body, signature).Outcome(), name)
	}
	oversized := append(bytes.Repeat([]byte(" "), 1<<20), body...)
	shop.TryWebhook(oversized, sign(oversized, "whsec_new", now)).Refused(http.StatusRequestEntityTooLarge, fault.BodyTooLarge)
	for _, nonsense := range []string{`{`, `{}`, `{"id":"evt_1","type":"payment_intent.succeeded","data":{"object":{}}}`} {
		shop.TryWebhook([]byte(nonsense), sign([]byte(nonsense), "whsec_new", now)).Refused(http.StatusBadRequest, fault.MalformedRequest)
	}
	assert.Equal(t, order.PendingPayment, placed.Now().Status)
	assert.Zero(t, shop.Count("webhook_events"))

	_, retired, _ := strings.Cut(sign(body, "whsec_retired", now), ",")
	for _, signature := range []string{sign(body, "whsec_old", now), sign(body, "whsec_new", now), sign(body, "whsec_new", now) + "," + retired} {
		shop.TryWebhook(body, signature).Require(http.StatusOK)
	}
	payAssertOnce(t, placed)
}

func TestAWebhookIsAcknowledgedOnlyWithItsEffect(t *testing.T) {
	t.Parallel()
	shop := payShop(t, testkit.Instances(2))
	placed := shop.NewOrder()
	payUnheard(shop, placed)
	event := placed.ProviderEvents()[0]

	shop.Exec(`CREATE FUNCTION disk_full() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END'`)
	shop.Exec(`CREATE CONSTRAINT TRIGGER at_commit AFTER UPDATE ON orders INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION disk_full()`)
	shop.TryEvent(event).Refused(http.StatusServiceUnavailable, fault.Unavailable)
	assert.Zero(t, shop.Count("webhook_events"), "its id must not outlive its effect")
	shop.Exec(`DROP TRIGGER at_commit ON orders`)

	replies := racing.All(10, func(int) testkit.Reply { return shop.TryEvent(event) })

	assert.Equal(t, map[string]int{"OK": 10}, testkit.Tally(replies, testkit.Reply.Outcome))
	assert.Equal(t, 1, shop.Count("order_history WHERE kind = 'webhook'"))
	payAssertOnce(t, placed)
}

func TestAChargeOfAnotherAmountOrCurrencyPaysNothing(t *testing.T) {
	t.Parallel()
	shop := payShop(t)
	for _, change := range []testkit.JSON{{"amount_received": 2499}, {"amount_received": 2501}, {"currency": "eur"}} {
		placed := shop.NewOrder()
		payUnheard(shop, placed)

		shop.DeliverEvents(webhookEdited(t, placed.ProviderEvents()[0], change))

		assert.Equal(t, order.PendingPayment, placed.Now().Status, change)
		assert.Equal(t, []finding.Kind{finding.AmountMismatch}, placed.OpenFindings(), change)
	}
}

func TestAChargeOfAnotherAmountGoesBackWhenItsOrderExpires(t *testing.T) {
	t.Parallel()
	shop := payShop(t)
	placed := shop.NewOrder()
	payUnheard(shop, placed)
	require.NoError(t, shop.Sandbox.AlterCharge(string(payLatest(placed).ProviderID), 2400))
	shop.RunJob("recover-payments")
	require.Equal(t, order.PendingPayment, placed.Now().Status)
	require.EqualValues(t, 2400, placed.Kept())

	shop.Exec(`UPDATE orders SET expires_at = now()`)
	shop.RunJob("expire-orders")
	shop.RunJob("reconcile")

	assert.Equal(t, order.Cancelled, placed.Now().Status)
	assert.Equal(t, 1000, shop.Available("mug"))
	assert.Zero(t, placed.Kept())
	assert.Equal(t, []finding.Kind{finding.AmountMismatch}, placed.OpenFindings())
}

func TestAnotherShopsEventsAreAcknowledgedAndLeftAlone(t *testing.T) {
	t.Parallel()
	shop := payShop(t)
	for _, metadata := range []map[string]string{nil, {"order_id": "1001"}, {"order_id": uuid.NewString(), "payment_id": uuid.NewString()}} {
		charge, err := shop.Sandbox.OutsideCharge(2500, "usd", metadata)
		require.NoError(t, err)
		_, err = shop.Sandbox.DashboardRefund(charge.ID, 100)
		require.NoError(t, err)
		_, err = shop.Sandbox.OpenDispute(charge.ID)
		require.NoError(t, err)
	}

	shop.DeliverEvents(append(shop.Sandbox.Events(""), sandbox.Event{ID: "evt_1", Type: "invoice.paid", Object: testkit.JSON{}})...)
	shop.RunJob("reconcile")

	assert.Zero(t, shop.Count("findings")+shop.Count("refunds")+shop.Count("webhook_events"))
	for _, call := range shop.Sandbox.Calls() {
		assert.Equal(t, http.MethodGet, call.Method)
	}
}

func TestASurplusChargeIsRefundedOnceAndIsNotTheOrdersRefund(t *testing.T) {
	t.Parallel()
	shop := payShop(t, testkit.Instances(2))
	paid, _ := payNewOrder(shop, 1, testkit.Visa)
	cancelled := shop.NewOrder()
	cancelled.Owner.Post(cancelled.Path()+"/cancel", nil).Require(http.StatusOK)

	for kept, placed := range map[int64]testkit.Order{2500: paid, 0: cancelled} {
		_, err := shop.Sandbox.OutsideCharge(2500, "usd", map[string]string{"order_id": placed.ID.String()})
		require.NoError(t, err)
		events := placed.ProviderEvents()
		racing.All(6, func(int) testkit.Reply {
			return shop.TryEvent(webhookEdited(t, events[len(events)-1], nil)).Require(http.StatusOK)
		})
		shop.RunJob("recover-payments")
		shop.DeliverEvents(placed.ProviderEvents()...)
		shop.RunJob("reconcile")

		assert.Equal(t, kept, placed.Kept())
		assert.Len(t, placed.ProviderKeys(sandbox.CreateRefund), 1)
		assert.Zero(t, placed.Now().Refunded)
		assert.Equal(t, kept, placed.Now().Refundable)
		assert.Empty(t, placed.OpenFindings())
	}
}

func TestTheWebhookAndTheReplyPayOnceWhicheverComesFirst(t *testing.T) {
	t.Parallel()
	shop := payLiveShop(t, testkit.Instances(2))
	var orders []testkit.Order

	overtaken := shop.NewOrder() // the reply waits for the webhook, and then says "processing"
	overtaken.ProviderFault(sandbox.Fault{Kind: sandbox.Processing})
	assert.Equal(t, payment.Succeeded, overtaken.Pay(testkit.Visa).Status)
	for range 10 {
		orders = append(orders, racing.All(5, func(int) testkit.Order {
			placed, _ := payNewOrder(shop, 1, testkit.Visa)
			return placed
		})...)
	}
	require.NoError(t, shop.Sandbox.DrainWebhooks(t.Context()))

	for _, placed := range append(orders, overtaken) {
		payAssertOnce(t, placed)
	}
	assert.Equal(t, 1, shop.Sandbox.Fired()[sandbox.Processing])
	assert.Equal(t, 51, shop.Count("outbox WHERE type = $1", checkout.OrderPaid))
	assert.Zero(t, shop.Count("refunds")+shop.Count("findings"))
}

func TestAWebhookAndAReplyThatQueueForTheOrderPayOnce(t *testing.T) {
	t.Parallel()
	shop := payShop(t, testkit.Instances(2))
	placed := shop.NewOrder()
	charged := payGateAfter(shop, sandbox.ConfirmIntent)
	reply := racing.Go(func() payment.Payment { return placed.Pay(testkit.Visa) })
	<-charged.Reached

	var webhook <-chan testkit.Reply
	require.NoError(t, shop.DB.InTx(t.Context(), func(tx database.Tx) error {
		_, err := order.Lock(tx, placed.ID)
		webhook = racing.Go(func() testkit.Reply { return shop.TryEvent(placed.ProviderEvents()[0]) })
		racing.UntilBlocked(t, shop.DB, 1) // the webhook first, since it is the reply that holds a stale payment
		charged.Open()
		racing.UntilBlocked(t, shop.DB, 2)
		return err
	}))

	(<-webhook).Require(http.StatusOK)
	assert.Equal(t, payment.Succeeded, (<-reply).Status)
	shop.DeliverEvents(webhookEdited(t, placed.ProviderEvents()[0], nil))
	assert.Equal(t, 1, shop.Count("order_history WHERE text LIKE '%succeeded' AND kind = 'payment'"))
	payAssertOnce(t, placed)
}
