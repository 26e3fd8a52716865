package browser_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/sandbox"
	"github.com/oncecart/oncecart/internal/dev/testkit"
)

func TestADeclineIsFollowedByAnotherCard(t *testing.T) {
	t.Parallel()
	shop := newDemo(t)
	buyer := shop.visit().readyToPay("mug")

	buyer.payWith("declined")
	buyer.See("#status", "Your card was declined")
	buyer.Inspect("order-declined")
	assert.Empty(t, shop.charges())

	buyer.payWith("visa")
	buyer.seeThanks()
	shop.hasOneOrderAndOneCharge(mugTotal)
}

func TestThreeDSecureFailedAndThenPassed(t *testing.T) {
	t.Parallel()
	shop := newDemo(t)
	buyer := shop.visit().readyToPay("mug")

	buyer.payWith("3ds")
	buyer.Click("#fail")
	buyer.See("#status", "Your bank could not verify")
	assert.Empty(t, shop.charges())

	buyer.payWith("3ds")
	buyer.Click("#pass")
	buyer.seeThanks()
	shop.hasOneOrderAndOneCharge(mugTotal)
}

func TestAnAbandonedHostedPageCanBeResumed(t *testing.T) {
	t.Parallel()
	shop := newDemo(t)
	buyer := shop.visit().readyToPay("mug")
	buyer.payWith("hosted")

	buyer.Click("a#cancel")
	buyer.See("h1", "waiting for payment")
	buyer.Inspect("order-waiting")
	assert.Empty(t, shop.charges())

	buyer.Click("#continue-payment")
	buyer.See("a#cancel", "Back to the shop")
	buyer.Click("#pay")
	buyer.seeThanks()
	shop.hasOneOrderAndOneCharge(mugTotal)
}

func TestAnAbandonedOrderIsCancelledAndPutBackInTheCart(t *testing.T) {
	t.Parallel()
	shop := newDemo(t)
	buyer := shop.visit().readyToPay("radio")
	buyer.payWith("hosted")
	buyer.Click("a#cancel")

	buyer.Click("button#cancel")
	buyer.Inspect("order-cancel-dialog")
	buyer.Click("#confirm-cancel")

	buyer.See("h1", "cancelled")
	buyer.Inspect("order-cancelled")
	assert.Equal(t, 3, shop.Available("radio"))
	assert.Empty(t, shop.charges())
	buyer.Click("#reorder")
	buyer.See(".editable", "Walnut radio")
}

func TestAChargeWhoseReplyIsLostIsConfirmedAndNeverFailed(t *testing.T) {
	t.Parallel()
	shop := newShop(t, testkit.Demo(), testkit.NoWebhooks(), testkit.Setting("PAYMENT_WAIT", "1s"))
	buyer := shop.visit().readyToPay("mug")
	// The demo's own outage is brief. This one lasts until the page has been looked at.
	require.NoError(t, shop.Sandbox.AddFault(sandbox.Fault{Kind: sandbox.Down, Operation: sandbox.GetIntent}))

	buyer.payWith("lose-reply")

	buyer.See("h1", "Confirming your payment")
	assert.Empty(t, buyer.Texts("#pay, .notice.bad"), "no failure, and no way to pay again")
	buyer.Inspect("order-confirming")
	shop.Sandbox.ClearFaults()
	buyer.seeThanks()
	shop.hasOneOrderAndOneCharge(mugTotal)
}

func TestACouponAndStoreCreditPayWithoutACard(t *testing.T) {
	t.Parallel()
	shop := newDemo(t)
	buyer := shop.visit().readyToPay("mug")

	buyer.Type("#code", "nope\r")
	buyer.See("#code-error", "does not exist")
	buyer.Type("#code", "fiveoff\r")
	buyer.See("#totals", "−$5.00")
	buyer.Click("#applied-coupon button")
	buyer.See("#pay", mugPrice)
	buyer.Click("[data-coupon=WELCOME10]")
	buyer.See("#pay", "$28.96")
	buyer.Click("#get-credit")
	buyer.See("#wallet-choice:has(:checked)", "You have $")
	buyer.Inspect("checkout-demo")
	buyer.Click("#pay")

	buyer.seeThanks()
	buyer.See("#facts", "Store credit")
	buyer.See("#totals", "$28.96")
	assert.Empty(t, shop.charges())
}
