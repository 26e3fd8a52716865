package lab

import "fmt"

var deadlock = experiment{
	name: "deadlock", topic: "Races", title: "Opposite transfers deadlock",
	scene: "Alice sends Bob $5 while Bob sends Alice $2. Each transfer has to lock both wallets.",
	lesson: "Locked sender first, each transfer holds the row that the other needs, until PostgreSQL ends one of them. " +
		"The shop locks wallets in the order of their ids, so the second transfer waits while it holds neither.",
	story: transferBothWays, naive: naiveRoutes{transfer: naiveLockBoth}, check: bothTransfersMade,
	guard:  "FOR UPDATE",
	tables: []string{"wallets"},
	quotes: []string{"shop/wallet/transfer.go Transfer"},
}

func transferBothWays(s *stage) {
	alice := s.actor("Alice").pauseAfter("FOR UPDATE").
		send(transfer, request{from: s.alice, to: s.bob, amount: 500, key: "key-A"})
	s.actor("Bob").
		send(transfer, request{from: s.bob, to: s.alice, amount: 200, key: "key-B"})
	alice.resume()
}

func bothTransfersMade(s *stage) (held bool, summary string) {
	alice, bob := s.balance(s.alice), s.balance(s.bob)
	return alice == openingBalance-300 && bob == openingBalance+300,
		fmt.Sprintf("Both transfers would leave Bob with %s. He has %s.", dollars(openingBalance+300), dollars(bob))
}

// Both rows are locked before either is changed, so no update can be lost.
func naiveLockBoth(r request) string {
	r.exec(`BEGIN`)
	if get[int64](r, `SELECT balance FROM wallets WHERE customer_id = $1 FOR UPDATE`, r.from.id) < r.amount {
		return "409 Insufficient funds"
	}
	r.exec(`SELECT balance FROM wallets WHERE customer_id = $1 FOR UPDATE`, r.to.id)
	r.moveMoney()
	r.exec(`COMMIT`)
	return "201 Created"
}
