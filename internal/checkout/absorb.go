package checkout

import (
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/shop/finding"
	"github.com/oncecart/oncecart/internal/shop/order"
	"github.com/oncecart/oncecart/internal/shop/payment"
)

// absorb applies news that we did not ask for, from a webhook or the settlement
// report, to its locked order.
//
// Such news can be old: "declined" may arrive after "succeeded". So only a state
// that cannot be left again is believed. Any other is at most a reason to ask.
func absorb(tx database.Tx, o order.Order, report Report, why cause) error {
	latest, err := payment.Latest(tx.DB, o.ID)
	if err != nil {
		return err
	}
	var live payment.Payment // the zero value matches nothing
	if latest != nil && latest.Status != payment.Failed {
		live = *latest
	}
	switch {
	case report.Attempt != nil:
		return absorbAttempt(tx, o, live, *report.Attempt, why)
	case report.Refund != nil:
		return absorbRefund(tx, o, live, *report.Refund, why)
	default:
		return absorbDispute(tx, o, live, *report.Dispute, why)
	}
}

func absorbAttempt(tx database.Tx, o order.Order, live payment.Payment, seen AttemptReport, why cause) error {
	switch bound := is(live.ProviderID, seen.ProviderID) || is(live.IntentID, seen.IntentID); {
	case bound && !live.Open() && seen.covers(live):
		return nil // the usual webhook: it repeats what the reply said
	case bound && (seen.State == Charged || seen.State == Dead):
		return settle(tx, o, live, seen, why)
	case bound && (seen.State == Declined || seen.State == Processing):
		_, err := payment.Payments.Postpone(tx, live.ID, 0, false)
		return err
	case seen.State != Charged || seen.ChargeID == "":
		return nil
	case live.Open() && live.Method == payment.Hosted && seen.PaymentID == live.ID:
		return nil // its session completes in a moment, and settles it
	case o.Status == order.PendingPayment || seen.IntentID == "":
		return flag(tx, o.ID, finding.StrayCharge, seen.ChargeID, why,
			"A charge of %d %s names this order, but is not its payment.", seen.Amount, seen.Currency)
	}
	return refundSurplus(tx, o, seen, why)
}

// refundSurplus gives back a charge that paid nothing. The recovery workers send it.
func refundSurplus(tx database.Tx, o order.Order, seen AttemptReport, why cause) error {
	if err := finding.Withdraw(tx, finding.StrayCharge, seen.ChargeID); err != nil {
		return err
	}
	refund, err := payment.InsertRefund(tx, payment.Refund{
		OrderID: o.ID, Amount: seen.Amount, Currency: seen.Currency, Destination: payment.ToOriginal,
		Origin: payment.FromSurplus, IntentID: database.NullText(seen.IntentID), SurplusCharge: database.NullText(seen.ChargeID),
	})
	if err != nil || refund == nil {
		return err
	}
	if _, err := payment.Refunds.Postpone(tx, refund.ID, 0, false); err != nil {
		return err
	}
	if err := noteRefund(tx, *refund, "started", why); err != nil {
		return err
	}
	return flag(tx, o.ID, finding.SurplusCharge, seen.ChargeID, why,
		"A charge of %d %s paid nothing, so it is being refunded.", seen.Amount, seen.Currency)
}

func absorbRefund(tx database.Tx, o order.Order, live payment.Payment, seen RefundReport, why cause) error {
	refund, err := payment.MatchRefund(tx.DB, seen.ProviderID, seen.RefundID)
	if err != nil {
		return err
	}
	if refund != nil && is(refund.IntentID, seen.IntentID) {
		return applyRefund(tx, o, *refund, seen, why)
	}

	err = flag(tx, o.ID, finding.OutsideRefund, seen.ProviderID, why,
		"A refund of %d %s was made at the provider, not through the shop.", seen.Amount, seen.Currency)
	if err != nil || live.Status != payment.Succeeded || !is(live.IntentID, seen.IntentID) || seen.Amount <= 0 {
		return err
	}
	// The money has gone, so it is recorded even if that takes the order past what was paid.
	refund, err = payment.InsertRefund(tx, payment.Refund{
		OrderID: o.ID, Amount: seen.Amount, Currency: seen.Currency, Destination: payment.ToOriginal,
		Origin: payment.FromProvider, IntentID: live.IntentID, ProviderID: database.NullText(seen.ProviderID),
	})
	if err != nil || refund == nil {
		return err
	}
	return settleRefund(tx, o, refund.ID, seen.Status, seen.FailureCode, why)
}

func absorbDispute(tx database.Tx, o order.Order, live payment.Payment, seen DisputeReport, why cause) error {
	err := flag(tx, o.ID, finding.Dispute, seen.ProviderID, why, "The shopper has disputed a charge. Answer it at the provider.")
	if err != nil || !is(live.IntentID, seen.IntentID) {
		return err
	}
	changed, err := payment.SetDispute(tx, live.ID, seen.State)
	if err != nil || !changed {
		return err
	}
	if o.Status == order.Cancelled && live.Disputed() && seen.State == payment.DisputeWon {
		err := flag(tx, o.ID, finding.Dispute, seen.ProviderID+" won", why,
			"The dispute is won, so the shop has the money of a cancelled order again. Refund what is left.")
		if err != nil {
			return err
		}
	}
	return order.Note(tx, o.ID, "dispute", "Dispute "+string(seen.State), why.name)
}

// is reports whether we have stored this id.
func is(stored database.NullText, id string) bool { return stored != "" && string(stored) == id }
