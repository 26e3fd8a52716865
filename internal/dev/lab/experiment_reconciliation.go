package lab

var reconciliation = experiment{
	name: "reconciliation", topic: "Payments", title: "A charge that nobody heard of",
	scene: "Alice has paid. Then another tool with the shop's provider account charges her for the same order, " +
		"and the webhook is lost. No row in the shop knows of that charge.",
	lesson: "Checking our rows against the provider finds only what we have a row for. " +
		"The shop starts from the provider's report, so it finds the charge that paid nothing, and refunds it once.",
	story: chargeBehindOurBack, naive: naiveRoutes{reconcile: naiveReconcile}, check: paidOnce,
	guard:  "list balance",
	tables: []string{"orders", "payments"},
	quotes: []string{"checkout/reconcile.go reconcile", "checkout/reconcile.go checkMovement", "checkout/absorb.go refundSurplus"},
}

func chargeBehindOurBack(s *stage) {
	order := s.placedOrder(s.alice, s.alice.cart)
	s.offStage(payByCard, request{from: s.alice, order: order, card: "pm_card_visa"})

	s.narrate("The paid order is charged again, and no webhook comes")
	got(s.provider.OutsideCharge(mugPrice, "usd", map[string]string{"order_id": order.String()}))

	s.actor("Hourly job").send(reconcile, request{})
}

// Every payment that we have recorded is checked with the provider.
func naiveReconcile(r request) string {
	for _, intentID := range all[string](r, `SELECT intent_id FROM payments WHERE status = 'SUCCEEDED'`) {
		if !r.hasSucceeded(intentID) {
			return "200 A payment is missing at the provider"
		}
	}
	return "200 Everything matches"
}
