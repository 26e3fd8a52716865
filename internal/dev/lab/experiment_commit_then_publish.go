package lab

var commitThenPublish = experiment{
	name: "commit-then-publish", topic: "Jobs and events", title: "Commit, then publish",
	scene: "Alice pays, and an event is to tell the mailer. The server dies right after its COMMIT.",
	lesson: "A database and a broker share no transaction. So the event is a row, committed with the payment, " +
		"and a relay delivers it later from whichever instance is alive.",
	story: crashBeforePublishing, naive: naiveRoutes{payByWallet: naivePayThenPublish}, check: oneReceipt,
	guard:  "INSERT INTO outbox",
	tables: []string{"orders", "emails"},
	quotes: []string{"checkout/settle.go markPaid", "once/outbox/outbox.go Add", "once/outbox/relay.go Step"},
}

func crashBeforePublishing(s *stage) {
	order := s.placedOrder(s.alice, s.alice.cart)

	s.actor("Server").crashAfter("COMMIT").send(payByWallet, request{from: s.alice, order: order, key: "key-A"})
	s.actor("Mailer").send(deliverEvents, request{})
}

// It publishes only after the commit, so nobody hears of a payment that was rolled back.
func naivePayThenPublish(r request) string {
	r.exec(`BEGIN`)
	r.exec(`UPDATE wallets SET balance = balance - $2 WHERE customer_id = $1`, r.from.id, mugPrice)
	r.exec(`UPDATE orders SET status = 'PAID' WHERE id = $1`, r.order)
	r.exec(`COMMIT`)

	r.exec(`INSERT INTO broker (order_id) VALUES ($1)`, r.order) // a table plays the broker
	return "201 SUCCEEDED"
}
