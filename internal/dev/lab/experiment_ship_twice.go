package lab

var shipTwice = experiment{
	name: "ship-twice", topic: "Races", title: "Two instances ship one order",
	scene: "Two packers press Ship on the same paid order. Their requests reach different instances.",
	lesson: "A mutex would guard one process only. The shop locks the order's row before it reads the status, " +
		"so the second instance waits, reads SHIPPED, and answers with the order as it stands.",
	story: shipFromTwoInstances, naive: naiveRoutes{shipOrder: naiveShip}, check: oneShipment,
	guard:  "FOR NO KEY UPDATE",
	tables: []string{"orders", "shipments"},
	quotes: []string{"checkout/ship.go Ship", "shop/order/transition.go Transition"},
}

func shipFromTwoInstances(s *stage) {
	ship := request{order: s.paidOrder()}

	first := s.actor("Instance 1").pauseBefore("COMMIT").send(shipOrder, ship)
	s.actor("Instance 2").send(shipOrder, ship)
	first.resume()
}

func oneShipment(s *stage) (held bool, summary string) {
	shipments := s.count("shipments WHERE status = 'SHIPPED'")
	return shipments == 1, "One order was sent as " + counted(shipments, "parcel") + "."
}

// Only a paid order is shipped, and shipping it changes its status.
func naiveShip(r request) string {
	r.exec(`BEGIN`)
	if get[string](r, `SELECT status FROM orders WHERE id = $1`, r.order) == "PAID" {
		r.exec(`INSERT INTO shipments (order_id) VALUES ($1)`, r.order)
		r.exec(`UPDATE orders SET status = 'SHIPPED' WHERE id = $1`, r.order)
	}
	r.exec(`COMMIT`)
	return "200 SHIPPED"
}
