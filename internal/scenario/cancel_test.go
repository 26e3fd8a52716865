package scenario

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/racing"
	"github.com/oncecart/oncecart/internal/dev/sandbox"
	"github.com/oncecart/oncecart/internal/dev/testkit"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/shop/order"
	"github.com/oncecart/oncecart/internal/shop/payment"
)

func TestCancelReleasesStockOnce(t *testing.T) {
	t.Parallel()
	shop := payShop(t, testkit.Instances(2))
	unpaid := shop.NewOrder()
	challenge := unpaid.Pay(testkit.ThreeDSecureCard)
	paid, _ := payNewOrder(shop, 3, testkit.Visa)
	paid.Refund(testkit.JSON{"items": []testkit.JSON{testkit.Item("mug", 1)}, "restock": true})
	shop.NewCustomer().Post(unpaid.Path()+"/cancel", nil).Refused(http.StatusNotFound, fault.NotFound)
	paid.Owner.Post(paid.Path()+"/cancel", nil).Refused(http.StatusConflict, fault.InvalidTransition)

	replies := racing.All(12, func(i int) testkit.Reply {
		if i%2 == 0 {
			return unpaid.Owner.Post(unpaid.Path()+"/cancel", nil)
		}
		return shop.Admin.Post(paid.AdminPath()+"/cancel", nil)
	})

	assert.Equal(t, map[string]int{"OK": 12}, testkit.Tally(replies, testkit.Reply.Outcome))
	assert.Equal(t, map[string]int{"": 2, "state-machine": 10}, testkit.Tally(replies, testkit.Reply.Guard))
	assert.Equal(t, 1000, shop.Available("mug"))
	assert.Zero(t, paid.Kept())
	assert.Len(t, shop.Sandbox.Refunds(paid.ID.String()), 2)
	assert.Error(t, shop.Sandbox.Authenticate(string(challenge.RedirectURL), true), "it is too late to pay")
	unpaid.TryPay(testkit.ByCard(testkit.Visa)).Refused(http.StatusConflict, fault.InvalidTransition)
}

func TestCancellingAPaymentMakesRoomForAnother(t *testing.T) {
	t.Parallel()
	shop := payShop(t)
	placed := shop.NewOrder()
	page := placed.PayHosted()
	cancel := "/v1/payments/" + page.ID.String() + "/cancel"
	placed.TryPay(testkit.ByCard(testkit.Visa)).Refused(http.StatusConflict, fault.PaymentInProgress)
	shop.NewCustomer().Post(cancel, nil).Refused(http.StatusNotFound, fault.NotFound)

	placed.ProviderFault(sandbox.Fault{Kind: sandbox.Down})
	placed.Owner.Post(cancel, nil).Refused(http.StatusConflict, fault.PaymentInProgress)
	placed.Owner.Post(placed.Path()+"/cancel", nil).Refused(http.StatusConflict, fault.PaymentInProgress)
	assert.Equal(t, 999, shop.Available("mug"), "the page could still be paid")
	shop.Sandbox.ClearFaults()

	for range 2 {
		assert.EqualValues(t, "canceled", testkit.Decode[payment.Payment](placed.Owner.Post(cancel, nil), http.StatusOK).FailureCode)
	}
	assert.Error(t, shop.Sandbox.CompleteSession(string(page.RedirectURL), sandbox.Paid))
	paid := placed.Pay(testkit.Visa)
	placed.Owner.Post("/v1/payments/"+paid.ID.String()+"/cancel", nil).Refused(http.StatusConflict, fault.InvalidTransition)
	shop.DeliverEvents(placed.ProviderEvents()...)
	payAssertOnce(t, placed)
}

func TestExpiryTakesOnlyOverdueOrdersThatWereNotPaid(t *testing.T) {
	t.Parallel()
	shop := payShop(t)
	untouched, abandoned, unheard := shop.NewOrder(), shop.NewOrder(), shop.NewOrder()
	page := abandoned.PayHosted()
	payUnheard(shop, unheard)
	shop.Exec(`UPDATE orders SET expires_at = now()`)
	fresh := shop.NewOrder()

	shop.RunJob("expire-orders")
	shop.RunJob("expire-orders")

	assert.Equal(t, order.Cancelled, untouched.Now().Status)
	assert.Equal(t, order.Cancelled, abandoned.Now().Status)
	assert.Error(t, shop.Sandbox.CompleteSession(string(page.RedirectURL), sandbox.Paid))
	assert.Equal(t, order.PendingPayment, fresh.Now().Status)
	payAssertOnce(t, unheard)
	assert.Equal(t, 998, shop.Available("mug"))
}

// cancelWays are the three ways in which an unpaid order ends.
var cancelWays = map[string]func(*testkit.Shop, testkit.Order){
	"shopper": func(_ *testkit.Shop, placed testkit.Order) { placed.Owner.Post(placed.Path()+"/cancel", nil) },
	"admin":   func(shop *testkit.Shop, placed testkit.Order) { shop.Admin.Post(placed.AdminPath()+"/cancel", nil) },
	"expiry": func(shop *testkit.Shop, placed testkit.Order) {
		shop.Exec(`UPDATE orders SET expires_at = now() WHERE id = $1`, placed.ID)
		shop.RunJob("expire-orders")
	},
}

func TestCancelAtEachStepOfAPayment(t *testing.T) {
	t.Parallel()
	shop := payShop(t)
	for way, cancel := range cancelWays {
		check := func(placed testkit.Order, charges int, step string) {
			assert.Equal(t, charges, placed.Charges(), "%s, %s", way, step)
			if charges == 1 && way != "admin" { // only the admin may cancel what is paid
				payAssertOnce(t, placed, "%s, %s", way, step)
				return
			}
			assert.Equal(t, order.Cancelled, placed.Now().Status, "%s, %s", way, step)
			assert.Zero(t, placed.Kept(), "%s, %s", way, step)
		}
		during := func(gate *racing.Gate) testkit.Order {
			placed := shop.NewOrder()
			paying := racing.Go(func() testkit.Reply { return placed.TryPay(testkit.ByCard(testkit.Visa)) })
			<-gate.Reached
			cancel(shop, placed)
			gate.Open()
			(<-paying).Require(http.StatusCreated)
			shop.Instances[0].Shop.Wait(time.Minute)
			return placed
		}
		check(during(payGateAfter(shop, sandbox.CreateIntent)), 0, "before the intent is stored")
		check(during(payGateBefore(shop, sandbox.ConfirmIntent)), 0, "just before the charge")
		check(during(payGateAfter(shop, sandbox.ConfirmIntent)), 1, "just after the charge")

		placed := shop.NewOrder()
		challenge := placed.Pay(testkit.ThreeDSecureCard)
		shop.Sandbox.SetHooks(sandbox.Hooks{Before: func(call sandbox.Call) {
			if call.Operation == sandbox.CancelIntent {
				assert.NoError(t, shop.Sandbox.Authenticate(string(challenge.RedirectURL), true))
			}
		}})
		cancel(shop, placed)
		check(placed, 1, "as 3-D Secure finishes")
	}
	assert.Equal(t, 996, shop.Available("mug"))
}

func TestCancelRacedAgainstPayKeepsMoneyOnlyForPaidOrders(t *testing.T) {
	t.Parallel()
	shop := payLiveShop(t, testkit.Instances(2))
	var raced []testkit.Order
	for _, cancel := range cancelWays {
		for round := range 8 {
			placed := shop.NewOrder()
			pay := func() { placed.TryPay(testkit.ByCard(testkit.Visa)) }
			if round%2 == 1 {
				page := placed.PayHosted()
				pay = func() { _ = shop.Sandbox.CompleteSession(string(page.RedirectURL), sandbox.Paid) } // it may be too late
			}
			racing.All(2, func(i int) bool {
				time.Sleep(time.Duration(i*round) * 3 * time.Millisecond) // varies where the two meet
				[]func(){pay, func() { cancel(shop, placed) }}[i]()
				return true
			})
			raced = append(raced, placed)
		}
	}
	require.NoError(t, shop.Sandbox.DrainWebhooks(t.Context()))

	paid := 0
	for _, placed := range raced {
		if placed.Now().Status == order.Paid {
			payAssertOnce(t, placed)
			paid++
		} else {
			assert.Zero(t, placed.Kept())
		}
	}
	assert.Equal(t, 1000-paid, shop.Available("mug"))
	assert.Zero(t, shop.Count("findings"))
}
