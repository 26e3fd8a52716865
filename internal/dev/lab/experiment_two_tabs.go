package lab

var twoTabs = experiment{
	name: "two-tabs", topic: "Orders", title: "Two tabs, two keys",
	scene: "Alice has her cart open in two tabs, and orders from both. Each tab has made up its own key " +
		"and its own checkout id, so nothing in the requests says that they are one purchase.",
	lesson: "The cart says so. It moves from ACTIVE to CHECKED_OUT in one UPDATE that names the status it expects. " +
		"The loser changes no row, takes its own order back, and returns the cart's.",
	story: orderFromTwoTabs, naive: naiveRoutes{placeOrder: naiveCheckOut}, check: oneOrder,
	guard:  "UPDATE carts",
	tables: []string{"orders"},
	quotes: []string{"shop/cart/check_out.go CheckOut", "checkout/place.go place"},
}

func orderFromTwoTabs(s *stage) {
	first := s.actor("Tab 1").pauseBefore("COMMIT").
		send(placeOrder, request{from: s.alice, cart: s.alice.cart, key: "key-A"})
	s.actor("Tab 2").
		send(placeOrder, request{from: s.alice, cart: s.alice.cart, key: "key-B"})
	first.resume()
}

// A cart that has been checked out is refused.
func naiveCheckOut(r request) string {
	r.exec(`BEGIN`)
	if get[string](r, `SELECT status FROM carts WHERE id = $1`, r.cart) != "ACTIVE" {
		return "409 Checked out already"
	}
	r.exec(`INSERT INTO orders (customer_id, cart_id) VALUES ($1, $2)`, r.from.id, r.cart)
	r.exec(`UPDATE carts SET status = 'CHECKED_OUT' WHERE id = $1`, r.cart)
	r.exec(`COMMIT`)
	return "201 Created"
}
