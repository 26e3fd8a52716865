package lab

var doubleClick = experiment{
	name: "double-click", topic: "Orders", title: "A double click",
	scene: "Alice clicks Place order twice. The page disables the button after the first click, " +
		"but a slow phone has sent the second already. Both requests carry the same key.",
	lesson: "The first request inserts its key in the transaction that makes the order. " +
		"The second waits on that key's index, and is then given the first one's reply.",
	story: clickTwice, naive: naiveRoutes{placeOrder: naivePlace}, check: oneOrder,
	guard:  "INSERT INTO idempotency_keys",
	tables: []string{"orders"},
	quotes: []string{"once/idempotency/idempotency.go Do", "once/idempotency/idempotency.go claim"},
}

func clickTwice(s *stage) {
	click := request{from: s.alice, cart: s.alice.cart, key: "key-A"}

	first := s.actor("Click 1").pauseBefore("COMMIT").send(placeOrder, click)
	s.actor("Click 2").send(placeOrder, click)
	first.resume()
}

// The button is disabled after one click, so a second request cannot come.
func naivePlace(r request) string {
	r.exec(`BEGIN`)
	r.exec(`INSERT INTO orders (customer_id, cart_id) VALUES ($1, $2)`, r.from.id, r.cart)
	r.exec(`COMMIT`)
	return "201 Created"
}
