package checkout

import (
	"cmp"
	"fmt"

	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/shop/finding"
	"github.com/oncecart/oncecart/internal/shop/inventory"
	"github.com/oncecart/oncecart/internal/shop/order"
	"github.com/oncecart/oncecart/internal/shop/payment"
)

const canceled = "canceled"

// settle applies an attempt's final outcome to its locked order, at most once.
//
// The same news comes as a reply, a webhook, a poll and a row of the settlement
// report, in any order. All four end here, where the payment's own status lets
// the first through and makes the rest change nothing.
func settle(tx database.Tx, o order.Order, p payment.Payment, seen AttemptReport, why cause) error {
	if seen.State == Dead {
		return fail(tx, o, p.ID, payment.Pending, cmp.Or(seen.FailureCode, canceled), why)
	}
	if !seen.covers(p) {
		return flag(tx, o.ID, finding.AmountMismatch, seen.IntentID, why,
			"We asked for %d %s, and the provider charged %d %s.", p.Amount, p.Currency, seen.Amount, seen.Currency)
	}

	succeeded, err := payment.Succeed(tx, p.ID, seen.IntentID)
	if err != nil || succeeded == nil {
		return err
	}
	if err := noteOutcome(tx, *succeeded, "succeeded", why); err != nil {
		return err
	}
	if why.reconciliation != nil {
		err := flag(tx, o.ID, finding.MissedCharge, seen.IntentID, why, "The charge had gone unnoticed. It has now paid its order.")
		if err != nil {
			return err
		}
	}
	return markPaid(tx, &o, why)
}

// refundMischarge ends an attempt that was charged the wrong amount, and has since been
// given up. It can neither pay its order nor be cancelled at the provider, so it
// would hold the order's stock for ever.
func refundMischarge(tx database.Tx, o order.Order, p payment.Payment, seen AttemptReport, why cause) error {
	if current, err := payment.Get(tx.DB, p.ID); err != nil || !current.Open() {
		return err
	}
	if err := fail(tx, o, p.ID, payment.Pending, canceled, why); err != nil {
		return err
	}
	return refundSurplus(tx, o, seen, why)
}

func markPaid(tx database.Tx, o *order.Order, why cause) error {
	if err := move(tx, o, order.PendingPayment, order.Paid, why); err != nil {
		return err
	}
	if err := inventory.MarkPaid(tx, o.ID); err != nil {
		return err
	}
	return emit(tx, OrderPaid, eventOf(*o))
}

// fail ends an attempt that cannot succeed. The order stays open for another.
func fail(tx database.Tx, o order.Order, id uuid.UUID, from payment.Status, code string, why cause) error {
	failed, err := payment.Fail(tx, id, from, code)
	if err != nil || failed == nil {
		return err
	}
	if err := noteOutcome(tx, *failed, "failed: "+string(failed.FailureCode), why); err != nil {
		return err
	}
	event := eventOf(o)
	event.Payment = failed
	return emit(tx, PaymentFailed, event)
}

func noteOutcome(tx database.Tx, p payment.Payment, outcome string, why cause) error {
	if p.Tries > 0 { // none is flagged before recovery has tried
		if err := finding.Withdraw(tx, finding.UnknownOutcome, p.ID.String()); err != nil {
			return err
		}
	}
	return notePayment(tx, p, outcome, why)
}

// move makes a transition that has to happen, and keeps o up to date.
func move(tx database.Tx, o *order.Order, from, to order.Status, why cause) error {
	moved, err := order.Transition(tx, o.ID, from, to, why.name)
	if err != nil {
		return err
	}
	if !moved {
		return order.Illegal(o.Status, to)
	}
	o.Status = to
	return nil
}

func flag(tx database.Tx, orderID uuid.UUID, kind finding.Kind, subject string, why cause, format string, args ...any) error {
	return finding.Record(tx, finding.Finding{
		Kind: kind, Subject: subject, OrderID: orderID, ReconciliationID: why.reconciliation,
		Detail: fmt.Sprintf(format, args...),
	})
}
