package scenario

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/sandbox"
	"github.com/oncecart/oncecart/internal/dev/testkit"
	"github.com/oncecart/oncecart/internal/shop/order"
	"github.com/oncecart/oncecart/internal/shop/payment"
)

// webhookEnd is what an order has come to.
type webhookEnd struct {
	Status               order.Status
	Payment              payment.Status
	Dispute              payment.Dispute
	Refunds              int
	Refunded, Refundable int64
}

func webhookPermutations(n int) (all [][]int) {
	if n == 0 {
		return [][]int{{}}
	}
	for _, shorter := range webhookPermutations(n - 1) {
		for at := range n {
			all = append(all, slices.Insert(slices.Clone(shorter), at, n-1))
		}
	}
	return all
}

// Each story happens at the provider while the shop hears nothing.
var webhookStories = map[string]struct {
	happen func(*testkit.Shop, testkit.Order) error
	events []string
	end    webhookEnd
}{
	"3-D Secure, then a dispute that is won": {
		happen: func(shop *testkit.Shop, placed testkit.Order) error {
			intent := string(placed.Pay(testkit.ThreeDSecureCard).ProviderID)
			passed := shop.Sandbox.Authenticate(intent, true)
			dispute, err := shop.Sandbox.OpenDispute(intent)
			return errors.Join(passed, err, shop.Sandbox.CloseDispute(dispute, true))
		},
		events: []string{"payment_intent.requires_action", "payment_intent.succeeded", "charge.dispute.created", "charge.dispute.closed"},
		end:    webhookEnd{Status: order.Paid, Payment: payment.Succeeded, Dispute: payment.DisputeWon, Refundable: 2500},
	},
	"a delayed hosted payment, then a refund in the dashboard": {
		happen: func(shop *testkit.Shop, placed testkit.Order) error {
			page := string(placed.PayHosted().ProviderID)
			paid := errors.Join(shop.Sandbox.CompleteSession(page, sandbox.AsyncPending), shop.Sandbox.CompleteSession(page, sandbox.Paid))
			_, err := shop.Sandbox.DashboardRefund(shop.Sandbox.Charges(placed.ID.String())[0].ID, 1000)
			return errors.Join(paid, err)
		},
		events: []string{"checkout.session.completed", "payment_intent.succeeded", "checkout.session.async_payment_succeeded", "refund.created"},
		end:    webhookEnd{Status: order.Paid, Payment: payment.Succeeded, Refunds: 1, Refunded: 1000, Refundable: 1500},
	},
	"our refund succeeds, then fails": {
		happen: func(shop *testkit.Shop, placed testkit.Order) error {
			placed.Pay(testkit.FailingRefundCard)
			placed.ProviderFault(sandbox.Fault{Kind: sandbox.LoseReply, Operation: sandbox.CreateRefund, Times: 1})
			shop.WithoutWaiting(func() { placed.Refund(testkit.JSON{"items": []testkit.JSON{testkit.Item("mug", 1)}}) })
			return shop.Sandbox.ResolveRefunds()
		},
		events: []string{"refund.created", "refund.updated", "refund.failed"},
		end:    webhookEnd{Status: order.Paid, Payment: payment.Succeeded, Refunds: 1, Refundable: 2500},
	},
	"a decline": {
		happen: func(shop *testkit.Shop, placed testkit.Order) error {
			placed.ProviderFault(sandbox.Fault{Kind: sandbox.LoseReply, Operation: sandbox.CancelIntent, Times: 1})
			shop.WithoutWaiting(func() { placed.Pay(testkit.DeclinedCard) })
			return nil
		},
		events: []string{"payment_intent.payment_failed", "payment_intent.canceled"},
		end:    webhookEnd{Status: order.PendingPayment, Payment: payment.Failed},
	},
}

func TestEventsEndInTheSameStateInEveryOrder(t *testing.T) {
	t.Parallel()
	shop := payShop(t)
	for name, story := range webhookStories {
		for _, permutation := range webhookPermutations(len(story.events)) {
			placed := shop.NewOrder()
			require.NoError(t, story.happen(shop, placed), name)
			events := placed.ProviderEvents(story.events...)
			require.Len(t, events, len(story.events), name)
			assertEnd := func(when string) {
				now := placed.Now()
				end := webhookEnd{now.Status, now.Payments[0].Status, now.Payments[0].Dispute, len(now.Refunds), now.Refunded, now.Refundable}
				assert.Equal(t, story.end, end, "%s, in the order %v, %s", name, permutation, when)
			}

			for _, i := range permutation {
				shop.DeliverEvents(events[i])
			}
			assertEnd("each sent once")
			first := events[permutation[0]]
			shop.DeliverEvents(first, webhookEdited(t, first, nil))
			assertEnd("with the first sent again, and under a new id")
		}
	}
	assert.Zero(t, shop.Count("refunds WHERE origin = 'surplus'")+shop.Count("findings WHERE kind = 'stray_charge'"))
}
