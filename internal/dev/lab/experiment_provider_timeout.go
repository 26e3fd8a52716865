package lab

var providerTimeout = experiment{
	name: "provider-timeout", topic: "Payments", title: "A timeout taken for a failure",
	scene: "The provider charges Alice's card, but its answer times out on the way. " +
		"She sees no confirmation, so she presses Pay again.",
	lesson: "A timeout means unknown. The payment stays open, so the second press gets the same payment and not a new one. " +
		"A worker then asks the provider what became of it.",
	story: payAgainAfterTimeout, check: paidOnce,
	naive:  naiveRoutes{payByCard: naiveChargeOrFail, recoverPayments: naivePoll},
	guard:  "get intent",
	tables: []string{"orders", "payments"},
	quotes: []string{"checkout/drive_payment.go drivePayment", "checkout/drive_payment.go advancePayment"},
}

func payAgainAfterTimeout(s *stage) {
	order := s.placedOrder(s.alice, s.alice.cart)

	alice := s.actor("Alice").timeOutAfter(theCharge)
	alice.send(payByCard, request{from: s.alice, order: order, card: "pm_card_visa", key: "key-A"})
	alice.send(payByCard, request{from: s.alice, order: order, card: "pm_card_visa", key: "key-B"})

	s.secondsPass()
	s.actor("Worker").send(recoverPayments, request{})
}

// If the call returns an error, the payment has failed, and the shopper may try again.
func naiveChargeOrFail(r request) string {
	intent, err := r.charge()
	if err != nil {
		r.exec(`INSERT INTO payments (order_id, status) VALUES ($1, 'FAILED')`, r.order)
		return "402 Payment failed"
	}
	r.exec(`INSERT INTO payments VALUES ($1, $2, 'SUCCEEDED')`, r.order, intent.ID)
	r.exec(`UPDATE orders SET status = 'PAID' WHERE id = $1`, r.order)
	return "201 SUCCEEDED"
}
