package lab

var keyReused = experiment{
	name: "key-reused", topic: "Keys", title: "One key, another body",
	scene: "Alice sends Bob $5, and then $9. By a bug, her app uses the first key again. " +
		"If it is refused, it makes a new key. If it is told that all went well, it believes that.",
	lesson: "The shop stores a fingerprint of the request beside its key. The same key with another request is refused, " +
		"where the naive shop reports a transfer that it never made.",
	story: reuseKey, naive: naiveRoutes{transfer: naiveKeyedTransfer}, check: bobGets(500 + 900),
	guard:  "SELECT idempotency_keys",
	tables: []string{"wallets", "idempotency_keys"},
	quotes: []string{"once/idempotency/idempotency.go replay", "once/idempotency/fingerprint.go Fingerprint"},
}

func reuseKey(s *stage) {
	s.actor("Transfer 1").send(transfer, request{from: s.alice, to: s.bob, amount: 500, key: "key-A"})

	second := s.actor("Transfer 2").send(transfer, request{from: s.alice, to: s.bob, amount: 900, key: "key-A"})
	if second.wasRefused() {
		second.send(transfer, request{from: s.alice, to: s.bob, amount: 900, key: "key-B"})
	}
}

// Key and transfer commit together, and a key that is known gets the same answer again.
func naiveKeyedTransfer(r request) string {
	r.exec(`BEGIN`)
	if isNew := r.exec(`INSERT INTO idempotency_keys VALUES ($1) ON CONFLICT DO NOTHING`, r.key); isNew {
		r.moveMoney()
	}
	r.exec(`COMMIT`)
	return "201 Created"
}
