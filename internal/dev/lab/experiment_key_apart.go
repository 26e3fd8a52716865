package lab

var keyApart = experiment{
	name: "key-apart", topic: "Keys", title: "A key stored apart",
	scene: "Alice sends Bob $5, and the server dies right after its COMMIT. Her app tries again with the same key, as it should. " +
		"The naive shop keeps its keys in middleware, which stores one once the handler has succeeded.",
	lesson: "Stored after the work, a key can be missing. Stored before it, a key can stand for work that never happened. " +
		"The shop commits key, work and reply in one transaction, so a crash leaves all three or none.",
	story: crashThenRetry, naive: naiveRoutes{transfer: naiveKeyMiddleware}, check: bobGets(500),
	guard:  "INSERT INTO idempotency_keys",
	tables: []string{"wallets", "idempotency_keys"},
	quotes: []string{"once/idempotency/idempotency.go Do"},
}

func crashThenRetry(s *stage) {
	gift := request{from: s.alice, to: s.bob, amount: 500, key: "key-A"}

	s.actor("First try").crashAfter("COMMIT").send(transfer, gift)
	s.actor("Retry").send(transfer, gift)
}

// Only a request that has succeeded is remembered, so one that failed can be tried again.
func naiveKeyMiddleware(r request) string {
	if get[int](r, `SELECT count(*) FROM idempotency_keys WHERE key = $1`, r.key) > 0 {
		return "201 Created"
	}

	r.exec(`BEGIN`)
	r.moveMoney()
	r.exec(`COMMIT`)

	r.exec(`INSERT INTO idempotency_keys VALUES ($1)`, r.key)
	return "201 Created"
}
