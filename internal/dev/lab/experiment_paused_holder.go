package lab

import "fmt"

var pausedHolder = experiment{
	name: "paused-holder", topic: "Jobs and events", title: "A paused lock holder",
	scene: "An instance takes the report's lock, counts the orders, and freezes for longer than the lock lasts. " +
		"Another takes over and writes a newer report. Then the first wakes, sure that it still has the lock.",
	lesson: "A process cannot know that it was paused. So each taking of a lease gets a larger token, " +
		"and every transaction of the job starts by checking its own. The old holder's write is refused.",
	story: freezeTheHolder, naive: naiveRoutes{rebuildReport: naiveExpiringLock}, check: reportIsCurrent,
	guard:  "FOR SHARE",
	tables: []string{"reports"},
	quotes: []string{"once/lease/lease.go Fence", "once/lease/lease.go Hold", "once/lease/lease.go Acquire"},
}

func freezeTheHolder(s *stage) {
	frozen := s.actor("Instance 1").pauseAfter("FROM orders").send(rebuildReport, request{})

	s.secondsPass()
	s.narrate("Alice places an order")
	s.placedOrder(s.alice, s.alice.cart)

	s.actor("Instance 2").send(rebuildReport, request{})
	frozen.resume()
}

func reportIsCurrent(s *stage) (held bool, summary string) {
	orders, reported := s.count("orders"), peek[int](s, `SELECT orders FROM reports ORDER BY id DESC LIMIT 1`)
	return reported == orders,
		fmt.Sprintf("The shop has %s, and the latest report says %d.", counted(orders, "order"), reported)
}

// The lock expires, so an instance that dies cannot keep it for ever.
func naiveExpiringLock(r request) string {
	if !r.exec(`UPDATE leases SET expires_at = now() + '10 s' WHERE name = 'report' AND expires_at < now()`) {
		return "Skipped"
	}
	orders := get[int](r, `SELECT count(*) FROM orders`)
	r.exec(`INSERT INTO reports (orders) VALUES ($1)`, orders)
	r.exec(`UPDATE leases SET expires_at = now() WHERE name = 'report'`)
	return "Done"
}
