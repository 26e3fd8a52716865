package lab

import "fmt"

var lostReply = experiment{
	name: "lost-reply", topic: "Keys", title: "A lost reply",
	scene: "Alice sends Bob $5. The transfer commits, the reply is lost, and her app tries again. Both servers honour keys. " +
		"Here the difference is in the app: the naive one makes a new key for every try.",
	lesson: "A key names what the person meant, and not one try at it. Make it when they decide, and send it until an answer comes. " +
		"Two transfers of $5 are perfectly legal, so nothing but the key can tell a retry from a second one.",
	story: retryAfterSilence, naive: naiveRoutes{transfer: naiveKeyedTransfer}, check: bobGets(500),
	guard:  "SELECT idempotency_keys",
	tables: []string{"wallets", "idempotency_keys"},
	quotes: []string{"once/idempotency/idempotency.go Do"},
}

// The one story that asks which side it is on, since it plays the client.
func retryAfterSilence(s *stage) {
	keyFor := func(int) string { return "key-1" }
	if s.naive != nil {
		keyFor = naiveKey
	}

	s.actor("First try").loseReply().
		send(transfer, request{from: s.alice, to: s.bob, amount: 500, key: keyFor(1)})
	s.actor("Retry").
		send(transfer, request{from: s.alice, to: s.bob, amount: 500, key: keyFor(2)})
}

// The API wants a unique key, so the client's HTTP helper adds one to each request that it sends.
func naiveKey(requestsSent int) string {
	return fmt.Sprint("key-", requestsSent)
}
