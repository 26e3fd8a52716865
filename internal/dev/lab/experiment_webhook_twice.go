package lab

var webhookTwice = experiment{
	name: "webhook-twice", topic: "Payments", title: "A webhook delivered twice",
	scene: "Alice passes her bank's check, and the provider tells the shop with a webhook. " +
		"The shop is slow to answer, so the provider sends the same event again.",
	lesson: "The event's id is inserted in the transaction of its effect. " +
		"The copy waits on that id, finds it taken, and is answered 200 with nothing done.",
	story: deliverTwice, naive: naiveRoutes{deliverWebhook: naiveMarkPaid}, check: oneReceipt,
	guard:  "INSERT INTO webhook_events",
	tables: []string{"orders", "emails"},
	quotes: []string{"shop/payment/webhook.go FirstDelivery", "checkout/webhook.go HandleWebhook"},
}

func deliverTwice(s *stage) {
	must(s.provider.Authenticate(s.challengedOrder(), true))
	news := request{event: s.event("payment_intent.succeeded")}

	first := s.actor("Delivery 1").pauseBefore("COMMIT").send(deliverWebhook, news)
	s.actor("Delivery 2").send(deliverWebhook, news)
	first.resume()

	s.offStage(deliverEvents, request{}) // the shop queues its receipts from events
}

// The payment has succeeded, so the order is paid and the shopper gets a receipt.
func naiveMarkPaid(r request) string {
	r.exec(`BEGIN`)
	r.exec(`UPDATE orders SET status = 'PAID' WHERE id = $1`, r.event.OrderID)
	r.exec(`INSERT INTO emails VALUES ($1, 'receipt')`, r.event.OrderID)
	r.exec(`COMMIT`)
	return "200 OK"
}
