package lab

import "github.com/google/uuid"

var checkThenInsert = experiment{
	name: "check-then-insert", topic: "Orders", title: "Check, then insert",
	scene: "One checkout arrives twice, under two keys. The naive shop looks for an order with its checkout id " +
		"before it inserts one, but the first request has not committed when the second one looks.",
	lesson: "A read cannot see a row that is not committed, and a unique index can. " +
		"So the shop inserts without looking, and on a violation goes back to its savepoint and reads the winner's order.",
	story: sendOneCheckoutTwice, naive: naiveRoutes{placeOrder: naiveCheckThenInsert}, check: oneOrder,
	guard:  "INSERT INTO orders",
	tables: []string{"orders"},
	quotes: []string{"shop/order/insert.go Insert", "checkout/place.go place"},
}

func sendOneCheckoutTwice(s *stage) {
	checkout := uuid.New()

	first := s.actor("Request 1").pauseBefore("COMMIT").
		send(placeOrder, request{from: s.alice, cart: s.alice.cart, checkout: checkout, key: "key-A"})
	s.actor("Request 2").
		send(placeOrder, request{from: s.alice, cart: s.alice.cart, checkout: checkout, key: "key-B"})
	first.resume()
}

// It looks first, and inside a transaction at that.
func naiveCheckThenInsert(r request) string {
	r.exec(`BEGIN`)
	if get[int](r, `SELECT count(*) FROM orders WHERE checkout_id = $1`, r.checkout) == 0 {
		r.exec(`INSERT INTO orders (customer_id, cart_id, checkout_id) VALUES ($1, $2, $3)`,
			r.from.id, r.cart, r.checkout)
	}
	r.exec(`COMMIT`)
	return "201 Created"
}
