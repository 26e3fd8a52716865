package lab

var crashAfterCharge = experiment{
	name: "crash-after-charge", topic: "Payments", title: "A crash after the charge",
	scene: "The provider charges Alice's card, and the server dies before it can write that down. " +
		"Another instance looks for open payments, and then gets the retry from Alice's app.",
	lesson: "No transaction spans the provider and the database. So the shop commits the payment, and then the id of its intent, " +
		"before any money can move. Whoever finds that row can ask the provider, and finish the job.",
	story: crashBetweenChargeAndRecord, check: paidOnce,
	naive:  naiveRoutes{payByCard: naiveCharge, recoverPayments: naivePoll},
	guard:  "SET status = 'PENDING', provider_id",
	tables: []string{"orders", "payments"},
	quotes: []string{"checkout/drive_payment.go advancePayment", "shop/payment/advance.go Bind", "shop/payment/claim.go Claim"},
}

func crashBetweenChargeAndRecord(s *stage) {
	order := s.placedOrder(s.alice, s.alice.cart)
	pay := request{from: s.alice, order: order, card: "pm_card_visa", key: "key-A"}

	s.actor("Instance 1").crashAfter(theCharge).send(payByCard, pay)
	s.secondsPass()
	s.actor("Instance 2").send(recoverPayments, request{}).send(payByCard, pay)
}

// It never charges an order that has a payment, and it records each charge at once.
func naiveCharge(r request) string {
	if get[int](r, `SELECT count(*) FROM payments WHERE order_id = $1`, r.order) > 0 {
		return "200 Paid already"
	}
	intent := got(r.charge())
	if intent.Status != "succeeded" {
		r.exec(`INSERT INTO payments VALUES ($1, $2, 'PENDING')`, r.order, intent.ID)
		return "201 PENDING"
	}
	r.exec(`BEGIN`)
	r.exec(`INSERT INTO payments VALUES ($1, $2, 'SUCCEEDED')`, r.order, intent.ID)
	r.exec(`UPDATE orders SET status = 'PAID' WHERE id = $1`, r.order)
	r.exec(`COMMIT`)
	return "201 SUCCEEDED"
}
