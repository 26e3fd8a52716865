package scenario

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/racing"
	"github.com/oncecart/oncecart/internal/dev/sandbox"
	"github.com/oncecart/oncecart/internal/dev/testkit"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/shop/order"
	"github.com/oncecart/oncecart/internal/shop/payment"
)

// payShop is a shop in which nothing happens by itself: the test sends each
// webhook, and runs each recovery. It has 1000 mugs.
func payShop(t *testing.T, with ...testkit.Option) *testkit.Shop {
	t.Helper()
	return payLiveShop(t, append(with, testkit.NoWorkers(), testkit.NoWebhooks())...)
}

// payLiveShop has 1000 mugs, and gives a payment all the time that a busy machine needs.
func payLiveShop(t *testing.T, with ...testkit.Option) *testkit.Shop {
	t.Helper()
	shop := testkit.NewShop(t, append(with, testkit.Setting("PAYMENT_WAIT", "1m"), testkit.Setting("RECONCILE_GRACE", "0s"))...)
	shop.Admin.Post("/v1/admin/products/mug/stock-adjustments", testkit.JSON{"delta": 990}).Require(http.StatusCreated)
	return shop
}

// payNewOrder orders some mugs, and pays for them.
func payNewOrder(shop *testkit.Shop, mugs int, card string) (testkit.Order, payment.Payment) {
	shop.T.Helper()
	placed := shop.NewCustomer().CartWith("mug", mugs).PlaceOrder()
	paid := placed.Pay(card)
	require.Equal(shop.T, payment.Succeeded, paid.Status)
	return placed, paid
}

// payUnheard has the provider charge the order, and the shop not hear of it.
func payUnheard(shop *testkit.Shop, placed testkit.Order) {
	shop.T.Helper()
	placed.ProviderFault(sandbox.Fault{Kind: sandbox.LoseReply, Operation: sandbox.ConfirmIntent, Times: 1})
	shop.WithoutWaiting(func() { placed.Pay(testkit.Visa) })
	require.Equal(shop.T, 1, placed.Charges())
	require.Equal(shop.T, payment.Pending, payLatest(placed).Status)
}

func payLatest(placed testkit.Order) payment.Payment {
	attempts := placed.Now().Payments
	return attempts[len(attempts)-1]
}

// payAssertOnce checks that the order is paid, with one charge of which all is kept.
func payAssertOnce(t *testing.T, placed testkit.Order, about ...any) {
	t.Helper()
	assert.Equal(t, order.Paid, placed.Now().Status, about...)
	assert.Equal(t, 1, placed.Charges(), about...)
	assert.Equal(t, placed.Total, placed.Kept(), about...)
}

// payGateBefore stops the next call of one kind before the provider acts on it.
func payGateBefore(shop *testkit.Shop, operation sandbox.Operation) *racing.Gate {
	gate, stop := payGate(shop.T, operation)
	shop.Sandbox.SetHooks(sandbox.Hooks{Before: stop})
	return gate
}

// payGateAfter stops it once the provider has acted, before the reply.
func payGateAfter(shop *testkit.Shop, operation sandbox.Operation) *racing.Gate {
	gate, stop := payGate(shop.T, operation)
	shop.Sandbox.SetHooks(sandbox.Hooks{After: stop})
	return gate
}

func payGate(t *testing.T, operation sandbox.Operation) (*racing.Gate, func(sandbox.Call)) {
	gate := racing.NewGate(t)
	var taken atomic.Bool
	return gate, func(call sandbox.Call) {
		if call.Operation == operation && taken.CompareAndSwap(false, true) {
			gate.Wait()
		}
	}
}

func TestADeclineIsCancelledAtTheProviderBeforeAnotherCardIsTried(t *testing.T) {
	t.Parallel()
	shop := payShop(t)
	placed := shop.NewOrder()

	placed.ProviderFault(sandbox.Fault{Kind: sandbox.Down, Operation: sandbox.CancelIntent, Times: 1})
	shop.WithoutWaiting(func() { placed.Pay(testkit.EmptyCard) })
	require.Equal(t, payment.Pending, payLatest(placed).Status, "a declined intent can still be made to succeed")
	placed.TryPay(testkit.JSON{"method": "hosted"}).Refused(http.StatusConflict, fault.PaymentInProgress)
	shop.RunJob("recover-payments")

	assert.EqualValues(t, "insufficient_funds", payLatest(placed).FailureCode)
	assert.Equal(t, "canceled", shop.Sandbox.Intents(placed.ID.String())[0].Status)
	assert.EqualValues(t, "card_declined", placed.Pay(testkit.DeclinedCard).FailureCode)
	assert.EqualValues(t, "resource_missing", placed.Pay("pm_unknown").FailureCode)
	assert.Equal(t, 4, placed.Pay(testkit.Visa).Attempt)
	payAssertOnce(t, placed)
}

func TestPayingTwentyTimesAtOnceChargesOnce(t *testing.T) {
	t.Parallel()
	placed := payLiveShop(t, testkit.Instances(2)).NewOrder()

	answers := racing.All(20, func(int) payment.Payment { return placed.Pay(testkit.Visa) })

	assert.Len(t, testkit.Tally(answers, func(p payment.Payment) uuid.UUID { return p.ID }), 1)
	assert.Equal(t, "payment-record", placed.TryPay(testkit.JSON{"method": "hosted"}).Guard())
	payAssertOnce(t, placed)
}

func TestThreeDSecurePaysOrFailsWithoutAWebhook(t *testing.T) {
	t.Parallel()
	shop := payShop(t)
	placed := shop.NewOrder()

	for _, pass := range []bool{false, true} {
		waiting := placed.Pay(testkit.ThreeDSecureCard)
		require.Equal(t, payment.Pending, waiting.Status)
		shop.RunJob("recover-payments")
		require.Equal(t, waiting.RedirectURL, payLatest(placed).RedirectURL, "the shopper is given time")
		require.NoError(t, shop.Sandbox.Authenticate(string(waiting.RedirectURL), pass))
		shop.RunJob("recover-payments")
	}

	attempts := placed.Now().Payments
	assert.EqualValues(t, "payment_intent_authentication_failure", attempts[0].FailureCode)
	assert.Empty(t, attempts[1].RedirectURL)
	payAssertOnce(t, placed)
}

func TestAHostedPagePaysOnlyOnceTheMoneyIsThere(t *testing.T) {
	t.Parallel()
	shop := payLiveShop(t)
	placed := shop.NewOrder()
	complete := func(page payment.Payment, outcome sandbox.SessionOutcome) {
		require.NoError(t, shop.Sandbox.CompleteSession(string(page.RedirectURL), outcome))
		require.NoError(t, shop.Sandbox.DrainWebhooks(t.Context()))
	}

	first := placed.PayHosted()
	assert.Equal(t, first.RedirectURL, placed.PayHosted().RedirectURL)
	complete(first, sandbox.AsyncPending)
	shop.RunJob("recover-payments")
	assert.Equal(t, order.PendingPayment, placed.Now().Status, "complete is not paid")
	placed.Owner.Post(placed.Path()+"/cancel", nil).Refused(http.StatusConflict, fault.PaymentInProgress)
	complete(first, sandbox.AsyncFailed)
	racing.Until(t, "the attempt has failed", func() bool { return payLatest(placed).Status == payment.Failed })

	second := placed.PayHosted()
	complete(second, sandbox.AsyncPending)
	complete(second, sandbox.Paid)
	payAssertOnce(t, placed)
	assert.Equal(t, payment.Succeeded, placed.Refund(testkit.JSON{"amount": 100}).Status, "the page's intent was stored")
	assert.Zero(t, shop.Count("findings"))
}

func TestAPaymentIsRefusedBeforeTheProviderHearsOfIt(t *testing.T) {
	t.Parallel()
	shop := payShop(t, testkit.Setting("PUBLIC_URL", "https://shop.example"), testkit.Setting("CORS_ORIGINS", "https://app.example"))
	placed := shop.NewOrder()
	refusedField := func(body testkit.JSON) string {
		return placed.TryPay(body).Refused(http.StatusUnprocessableEntity, fault.ValidationFailed).Errors[0].Field
	}

	for _, link := range []string{
		"https://other.example/", "https://shop.example.other.example/", "https://shop.example@other.example/",
		"https://other.example@shop.example/", "http://shop.example/", "https://shop.example:8443/", "//shop.example/", "/orders", "javascript:void(0)",
	} {
		assert.Equal(t, "return_url", refusedField(testkit.JSON{"method": "hosted", "return_url": link}), link)
	}
	assert.Equal(t, "method", refusedField(testkit.JSON{"method": "cheque"}))
	assert.Equal(t, "payment_method", refusedField(testkit.JSON{"method": "card"}))
	assert.Equal(t, "payment_method", refusedField(testkit.ByCard("4242424242424242")))
	shop.NewCustomer().Post(placed.Path()+"/payments", testkit.ByCard(testkit.Visa)).Refused(http.StatusNotFound, fault.NotFound)
	shop.AddProduct("sticker", 49, 1)
	sticker := shop.NewCustomer().CartWith("sticker", 1).PlaceOrder()
	sticker.TryPay(testkit.ByCard(testkit.Visa)).Refused(http.StatusUnprocessableEntity, fault.AmountTooSmall)
	sticker.TryPay(testkit.JSON{"method": "hosted"}).Refused(http.StatusUnprocessableEntity, fault.AmountTooSmall)
	assert.Empty(t, shop.Sandbox.Calls())
	assert.Zero(t, shop.Count("payments"))

	for i, link := range []string{"https://shop.example/thanks?a=b", "https://app.example/done"} {
		shop.NewOrder().TryPay(testkit.JSON{"method": "hosted", "return_url": link}).Require(http.StatusCreated)
		assert.Equal(t, link, shop.Sandbox.Calls()[i].Form.Get("success_url"))
	}
}

func TestAnOrderAllowsTenCardAttempts(t *testing.T) {
	t.Parallel()
	placed := payShop(t).NewOrder()
	for range 10 {
		require.Equal(t, payment.Failed, placed.Pay(testkit.DeclinedCard).Status)
	}

	placed.TryPay(testkit.ByCard(testkit.Visa)).Refused(http.StatusConflict, fault.TooManyAttempts)
	placed.TryPay(testkit.JSON{"method": "hosted"}).Refused(http.StatusConflict, fault.TooManyAttempts)
	placed.TryPay(testkit.JSON{"method": "wallet"}).Refused(http.StatusConflict, fault.InsufficientFunds)
	assert.Len(t, placed.ProviderKeys(sandbox.CreateIntent), 10)
}

func TestTheTimelineGivesEachStepItsCause(t *testing.T) {
	t.Parallel()
	shop := payShop(t)
	placed := shop.NewOrder()
	placed.Pay(testkit.DeclinedCard)
	payUnheard(shop, placed)
	event := placed.ProviderEvents("payment_intent.succeeded")[0]
	shop.DeliverEvents(event, event)
	shop.Admin.Post(placed.AdminPath()+"/cancel", nil).Require(http.StatusOK)

	var steps []string
	for _, entry := range testkit.Decode[database.List[order.Entry]](shop.Admin.Get(placed.AdminPath()+"/timeline"), http.StatusOK).Data {
		steps = append(steps, entry.Text+" / "+strings.ReplaceAll(entry.Cause, event.ID, "EVENT"))
	}
	assert.Equal(t, []string{
		"Order placed / shopper",
		"Attempt 1 (card) started / shopper",
		"Attempt 1 (card) failed: card_declined / provider reply",
		"Attempt 2 (card) started / shopper",
		"Received payment_intent.succeeded / webhook EVENT",
		"Attempt 2 (card) succeeded / webhook EVENT",
		"Order paid / webhook EVENT",
		"Order cancelled / admin",
		"Refund of $25.00 started / admin",
		"Refund of $25.00 succeeded / provider reply",
	}, steps)
}
