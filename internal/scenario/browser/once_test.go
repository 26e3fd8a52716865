package browser_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/browser"
)

func TestADoubleClickSendsOneOrder(t *testing.T) {
	t.Parallel()
	shop := newDemo(t)
	buyer := shop.visit().readyToPay("mug")
	reply := buyer.HoldReply("*/v1/orders")

	buyer.DoubleClick("#pay")
	reply.Wait()
	buyer.See("#pay:disabled[aria-busy=true]", mugPrice)
	buyer.Type("#phone", "\r") // nor does Enter get past the button
	reply.Release()

	buyer.seeThanks()
	shop.hasOneOrderAndOneCharge(mugTotal)
	assert.Len(t, reply.Keys(), 1, "the server's layers had nothing to catch")
}

// The server has done the work, and the page never hears of it.
func TestAnInterruptedCheckoutCarriesOnWithTheSameKey(t *testing.T) {
	t.Parallel()
	interruptions := map[string]func(shopper, *browser.HeldReply){
		"lost reply": func(_ shopper, reply *browser.HeldReply) { reply.Lose() },
		"reload":     func(buyer shopper, _ *browser.HeldReply) { buyer.Reload() },
	}
	for step, url := range map[string]string{"order": "*/v1/orders", "payment": "*/payments"} {
		for name, interrupt := range interruptions {
			t.Run(name+" after the "+step, func(t *testing.T) {
				t.Parallel()
				shop := newDemo(t)
				buyer := shop.visit().readyToPay("mug")
				first := buyer.HoldReply(url)
				buyer.Click("#pay")
				first.Wait()
				second := first.HoldNext()

				interrupt(buyer, first)

				second.Wait()
				buyer.See("#pay-notice", "Confirming your order")
				second.Release()
				buyer.seeThanks()
				shop.hasOneOrderAndOneCharge(mugTotal)
				assert.Len(t, slices.Compact(first.Keys()), 1)
			})
		}
	}
}

func TestTheCheckoutUUIDOutlivesARefusalAndThePage(t *testing.T) {
	t.Parallel()
	shop := newDemo(t)
	buyer := shop.visit().readyToPay("mug")
	shop.setStock("mug", 0)
	orders := buyer.HoldReply("*/v1/orders")
	buyer.Click("#pay")
	orders.Release()
	buyer.See("#pay-notice", "sold out")

	shop.setStock("mug", 1)
	buyer.Open("/checkout")
	buyer.Click("#pay")

	buyer.seeThanks()
	keys := orders.Keys()
	require.Len(t, keys, 2)
	assert.Equal(t, keys[0], keys[1])
	assert.Equal(t, 1, shop.Count("orders WHERE checkout_id = $1", keys[0]))

	buyer.Back()
	buyer.seeThanks()
	shop.hasOneOrderAndOneCharge(mugTotal)
}

func TestASecondTabFindsTheFirstTabsOrder(t *testing.T) {
	t.Parallel()
	shop := newDemo(t)
	buyer := shop.visit().readyToPay("mug")
	otherTab := shopper{buyer.NewTab()}
	otherTab.Open("/checkout")
	otherTab.See("#pay", mugPrice)

	buyer.Click("#pay")
	buyer.seeThanks()
	otherTab.Click("#pay")

	otherTab.seeThanks()
	assert.Equal(t, buyer.Path(), otherTab.Path())
	shop.hasOneOrderAndOneCharge(mugTotal)
}

func TestTenClicksShowEveryLayerAtWork(t *testing.T) {
	t.Parallel()
	shop := newDemo(t)
	buyer := shop.visit().readyToPay("mug")

	buyer.Click("#ten-clicks")

	buyer.See("#tally", "10 clicks, 1 order, 1 payment")
	layers := buyer.Texts("#replies td:nth-of-type(4)")
	assert.Len(t, layers, 10)
	assert.Subset(t, layers, []string{"idempotency-key", "checkout-id", "cart-state"})
	assert.Equal(t, 1, strings.Count(strings.Join(layers, ""), "placed it"))
	buyer.Inspect("ten-clicks")
	buyer.Click("#ten-replies button")
	buyer.seeThanks()
	shop.hasOneOrderAndOneCharge(mugTotal)
}

func TestTheBuyersOwnHoldOnTheLastUnitDoesNotBlockThem(t *testing.T) {
	t.Parallel()
	shop := newDemo(t)
	shop.setStock("mug", 1)
	buyer := shop.visit().readyToPay("mug")
	buyer.payWith("hosted")
	buyer.See("#cancel", "Back to the shop")

	buyer.Back()
	buyer.See("h1", "waiting for payment")
	order := buyer.Path()

	buyer.Open("/products/mug")
	buyer.See("main", "Sold out")
	buyer.See("#unpaid a[href='"+order+"']", "Go to your order")
	buyer.Inspect("product-sold-out")

	buyer.Open("/checkout")
	buyer.Click("#cancel-payment")
	buyer.payWith("visa")
	buyer.seeThanks()
	assert.Equal(t, order, buyer.Path())
	shop.hasOneOrderAndOneCharge(mugTotal)
}
