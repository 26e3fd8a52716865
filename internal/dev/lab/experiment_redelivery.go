package lab

import "github.com/google/uuid"

var redelivery = experiment{
	name: "redelivery", topic: "Jobs and events", title: "A message delivered again",
	scene: "A consumer queues the receipt for a paid order, and dies before it can acknowledge the message. " +
		"So the message is delivered again, to another instance.",
	lesson: "Delivery is at least once, and cannot be better. The consumer inserts the message's id in the transaction of its effect, " +
		"so the second delivery finds the id taken and does nothing.",
	story: crashBeforeAcknowledging, naive: naiveRoutes{deliverEvents: naiveConsume}, check: oneReceipt,
	guard:  "INSERT INTO consumed_messages",
	tables: []string{"orders", "emails"},
	quotes: []string{"once/outbox/consumer.go claim", "once/outbox/consumer.go apply", "checkout/notifications.go notifications"},
}

func crashBeforeAcknowledging(s *stage) {
	s.paidOrder()

	s.actor("Consumer 1").crashBefore("SET sent_at").send(deliverEvents, request{})
	s.actor("Consumer 2").send(deliverEvents, request{})
}

// It acknowledges a message only once the work is done, so none is ever lost.
func naiveConsume(r request) string {
	for _, order := range all[uuid.UUID](r, `SELECT order_id FROM broker WHERE sent_at IS NULL`) {
		r.exec(`INSERT INTO emails VALUES ($1, 'receipt')`, order)
		r.exec(`UPDATE broker SET sent_at = now() WHERE order_id = $1`, order)
	}
	return "Done"
}
