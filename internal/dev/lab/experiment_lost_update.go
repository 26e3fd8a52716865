package lab

import "fmt"

var lostUpdate = experiment{
	name: "lost-update", topic: "Races", title: "A lost update on a balance",
	scene: "Alice has $30 in her wallet, and two orders of $25. She pays for both at once.",
	lesson: "A balance that was worked out in the program overwrites whatever has happened since it was read. " +
		"The shop has the database subtract, and puts the rule into the same statement's WHERE clause.",
	story: spendTwice, naive: naiveRoutes{payByWallet: naiveDebit}, check: walletAddsUp,
	guard:  "UPDATE wallets",
	tables: []string{"orders", "wallets"},
	quotes: []string{"shop/wallet/balance.go Pay"},
}

func spendTwice(s *stage) {
	one, other := s.placedOrder(s.alice, s.alice.cart), s.placedOrder(s.alice, s.alice.secondCart)

	first := s.actor("Payment 1").pauseBefore("COMMIT").
		send(payByWallet, request{from: s.alice, order: one, key: "key-A"})
	s.actor("Payment 2").
		send(payByWallet, request{from: s.alice, order: other, key: "key-B"})
	first.resume()
}

func walletAddsUp(s *stage) (held bool, summary string) {
	spent, left := int64(s.count("orders WHERE status = 'PAID'"))*mugPrice, s.balance(s.alice)
	return spent > 0 && left >= 0 && spent+left == openingBalance,
		fmt.Sprintf("Alice had %s, spent %s, and has %s left.", dollars(openingBalance), dollars(spent), dollars(left))
}

// Load, check, change, save: what an ORM makes easiest.
func naiveDebit(r request) string {
	r.exec(`BEGIN`)
	balance := get[int64](r, `SELECT balance FROM wallets WHERE customer_id = $1`, r.from.id)
	if balance < mugPrice {
		return "409 Insufficient funds"
	}
	r.exec(`UPDATE wallets SET balance = $2 WHERE customer_id = $1`, r.from.id, balance-mugPrice)
	r.exec(`UPDATE orders SET status = 'PAID' WHERE id = $1`, r.order)
	r.exec(`COMMIT`)
	return "201 SUCCEEDED"
}
