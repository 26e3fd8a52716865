package sandbox

import "time"

// refundTakes is how long a refund stays pending, or seems to have succeeded
// before it fails: long enough to be seen, short enough to wait for.
const refundTakes = 2 * time.Second

func (s *Server) createRefund(r *request) (any, error) {
	amount := r.positive("amount", 0)
	reason := r.oneOf("reason", "duplicate", "fraudulent", "requested_by_customer")
	metadata := r.metadata("metadata", nil)
	id := s.intentFilter(r)
	switch {
	case r.Has("charge") == r.Has("payment_intent"):
		r.fail("", "", "Give exactly one of payment_intent and charge.")
	case r.Has("charge"):
		if id = r.Get("charge"); s.charges.get(id) == nil {
			return nil, noSuch("charge", id, "charge")
		}
	}
	if r.err != nil {
		return nil, r.err
	}
	ch, err := s.paidCharge(id)
	if err != nil {
		return nil, err
	}
	if r.divisible("amount", amount, ch.Currency); r.err != nil {
		return nil, r.err
	}
	return s.refund(ch, amount, text(reason), metadata)
}

// refund gives back amount, or with 0 all that is left.
func (s *Server) refund(ch *charge, amount int64, reason text, metadata map[string]string) (*refund, error) {
	left := ch.Amount - ch.AmountRefunded
	switch {
	case s.underDispute(ch):
		return nil, refused("charge_disputed", "Charge %s has been charged back; cannot issue a refund.", ch.ID)
	case left <= 0:
		return nil, refused("charge_already_refunded", "Charge %s has already been refunded.", ch.ID)
	case amount > left:
		err := refused("", "Refund amount (%s) is greater than unrefunded amount on charge (%s).",
			formatAmount(amount, ch.Currency), formatAmount(left, ch.Currency))
		err.Param = "amount"
		return nil, err
	case amount == 0:
		amount = left
	}
	re := &refund{
		ID: newID("re"), Object: "refund", Status: succeeded, Created: time.Now().Unix(),
		Amount: amount, Currency: ch.Currency, Charge: ch.ID, PaymentIntent: ch.PaymentIntent,
		Reason: reason, Metadata: metadata,
	}
	if cardOf(ch.PaymentMethod).refundPends {
		re.Status = pending
	}
	re.BalanceTransaction = text(s.book("refund", "refund", re.ID, -amount, re.Currency).ID)
	s.put(entry{Refund: re})
	s.emit("refund.created", re)
	s.emit("charge.refunded", s.addRefunded(ch, amount))
	return re, nil
}

func (s *Server) addRefunded(stored *charge, amount int64) *charge {
	ch := edit(stored)
	ch.AmountRefunded += amount
	ch.Refunded = ch.AmountRefunded >= ch.Amount
	s.put(entry{Charge: ch})
	return ch
}

// resolveRefunds takes the refunds that are due by then to their last status.
func (s *Server) resolveRefunds(by time.Time) {
	for id, due := range s.refundsDue {
		if due.After(by) {
			continue
		}
		re := edit(s.refunds.get(id))
		if re.Status != pending {
			s.failRefund(re)
			continue
		}
		re.Status = succeeded
		s.put(entry{Refund: re})
		s.emit("refund.updated", re)
	}
}

// failRefund announces one change as two events, as Stripe does.
func (s *Server) failRefund(re *refund) {
	re.Status, re.FailureReason = failed, "expired_or_canceled_card"
	re.FailureTransaction = s.book("refund_failure", "refund_failure", re.ID, re.Amount, re.Currency).ID
	s.put(entry{Refund: re})
	s.addRefunded(s.charges.get(re.Charge), -re.Amount)
	s.emit("refund.updated", re)
	s.emit("refund.failed", re)
}

// HoldRefunds keeps pending and failing refunds as they are, or lets them
// resolve by themselves again.
func (s *Server) HoldRefunds(hold bool) {
	s.locked(func() { s.refundsHeld = hold })
}

// ResolveRefunds ends every pending and failing refund now, held or not.
func (s *Server) ResolveRefunds() error {
	return s.update(func() error {
		s.resolveRefunds(time.Now().Add(refundTakes))
		return nil
	})
}

// DashboardRefund refunds a charge or an intent as a person would at Stripe,
// with no metadata. An amount of 0 is all that is left.
func (s *Server) DashboardRefund(payment string, amount int64) (made Refund, err error) {
	if amount < 0 {
		return made, invalid("", "amount", "The amount cannot be negative.")
	}
	err = s.updateCharge(payment, func(ch *charge) error {
		re, err := s.refund(ch, amount, "requested_by_customer", map[string]string{})
		if err == nil {
			made = re.summary()
		}
		return err
	})
	return made, err
}
