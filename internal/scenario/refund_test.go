package scenario

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/dev/racing"
	"github.com/oncecart/oncecart/internal/dev/sandbox"
	"github.com/oncecart/oncecart/internal/dev/testkit"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/shop/finding"
	"github.com/oncecart/oncecart/internal/shop/payment"
)

func refundMugs(mugs int, restock bool) testkit.JSON {
	return testkit.JSON{"items": []testkit.JSON{testkit.Item("mug", mugs)}, "restock": restock}
}

func TestABadRefundIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	shop := payShop(t)
	placed, _ := payNewOrder(shop, 2, testkit.Visa)

	for body, field := range map[string]string{
		`{"amount": 0}`: "amount", `{"amount": -1}`: "amount", `{}`: "amount", `{"amount": 1, "full": true}`: "amount",
		`{"amount": 1, "restock": true}`:             "restock",
		`{"amount": 1, "to": "cheque"}`:              "to",
		`{"items": [{"sku": "hat", "quantity": 1}]}`: "items[0].sku",
		`{"items": [{"sku": "mug", "quantity": 0}]}`: "items[0].quantity",
	} {
		problem := shop.Admin.Post(placed.AdminPath()+"/refunds", body).Refused(http.StatusUnprocessableEntity, fault.ValidationFailed)
		assert.Equal(t, field, problem.Errors[0].Field, body)
	}
	exceeds := func(reply testkit.Reply) string {
		return reply.Refused(http.StatusConflict, fault.RefundExceedsPayment).Detail
	}
	assert.Equal(t, "$50.00 is left to refund.", exceeds(placed.TryRefund(testkit.JSON{"amount": 5001})))
	assert.Equal(t, "2 of mug are left to refund.", exceeds(placed.TryRefund(refundMugs(3, true))))
	assert.Equal(t, "Nothing has been paid for this order.", exceeds(shop.NewOrder().TryRefund(testkit.JSON{"amount": 1})))
	assert.Zero(t, shop.Count("refunds"))

	placed.Refund(testkit.JSON{"amount": 3000})
	assert.Equal(t, "$20.00 is left to refund.", exceeds(placed.TryRefund(refundMugs(1, true))))
	assert.Equal(t, 997, shop.Available("mug"))
	assert.EqualValues(t, 2000, placed.Refund(testkit.JSON{"full": true, "restock": true}).Amount)
	assert.Equal(t, "$0.00 is left to refund.", exceeds(placed.TryRefund(testkit.JSON{"full": true})))
	assert.Equal(t, 999, shop.Available("mug"))
	assert.Zero(t, placed.Kept())
}

func TestTwoRefundsAtOnceCannotExceedThePayment(t *testing.T) {
	t.Parallel()
	shop := payShop(t, testkit.Instances(2))
	placed, _ := payNewOrder(shop, 2, testkit.Visa)

	var both <-chan []testkit.Reply
	require.NoError(t, shop.DB.InTx(t.Context(), func(tx database.Tx) error {
		err := tx.Exec(`LOCK refunds IN SHARE MODE`).Error // each could add up what is left, but not yet insert
		both = racing.Go(func() []testkit.Reply {
			return racing.All(2, func(int) testkit.Reply { return placed.TryRefund(testkit.JSON{"amount": 3000}) })
		})
		racing.UntilBlocked(t, shop.DB, 2)
		return err
	}))

	assert.Equal(t, map[string]int{"Created": 1, "refund_exceeds_payment": 1}, testkit.Tally(<-both, testkit.Reply.Outcome))
	assert.EqualValues(t, 2000, placed.Now().Refundable)
	assert.EqualValues(t, 2000, placed.Kept())
}

func TestARefundWhoseWebhookOvertakesItsReplyIsOneRecord(t *testing.T) {
	t.Parallel()
	shop := payShop(t)
	placed, _ := payNewOrder(shop, 1, testkit.Visa)
	made := payGateAfter(shop, sandbox.CreateRefund)

	shop.WithoutWaiting(func() {
		placed.Refund(testkit.JSON{"amount": 1000})
		<-made.Reached
		shop.DeliverEvents(placed.ProviderEvents()...)
		assert.EqualValues(t, 1000, placed.Now().Refunded)
		made.Open()
	})
	placed.Refund(testkit.JSON{"amount": 1000})
	shop.DeliverEvents(webhookEdited(t, placed.ProviderEvents("refund.created")[0], nil))

	assert.Len(t, placed.Now().Refunds, 2)
	assert.Equal(t, 2, shop.Count("outbox WHERE type = $1", checkout.RefundSucceeded))
	assert.EqualValues(t, 500, placed.Kept())
	assert.Empty(t, placed.OpenFindings())
}

func TestAPendingRefundCountsAgainstWhatIsLeft(t *testing.T) {
	t.Parallel()
	shop := payShop(t)
	shop.Sandbox.HoldRefunds(true)
	placed, _ := payNewOrder(shop, 1, testkit.PendingRefundCard)

	assert.Equal(t, payment.Pending, placed.Refund(testkit.JSON{"amount": 2000}).Status)
	assert.Zero(t, placed.Now().Refunded)
	placed.TryRefund(testkit.JSON{"amount": 501}).Refused(http.StatusConflict, fault.RefundExceedsPayment)
	require.NoError(t, shop.Sandbox.ResolveRefunds())
	shop.RunJob("recover-payments")
	shop.DeliverEvents(placed.ProviderEvents("refund.created")...) // it still says pending

	assert.EqualValues(t, 2000, placed.Now().Refunded)
	assert.Len(t, placed.ProviderKeys(sandbox.CreateRefund), 1)
}

func TestARefundThatFailsLaterCanBeMadeAgainAndRestocksOnce(t *testing.T) {
	t.Parallel()
	shop := payShop(t)
	shop.Sandbox.HoldRefunds(true)
	placed, _ := payNewOrder(shop, 3, testkit.FailingRefundCard)
	require.Equal(t, payment.Succeeded, placed.Refund(refundMugs(1, true)).Status)

	require.NoError(t, shop.Sandbox.ResolveRefunds())
	shop.DeliverEvents(placed.ProviderEvents()...)

	assert.EqualValues(t, "expired_or_canceled_card", placed.Now().Refunds[0].FailureCode)
	assert.EqualValues(t, 7500, placed.Now().Refundable)
	assert.Equal(t, []finding.Kind{finding.RefundFailed}, placed.OpenFindings())
	placed.Refund(refundMugs(1, true))
	assert.Equal(t, 998, shop.Available("mug"), "one mug came back, however often it was refunded")
	placed.Refund(refundMugs(2, true))
	assert.Equal(t, 1000, shop.Available("mug"))
}

func TestARefundInTheDashboardIsRecordedEvenPastWhatWasPaid(t *testing.T) {
	t.Parallel()
	shop := payShop(t)
	placed, paid := payNewOrder(shop, 1, testkit.Visa)
	placed.Refund(testkit.JSON{"amount": 2000, "to": "wallet"})
	_, err := shop.Sandbox.DashboardRefund(string(paid.ProviderID), 1000)
	require.NoError(t, err)

	shop.DeliverEvents(placed.ProviderEvents()...)
	shop.RunJob("reconcile")

	assert.EqualValues(t, 3000, placed.Now().Refunded)
	assert.Equal(t, payment.FromProvider, placed.Now().Refunds[1].Origin)
	assert.Equal(t, []finding.Kind{finding.OutsideRefund}, placed.OpenFindings())
	placed.TryRefund(testkit.JSON{"amount": 1}).Refused(http.StatusConflict, fault.RefundExceedsPayment)
}

func TestADisputedPaymentIsNotRefundedAsWell(t *testing.T) {
	t.Parallel()
	shop := payShop(t)
	for _, won := range []bool{false, true} {
		placed, paid := payNewOrder(shop, 1, testkit.Visa)
		dispute, err := shop.Sandbox.OpenDispute(string(paid.ProviderID))
		require.NoError(t, err)
		assert.EqualValues(t, "charge_disputed", placed.Refund(testkit.JSON{"amount": 1}).FailureCode, "the provider knows before we do")
		shop.DeliverEvents(placed.ProviderEvents()...)
		assert.Equal(t, []finding.Kind{finding.RefundFailed, finding.Dispute}, placed.OpenFindings())

		placed.TryRefund(testkit.JSON{"amount": 1, "to": "wallet"}).Refused(http.StatusConflict, fault.PaymentDisputed)
		shop.Admin.Post(placed.AdminPath()+"/cancel", nil).Require(http.StatusOK)
		assert.Len(t, placed.Now().Refunds, 1)
		shop.Exec(`UPDATE findings SET resolved_at = now()`)
		require.NoError(t, shop.Sandbox.CloseDispute(dispute, won))
		shop.DeliverEvents(placed.ProviderEvents()...)

		if !won {
			placed.TryRefund(testkit.JSON{"full": true}).Refused(http.StatusConflict, fault.PaymentDisputed)
			continue
		}
		assert.Equal(t, []finding.Kind{finding.Dispute}, placed.OpenFindings(), "a cancelled order has money again")
		placed.Refund(testkit.JSON{"full": true})
		assert.Zero(t, placed.Kept())
	}
}

func TestARefundIsNotSentAgainOnceItsKeyCannotBeTrusted(t *testing.T) {
	t.Parallel()
	shop := payShop(t)
	meet := func(mishap sandbox.FaultKind) testkit.Order {
		placed, _ := payNewOrder(shop, 1, testkit.Visa)
		placed.ProviderFault(sandbox.Fault{Kind: mishap, Operation: sandbox.CreateRefund, Times: 1})
		shop.WithoutWaiting(func() { placed.Refund(testkit.JSON{"amount": 1000}) })
		return placed
	}

	stored := meet(sandbox.Stored500)
	shop.RunJob("recover-payments") // meets the 500 again
	require.NoError(t, shop.Sandbox.ForgetKeys())
	shop.RunJob("recover-payments")
	assert.Empty(t, stored.OpenFindings(), "it may still happen")
	old := meet(sandbox.Down)
	shop.Exec(`UPDATE refunds SET created_at = now() - interval '1 day'`)
	shop.RunJob("recover-payments")

	for _, placed := range []testkit.Order{stored, old} {
		assert.EqualValues(t, 2500, placed.Kept())
		assert.Equal(t, payment.Pending, placed.Now().Refunds[0].Status)
		assert.Equal(t, []finding.Kind{finding.UnknownOutcome}, placed.OpenFindings())
	}
}

// The provider does not keep every refusal under its key, so of two drivers one
// can be refused and the other served. A dispute and forgotten keys stage that.
func TestARefundThatWasMadeCountsThoughAnotherDriverWasRefused(t *testing.T) {
	t.Parallel()
	shop := payShop(t)
	refuse := func(paid payment.Payment) (relent func()) {
		dispute, err := shop.Sandbox.OpenDispute(string(paid.ProviderID))
		require.NoError(t, err)
		return func() {
			require.NoError(t, shop.Sandbox.CloseDispute(dispute, true))
			require.NoError(t, shop.Sandbox.ForgetKeys())
		}
	}

	refusedLast, paid := payNewOrder(shop, 1, testkit.Visa)
	shop.WithoutWaiting(func() {
		relent, refused := refuse(paid), payGateAfter(shop, sandbox.CreateRefund)
		refusedLast.Refund(testkit.JSON{"amount": 1000})
		<-refused.Reached
		lookedAgain := payGateAfter(shop, sandbox.ListRefunds)
		refused.Open()
		<-lookedAgain.Reached
		relent()
		shop.RunJob("recover-payments")
		lookedAgain.Open()
	})

	refusedFirst, paid := payNewOrder(shop, 1, testkit.Visa)
	shop.WithoutWaiting(func() {
		relent, sending := refuse(paid), payGateBefore(shop, sandbox.CreateRefund)
		refusedFirst.Refund(testkit.JSON{"amount": 1000})
		<-sending.Reached
		shop.RunJob("recover-payments")
		relent()
		sending.Open()
	})

	for _, placed := range []testkit.Order{refusedLast, refusedFirst} {
		assert.EqualValues(t, 1500, placed.Kept())
		assert.EqualValues(t, 1500, placed.Now().Refundable)
	}
}
