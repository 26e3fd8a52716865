package lab

import "fmt"

var lastItem = experiment{
	name: "last-item", topic: "Races", title: "The last item, sold twice",
	scene: "One mug is left. Alice and Bob both order it, and Bob's request reads the stock before Alice's has committed.",
	lesson: "The check and the subtraction are one statement. Bob's waits for Alice's row lock, " +
		"and PostgreSQL then tests its condition again, on the row as she left it.",
	story: buyTheLastMug, naive: naiveRoutes{placeOrder: naiveTakeStock}, check: oneMugSold,
	guard:  "UPDATE stock",
	tables: []string{"orders", "stock"},
	quotes: []string{"shop/inventory/reserve.go Reserve"},
}

func buyTheLastMug(s *stage) {
	s.exec(`UPDATE stock SET available = 1`)

	alice := s.actor("Alice").pauseBefore("COMMIT").
		send(placeOrder, request{from: s.alice, cart: s.alice.cart, key: "key-A"})
	s.actor("Bob").
		send(placeOrder, request{from: s.bob, cart: s.bob.cart, key: "key-B"})
	alice.resume()
}

func oneMugSold(s *stage) (held bool, summary string) {
	orders, left := s.count("orders"), peek[int](s, `SELECT available FROM stock`)
	return orders == 1 && left == 0,
		fmt.Sprintf("The last mug went to %s, and the stock is %d.", counted(orders, "order"), left)
}

// Nothing is sold unless it is in stock.
func naiveTakeStock(r request) string {
	r.exec(`BEGIN`)
	if get[int](r, `SELECT available FROM stock`) < 1 {
		return "409 Out of stock"
	}
	r.exec(`UPDATE stock SET available = available - 1`)
	r.exec(`INSERT INTO orders (customer_id, cart_id) VALUES ($1, $2)`, r.from.id, r.cart)
	r.exec(`COMMIT`)
	return "201 Created"
}
