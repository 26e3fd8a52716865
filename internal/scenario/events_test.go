package scenario

import (
	"bytes"
	"encoding/json"
	"net"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/dev/racing"
	"github.com/oncecart/oncecart/internal/dev/testkit"
	"github.com/oncecart/oncecart/internal/once/outbox"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/shop/email"
	"github.com/oncecart/oncecart/internal/shop/order"
)

// throughKafka starts a broker for a shop to use.
func throughKafka(t *testing.T, options ...kfake.Opt) testkit.Option {
	t.Helper()
	cluster, err := kfake.NewCluster(append(options, kfake.NumBrokers(1), kfake.AllowAutoTopicCreation(), kfake.DefaultNumPartitions(4))...)
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	return testkit.Setting("KAFKA_BROKERS", strings.Join(cluster.ListenAddrs(), ","))
}

// onBothPaths tells a story twice: with events delivered directly, and through Kafka.
func onBothPaths(t *testing.T, story func(t *testing.T, path testkit.Option)) {
	t.Helper()
	t.Run("directly", func(t *testing.T) {
		t.Parallel()
		story(t, testkit.Setting("KAFKA_BROKERS", ""))
	})
	t.Run("through Kafka", func(t *testing.T) {
		t.Parallel()
		story(t, throughKafka(t))
	})
}

func TestAWebhookThatComesThreeTimesIsOnePaidEventAndOneReceipt(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	placed := shop.NewCustomer().CartWith("mug", 2).PlaceOrder()
	placed.Pay(testkit.Visa)

	for range 2 {
		for _, event := range shop.Sandbox.Events(placed.ID.String()) {
			require.NoError(t, shop.Sandbox.Redeliver(event.ID))
		}
	}
	require.NoError(t, shop.Sandbox.DrainWebhooks(t.Context()))
	shop.AwaitEvents()

	assert.Equal(t, 8, shop.Available("mug"))
	assert.Equal(t, []string{checkout.OrderPlaced, checkout.OrderPaid}, placed.EventTypes())
	assert.Equal(t, []email.Kind{email.Receipt}, placed.MailKinds())
}

func TestARefusedOrderEmitsNothing(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	late := shop.NewCustomer().CartWith("mug", 10)
	shop.NewOrder()

	late.TryOrder().Refused(http.StatusConflict, fault.OutOfStock) // found only after its event was written

	assert.Equal(t, 1, shop.Count("outbox"))
}

func TestEveryEventDeliveredThreeTimesHasOneEffect(t *testing.T) {
	t.Parallel()
	onBothPaths(t, func(t *testing.T, path testkit.Option) {
		shop := testkit.NewShop(t, path)
		shipped, cancelled := shop.NewOrder(), shop.NewOrder()
		// What a relay leaves behind when it is killed after delivering, and before recording that.
		deliverAllAgain := func() {
			racing.Until(t, "the relay has caught up", func() bool { return shop.Count("outbox WHERE sent_at IS NULL") == 0 })
			shop.Exec(`UPDATE outbox SET sent_at = NULL`)
		}

		shipped.Pay(testkit.Visa)
		cancelled.Pay(testkit.Visa)
		shop.AwaitEvents()
		shop.StartInstance(nil) // through Kafka, it joins the groups
		shop.Admin.Post(shipped.AdminPath()+"/ship", nil).Require(http.StatusOK)
		shop.Admin.Post(cancelled.AdminPath()+"/cancel", nil).Require(http.StatusOK)
		deliverAllAgain()
		shop.Instances[0].StopWorkers() // the lease and the partitions move
		deliverAllAgain()
		shipped.Refund(testkit.JSON{"amount": 100}) // consumed only after its order's duplicates
		shop.AwaitEvents()

		assert.Equal(t, []email.Kind{email.Receipt, email.Shipped, email.Refund}, shipped.MailKinds())
		assert.Equal(t, []email.Kind{email.Receipt, email.Refund}, cancelled.MailKinds())
		assert.Equal(t, []string{"SHIPPED"}, shipmentStatuses(shipped))
		assert.Equal(t, []string{"WITHDRAWN"}, shipmentStatuses(cancelled))
	})
}

func TestAParkedMessageHoldsUpOneOrderUntilTheAdminRetriesIt(t *testing.T) {
	t.Parallel()
	onBothPaths(t, func(t *testing.T, path testkit.Option) {
		shop := testkit.NewShop(t, path)
		stuck, other := shop.NewOrder(), shop.NewOrder()
		shop.Exec(`ALTER TABLE shipments ADD CONSTRAINT jammed CHECK (order_id <> '` + stuck.ID.String() + `')`)

		stuck.Pay(testkit.Visa)
		shop.Admin.Post(stuck.AdminPath()+"/cancel", nil).Require(http.StatusOK)
		other.Pay(testkit.Visa)
		shop.AwaitEvents()
		var parked []outbox.Held
		racing.Until(t, "the message is parked", func() bool {
			shop.Exec(`UPDATE held_messages SET tries = 100, due_at = now() WHERE due_at > now()`) // skips the back-off
			parked = testkit.Decode[database.List[outbox.Held]](shop.Admin.Get("/v1/admin/parked-messages"), http.StatusOK).Data
			return len(parked) > 0
		})

		require.Len(t, parked, 1)
		assert.Equal(t, stuck.ID, parked[0].Subject)
		assert.Contains(t, parked[0].Error, "jammed")
		assert.Equal(t, 1, parked[0].Waiting)
		assert.Equal(t, []string{"OPEN"}, shipmentStatuses(other))
		assert.Equal(t, []email.Kind{email.Receipt, email.Refund}, stuck.MailKinds(), "the other consumer goes on")
		assert.Empty(t, shop.Audit().Violations, "a late shipment is no damage")

		shop.Exec(`ALTER TABLE shipments DROP CONSTRAINT jammed`)
		retry := "/v1/admin/parked-messages/" + parked[0].ID.String() + "/retry"
		shop.Admin.Post(retry, nil).Require(http.StatusAccepted)
		racing.Until(t, "nothing is held", func() bool { return shop.Count("held_messages") == 0 })
		assert.Equal(t, []string{"WITHDRAWN"}, shipmentStatuses(stuck), "the cancel came after the payment")
		shop.Admin.Post(retry, nil).Refused(http.StatusNotFound, fault.NotFound)
	})
}

func TestAnUnreadableEventIsParkedAndAnUnknownOneSkipped(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	placed := shop.NewOrder()
	require.NoError(t, shop.DB.InTx(t.Context(), func(tx database.Tx) error {
		require.NoError(t, outbox.Add(tx, placed.ID, "oncecart.order.gift_wrapped", "anything"))
		return outbox.Add(tx, placed.ID, checkout.RefundSucceeded, testkit.JSON{})
	}))
	placed.Pay(testkit.Visa)
	racing.Until(t, "the message is parked", func() bool { return shop.Count("held_messages WHERE due_at IS NULL") == 1 })
	parked := testkit.Decode[database.List[outbox.Held]](shop.Admin.Get("/v1/admin/parked-messages"), http.StatusOK).Data[0]
	assert.Contains(t, parked.Error, "unreadable")
	assert.Contains(t, parked.Body, checkout.RefundSucceeded)

	for range 2 {
		shop.Admin.Do(http.MethodDelete, "/v1/admin/parked-messages/"+parked.ID.String(), nil).Require(http.StatusNoContent)
	}

	racing.Until(t, "the receipt has followed", func() bool { return len(placed.MailKinds()) == 1 })
}

// outage hangs up on every caller until it is over.
type outage struct {
	net.Listener
	over    atomic.Bool
	refused atomic.Int64
}

func (o *outage) Accept() (net.Conn, error) {
	for {
		conn, err := o.Listener.Accept()
		if err != nil || o.over.Load() {
			return conn, err
		}
		o.refused.Add(1)
		conn.Close()
	}
}

func TestWithTheBrokerDownCheckoutGoesOnAndEventsWait(t *testing.T) {
	t.Parallel()
	broker := &outage{}
	shop := testkit.NewShop(t, throughKafka(t, kfake.ListenFn(func(network, address string) (_ net.Listener, err error) {
		broker.Listener, err = net.Listen(network, address)
		return broker, err
	})))

	placed := shop.NewOrder()
	placed.Pay(testkit.Visa)
	racing.Until(t, "the producer and both consumers have tried", func() bool { return broker.refused.Load() >= 6 })
	assert.Equal(t, order.Paid, placed.Now().Status)
	assert.Equal(t, 2, shop.Count("outbox WHERE sent_at IS NULL"))
	assert.Empty(t, shop.Audit().Violations)

	broker.over.Store(true)
	shop.AwaitEvents()
	assert.Equal(t, []email.Kind{email.Receipt}, placed.MailKinds())
	assert.Equal(t, []string{"OPEN"}, shipmentStatuses(placed))
}

func TestPruningOldEventsLeavesShipmentsMailAndTheAuditAlone(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	placed := shop.NewOrder()
	placed.Pay(testkit.Visa)
	shop.AwaitEvents()
	shop.Exec(`UPDATE outbox SET sent_at = sent_at - $1::interval`, outbox.Retention)

	shop.RunJob("prune")

	assert.Zero(t, shop.Count("outbox")+shop.Count("consumed_messages"))
	assert.Equal(t, []email.Kind{email.Receipt}, placed.MailKinds())
}

func TestEveryEventFitsItsSchema(t *testing.T) {
	t.Parallel()
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema := compiler.MustCompile("../../api/events.schema.json")
	check := func(body []byte) error {
		document, err := jsonschema.UnmarshalJSON(bytes.NewReader(body))
		require.NoError(t, err)
		return schema.Validate(document)
	}
	shop := testkit.NewShop(t)
	kept, abandoned := shop.NewOrder(), shop.NewOrder()
	kept.Pay(testkit.DeclinedCard)
	kept.Pay(testkit.FailingRefundCard)
	shop.Admin.Post(kept.AdminPath()+"/ship", testkit.JSON{"carrier": "Post"}).Require(http.StatusOK)
	shop.Admin.Post(kept.AdminPath()+"/complete", nil).Require(http.StatusOK)
	kept.Refund(testkit.JSON{"items": []testkit.JSON{testkit.Item("mug", 1)}})
	require.NoError(t, shop.Sandbox.ResolveRefunds())
	racing.Until(t, "the refund has failed", func() bool { return len(kept.Events()) == 7 })
	abandoned.Owner.Post(abandoned.Path()+"/cancel", nil).Require(http.StatusOK)

	assert.Equal(t, []string{
		checkout.OrderPlaced, checkout.PaymentFailed, checkout.OrderPaid, checkout.OrderShipped, checkout.OrderCompleted,
		checkout.RefundSucceeded, checkout.RefundFailed,
	}, kept.EventTypes())
	assert.Equal(t, []string{checkout.OrderPlaced, checkout.OrderCancelled}, abandoned.EventTypes())
	for _, event := range append(kept.Events(), abandoned.Events()...) {
		body, err := json.Marshal(event)
		require.NoError(t, err)
		assert.NoError(t, check(body), event.Type)
		assert.NotContains(t, string(body), kept.Email)
	}

	manual, err := os.ReadFile("../../docs/events.md")
	require.NoError(t, err)
	_, example, _ := bytes.Cut(manual, []byte("```json"))
	example, _, _ = bytes.Cut(example, []byte("```"))
	assert.NoError(t, check(example), "the manual's example")
	assert.Error(t, check(bytes.ReplaceAll(example, []byte("order.paid"), []byte("refund.failed"))), "which names no refund")
}
