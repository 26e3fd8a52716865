package sandbox_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/stripe/stripe-go/v85"

	"github.com/oncecart/oncecart/internal/dev/sandbox"
)

func (p *provider) stripeClient() *stripe.Client {
	return stripe.NewClient(secretKey, stripe.WithBackends(stripe.NewBackendsWithConfig(&stripe.BackendConfig{
		URL: &p.url, MaxNetworkRetries: new(int64(0)), LeveledLogger: &stripe.LeveledLogger{Level: stripe.LevelNull},
	})))
}

func TestStripesLibraryPaysWithASecondCardAfterADecline(t *testing.T) {
	t.Parallel()
	p := start(t)
	api := p.stripeClient().V1PaymentIntents
	pi, err := api.Create(t.Context(), &stripe.PaymentIntentCreateParams{
		Amount: new(int64(1000)), Currency: new("usd"), PaymentMethod: new("pm_card_visa_chargeDeclinedInsufficientFunds"),
		AutomaticPaymentMethods: &stripe.PaymentIntentCreateAutomaticPaymentMethodsParams{Enabled: new(true)},
		Metadata:                map[string]string{"order_id": "o"},
	})
	require.NoError(t, err)

	_, err = api.Confirm(t.Context(), pi.ID, nil)
	var refusal *stripe.Error
	require.ErrorAs(t, err, &refusal)
	assert.Equal(t, stripe.DeclineCodeInsufficientFunds, refusal.DeclineCode)
	assert.Equal(t, stripe.PaymentIntentStatusRequiresPaymentMethod, refusal.PaymentIntent.Status)

	pi, err = api.Confirm(t.Context(), pi.ID, &stripe.PaymentIntentConfirmParams{
		PaymentMethod: new(visa), Expand: []*string{new("latest_charge.balance_transaction")},
	})
	require.NoError(t, err)
	assert.EqualValues(t, 1000, pi.LatestCharge.BalanceTransaction.Amount)
	assert.Equal(t, "o", pi.LatestCharge.Metadata["order_id"])
	assert.Len(t, p.get("/v1/charges?payment_intent="+pi.ID).at("data"), 2)
	assert.Len(t, p.Charges("o"), 1)
}

func TestStripesLibraryPagesThroughTheReport(t *testing.T) {
	t.Parallel()
	p := start(t)
	oldest, hidden, altered := p.pay("a", visa), p.pay("b", visa), p.pay("c", visa)
	require.NoError(t, p.AddBalanceNoise(250))
	require.NoError(t, p.HideBalanceTransaction(hidden, true))
	require.NoError(t, p.AlterCharge(altered, 999))
	params := &stripe.BalanceTransactionListParams{
		CreatedRange: &stripe.RangeQueryParams{GreaterThanOrEqual: time.Now().Add(-time.Hour).Unix()},
		Expand:       []*string{new("data.source")},
	}
	params.Limit = new(int64(100))

	var rows []*stripe.BalanceTransaction
	for row, err := range p.stripeClient().V1BalanceTransactions.List(t.Context(), params).All(t.Context()) {
		require.NoError(t, err)
		rows = append(rows, row)
	}

	require.Len(t, rows, 252)
	assert.EqualValues(t, 999, rows[250].Source.Charge.Amount)
	assert.Equal(t, oldest, rows[251].Source.Charge.PaymentIntent.ID)
	before := p.get("/v1/balance_transactions?limit=2&ending_before=" + rows[5].ID)
	assert.Equal(t, []string{rows[3].ID, rows[4].ID}, []string{before.text("data.0.id"), before.text("data.1.id")})
	assert.Empty(t, p.ok(p.get(fmt.Sprint("/v1/balance_transactions?created[gt]=", rows[0].Created))).at("data"))
}

func TestBadCallsAreRefusedAndChangeNothing(t *testing.T) {
	t.Parallel()
	p := start(t)
	paid, unpaid := p.pay("paid", visa), p.ok(p.post(intents, "amount=30&currency=gbp")).text("id")
	gone := p.ok(p.post(intents, intentForm("gone", visa))).text("id")
	p.ok(p.post(intents+"/"+gone+"/cancel", ""))
	const usd = "currency=usd&amount="
	soon := fmt.Sprint("&expires_at=", time.Now().Add(29*time.Minute).Unix())
	before := p.get(intents).body

	for _, c := range []struct{ path, form, says string }{
		{intents, "currency=usd", "parameter_missing"},
		{intents, usd + "49", "amount_too_small"},
		{intents, usd + "100000000", "amount_too_large"},
		{intents, usd + "1.5", "parameter_invalid_integer"},
		{intents, "currency=zzz&amount=100", "Invalid currency"},
		{intents, "currency=kwd&amount=1001", "divisible by 10"},
		{intents, usd + "100&colour=red", "parameter_unknown"},
		{intents, usd + "100&description=%zz", "not form-encoded"},
		{intents, usd + "100&description=" + strings.Repeat("x", 1<<20), "too large"},
		{intents, usd + "100&metadata[a]=" + strings.Repeat("x", 501), "Metadata values"},
		{intents, usd + "100&payment_method=4242424242424242", "resource_missing"},
		{intents, usd + "100&payment_method_data[card][number]=4242424242424242", "parameter_unknown"},
		{intents, usd + "100&return_url=http://127.0.0.1/", "when confirm is true"},
		{intents, usd + "100&capture_method=manual", "Invalid capture_method"},
		{intents, payForm("o", visa) + "&automatic_payment_methods[enabled]=true", "parameters_exclusive"},
		{intents, payForm("o", visa) + "&expand[]=amount", "cannot be expanded"},
		{intents + "/" + paid + "/confirm", "", "status of succeeded"},
		{intents + "/" + paid + "/cancel", "", "status of succeeded"},
		{intents + "/" + gone + "/confirm", "", "status of canceled"},
		{intents + "/" + unpaid + "/confirm", "", "no payment method"},
		{sessions, sessionForm + soon, "30 minutes"},
		{sessions, sessionForm + "&line_items[2][quantity]=1", "line_items[1]"},
		{"/v1/refunds", "", "exactly one"},
		{"/v1/refunds", "amount=0&payment_intent=" + paid, "greater than or equal to 1"},
		{"/v1/refunds", "amount=1001&payment_intent=" + paid, "greater than unrefunded"},
		{"/v1/refunds", "payment_intent=" + unpaid, "successful charge"},
		{"/v1/refunds", "charge=" + paid, "No such charge"},
	} {
		res := p.post(c.path, c.form)
		assert.Equal(t, 400, res.status, c.says)
		assert.Equal(t, "invalid_request_error", res.text("error.type"), c.says)
		assert.Contains(t, res.body, c.says)
	}

	assert.Equal(t, 404, p.get("/v1/charges/"+paid).status)
	assert.Equal(t, 400, p.get(intents+"?limit=101").status)
	assert.Equal(t, 401, p.do("POST", p.url+intents, payForm("o", visa), http.Header{"Authorization": {"Bearer sk_wrong"}}).status)
	assert.Equal(t, before, p.get(intents).body)
	assert.Empty(t, p.Refunds("paid"))
	assert.NotContains(t, p.get("/sandbox/calls").body, "42424242")
}

func TestRefundsStopAtWhatWasPaid(t *testing.T) {
	t.Parallel()
	p := start(t)
	id := p.pay("o", visa)
	p.ok(p.post("/v1/refunds", "amount=300&payment_intent="+id))
	rest := p.ok(p.post("/v1/refunds", "charge="+p.Charges("o")[0].ID))
	p.ok(p.post("/v1/refunds", "payment_intent="+p.pay("other", visa)))

	assert.EqualValues(t, 700, rest.at("amount"))
	assert.Equal(t, "charge_already_refunded", p.post("/v1/refunds", "amount=1&payment_intent="+id).text("error.code"))
	newest := p.get("/v1/refunds?limit=1&payment_intent=" + id)
	assert.Equal(t, []any{rest.text("id"), true}, []any{newest.at("data.0.id"), newest.at("has_more")})
	older := p.get("/v1/refunds?payment_intent=" + id + "&starting_after=" + rest.text("id"))
	assert.Equal(t, []any{300.0, false}, []any{older.at("data.0.amount"), older.at("has_more")})
}

func TestARefundThatFailsLaterReturnsTheMoney(t *testing.T) {
	t.Parallel()
	held, free := start(t), start(t)
	held.HoldRefunds(true)
	for _, p := range []*provider{held, free} {
		assert.Equal(t, "succeeded", p.post("/v1/refunds", "payment_intent="+p.pay("o", "pm_card_refundFail")).text("status"))
	}

	free.eventually(func() bool { return free.Refunds("o")[0].Status == "failed" })
	assert.Equal(t, "succeeded", held.Refunds("o")[0].Status)
	require.NoError(t, held.ResolveRefunds())

	assert.EqualValues(t, 1000, held.Charges("o")[0].Kept())
	assert.Equal(t, "refund_failure", held.get("/v1/balance_transactions").text("data.0.type"))
	assert.Contains(t, held.eventTypes("o"), "refund.failed")
	held.ok(held.post("/v1/refunds", "amount=1000&charge="+held.Charges("o")[0].ID))
}

func TestADisputedChargeIsRefundedOnlyOnceTheDisputeIsWon(t *testing.T) {
	t.Parallel()
	p := start(t)
	for _, won := range []bool{false, true} {
		id := p.pay("o", visa)
		dispute, err := p.OpenDispute(id)
		require.NoError(t, err)
		assert.Equal(t, "charge_disputed", p.post("/v1/refunds", "payment_intent="+id).text("error.code"))

		require.NoError(t, p.CloseDispute(dispute, won))

		assert.Equal(t, won, p.post("/v1/refunds", "payment_intent="+id).status == http.StatusOK)
	}
}

func TestABadConfigIsRefused(t *testing.T) {
	t.Parallel()
	for says, config := range map[string]sandbox.Config{
		"secret key":     {},
		"webhook secret": {SecretKey: secretKey, WebhookURL: "http://127.0.0.1/", WebhookSecret: ","},
		"public URL":     {SecretKey: secretKey, PublicURL: "127.0.0.1:80"},
	} {
		_, err := sandbox.New(config)
		assert.ErrorContains(t, err, says)
	}
}
