package scenario

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/checkout/audit"
	"github.com/oncecart/oncecart/internal/dev/racing"
	"github.com/oncecart/oncecart/internal/dev/testkit"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/shop/email"
	"github.com/oncecart/oncecart/internal/shop/order"
	"github.com/oncecart/oncecart/internal/shop/shipment"
)

func shipmentStatuses(o testkit.Order) (statuses []string) {
	for _, parcel := range o.Now().Shipments {
		statuses = append(statuses, parcel.Status)
	}
	return statuses
}

func TestShippingTwiceAtOnceOnTwoInstancesIsOneShipment(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.Instances(2))
	placed := shop.NewOrder()
	placed.Pay(testkit.Visa)
	shop.AwaitEvents()
	// Both requests are under way before either can have the order.
	gate := racing.NewGate(t)
	locker := racing.Go(func() error {
		return shop.DB.InTx(t.Context(), func(tx database.Tx) error {
			_, err := order.Lock(tx, placed.ID)
			gate.Wait()
			return err
		})
	})
	<-gate.Reached
	ship := func(on int) <-chan testkit.Reply {
		return racing.Go(func() testkit.Reply { return shop.Admin.On(shop.Instances[on]).Post(placed.AdminPath()+"/ship", nil) })
	}

	first, second := ship(0), ship(1)
	racing.UntilBlocked(t, shop.DB, 2)
	gate.Open()

	require.NoError(t, <-locker)
	replies := []testkit.Reply{<-first, <-second}
	assert.Equal(t, map[string]int{"OK": 2}, testkit.Tally(replies, testkit.Reply.Outcome))
	assert.Equal(t, map[string]int{"": 1, "state-machine": 1}, testkit.Tally(replies, testkit.Reply.Guard))
	shop.AwaitEvents()
	assert.Equal(t, []string{"SHIPPED"}, shipmentStatuses(placed))
	assert.Equal(t, []email.Kind{email.Receipt, email.Shipped}, placed.MailKinds())
}

func TestShippingBeforeTheConsumerHasRunIsStillOneShipment(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	shop.Instances[0].StopWorkers()
	placed := shop.NewCustomer().CartWith("mug", 2).PlaceOrder()
	placed.Pay(testkit.Visa)
	require.Empty(t, shipmentStatuses(placed))

	shop.Admin.Post(placed.AdminPath()+"/ship", testkit.JSON{"carrier": " Post ", "tracking_number": "RR1"}).Require(http.StatusOK)
	assert.Empty(t, shop.Audit().Violations, "the consumers only lag")
	shop.StartInstance(nil)
	shop.AwaitEvents()

	parcels := placed.Now().Shipments
	require.Len(t, parcels, 1)
	assert.Equal(t, "SHIPPED", parcels[0].Status)
	assert.Equal(t, shipment.Tracking{Carrier: "Post", TrackingNumber: "RR1"}, parcels[0].Tracking)
	assert.Equal(t, []shipment.Item{{SKU: "mug", Quantity: 2}}, parcels[0].Items)
	assert.Equal(t, 1, shop.Count("reservations WHERE status = 'OCCUPIED'"))
	assert.Equal(t, 8, shop.Available("mug"))
}

func TestShipAndCompleteMoveOnlyForwardAndOnce(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	placed := shop.NewOrder()
	move := func(name string, body any) testkit.Reply { return shop.Admin.Post(placed.AdminPath()+"/"+name, body) }

	move("ship", nil).Refused(http.StatusConflict, fault.InvalidTransition)
	placed.Pay(testkit.Visa)
	move("complete", nil).Refused(http.StatusConflict, fault.InvalidTransition)
	for _, carrier := range []string{"a\r\nb", strings.Repeat("x", 101)} {
		problem := move("ship", testkit.JSON{"carrier": carrier}).Refused(http.StatusUnprocessableEntity, fault.ValidationFailed)
		assert.Equal(t, "carrier", problem.Errors[0].Field)
	}
	assert.Empty(t, move("ship", testkit.JSON{"tracking_number": "first"}).Require(http.StatusOK).Guard())
	move("cancel", nil).Refused(http.StatusConflict, fault.InvalidTransition)
	assert.Empty(t, move("complete", nil).Require(http.StatusOK).Guard())
	assert.Equal(t, "state-machine", move("complete", nil).Require(http.StatusOK).Guard())
	assert.Equal(t, "state-machine", move("ship", testkit.JSON{"tracking_number": "second"}).Require(http.StatusOK).Guard())

	final := placed.Now()
	assert.Equal(t, order.Completed, final.Status)
	assert.EqualValues(t, "first", final.Shipments[0].TrackingNumber)
	assert.Equal(t, []string{checkout.OrderPlaced, checkout.OrderPaid, checkout.OrderShipped, checkout.OrderCompleted}, placed.EventTypes())
}

func TestShipAndCancelRacingTheConsumersLeaveOneOutcomeEach(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.Instances(2))

	orders := racing.All(8, func(int) testkit.Order {
		placed := shop.NewOrder()
		placed.Pay(testkit.Visa)
		replies := racing.All(2, func(i int) testkit.Reply {
			return shop.Admin.Post(placed.AdminPath()+[]string{"/ship", "/cancel"}[i], nil)
		})
		assert.Equal(t, map[string]int{"OK": 1, "invalid_transition": 1}, testkit.Tally(replies, testkit.Reply.Outcome))
		return placed
	})
	shop.AwaitEvents()

	for _, placed := range orders {
		want := map[order.Status]string{order.Shipped: "SHIPPED", order.Cancelled: "WITHDRAWN"}[placed.Now().Status]
		assert.Equal(t, []string{want}, shipmentStatuses(placed))
	}
}

func TestTheAuditFindsWrongShipmentsAndMail(t *testing.T) {
	t.Parallel()
	const shipments, mail = "shipments_match_orders", "mail_matches_orders"
	const copyMail = `INSERT INTO emails (id, order_id, kind, refund_id, resend, recipient)
		SELECT gen_random_uuid(), order_id, kind, refund_id, false, recipient FROM emails WHERE order_id = $1 AND kind = `
	damages := []struct{ moves, damage, rule string }{
		{"pay", `DELETE FROM shipments WHERE order_id = $1`, shipments},
		{"pay", `UPDATE shipments SET status = 'SHIPPED' WHERE order_id = $1`, shipments},
		{"pay ship", `UPDATE shipments SET status = 'OPEN' WHERE order_id = $1`, shipments},
		{"pay cancel", `UPDATE shipments SET status = 'OPEN' WHERE order_id = $1`, shipments},
		{"", `INSERT INTO shipments (id, order_id, status) VALUES ($1, $1, 'OPEN')`, shipments},
		{"pay", `DELETE FROM emails WHERE order_id = $1`, mail},
		{"pay ship", `DELETE FROM emails WHERE order_id = $1 AND kind = 'shipped'`, mail},
		{"pay", copyMail + `'receipt'`, mail},
		{"pay cancel", copyMail + `'refund'`, mail},
		{"", `INSERT INTO emails (id, order_id, kind, resend, recipient) VALUES ($1, $1, 'receipt', false, '')`, mail},
	}
	shop := testkit.NewShop(t, testkit.Damaged())
	orders := racing.All(len(damages), func(i int) testkit.Order {
		placed := shop.NewOrder()
		for move := range strings.FieldsSeq(damages[i].moves) {
			if move == "pay" {
				placed.Pay(testkit.Visa)
			} else {
				shop.Admin.Post(placed.AdminPath()+"/"+move, nil).Require(http.StatusOK)
			}
		}
		return placed
	})
	shop.AwaitEvents()
	require.Empty(t, shop.Audit().Violations)

	want := map[string]int{}
	for i, d := range damages {
		shop.Exec(d.damage, orders[i].ID)
		want[d.rule]++
		require.Equal(t, want, testkit.Tally(shop.Audit().Violations, func(v audit.Violation) string { return v.Rule }), d.damage)
	}
}
