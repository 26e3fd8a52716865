package lab

import stripe "github.com/stripe/stripe-go/v85"

var webhookOrder = experiment{
	name: "webhook-order", topic: "Payments", title: "Webhooks out of order",
	scene: "Alice's first try at a payment fails, and her second succeeds. " +
		"The provider sends a webhook for each, and the older one arrives last.",
	lesson: "A webhook says how things once stood. The shop believes only a state that cannot be left again, " +
		"and a payment that has succeeded never moves back.",
	story: deliverInReverse, naive: naiveRoutes{deliverWebhook: naiveFollowEvent}, check: paidOnce,
	guard:  "UPDATE payments",
	tables: []string{"orders"},
	quotes: []string{"checkout/absorb.go absorb", "checkout/absorb.go absorbAttempt", "checkout/settle.go settle"},
}

func deliverInReverse(s *stage) {
	intent := s.challengedOrder()
	s.narrate("At the provider, one card fails and the next is charged")
	must(s.provider.Authenticate(intent, false))
	got(s.stripe.V1PaymentIntents.Confirm(s.ctx, intent,
		&stripe.PaymentIntentConfirmParams{PaymentMethod: new("pm_card_visa")}))

	s.actor("Newer event").send(deliverWebhook, request{event: s.event("payment_intent.succeeded")})
	s.actor("Older event").send(deliverWebhook, request{event: s.event("payment_intent.payment_failed")})
}

// Setting a status is safe to repeat, and the latest webhook has the latest news.
func naiveFollowEvent(r request) string {
	switch r.event.Type {
	case "payment_intent.succeeded":
		r.exec(`UPDATE orders SET status = 'PAID' WHERE id = $1`, r.event.OrderID)
	case "payment_intent.payment_failed":
		r.exec(`UPDATE orders SET status = 'CANCELLED' WHERE id = $1`, r.event.OrderID)
	}
	return "200 OK"
}
