package sandbox

import (
	"net/url"
	"path"
)

// This file plays everyone but the shop: the shopper, the bank, another
// program on the account, and Stripe's own bookkeeping.

const (
	workingCard  = "pm_card_visa"
	maxNoiseRows = 100_000 // a thousand pages of the report
)

// SessionOutcome is how a shopper's visit to the hosted page ends.
type SessionOutcome string

// AsyncPending completes a session unpaid, as a bank debit does. Paid or
// AsyncFailed can follow it.
const (
	Paid         SessionOutcome = "paid"
	AsyncPending SessionOutcome = "async_pending"
	AsyncFailed  SessionOutcome = "async_failed"
)

// CompleteSession ends a Checkout Session, given its id or its page's URL.
func (s *Server) CompleteSession(session string, outcome SessionOutcome) error {
	if outcome != Paid && outcome != AsyncPending && outcome != AsyncFailed {
		return invalid("", "outcome", "The outcome is one of %s, %s and %s.", Paid, AsyncPending, AsyncFailed)
	}
	return s.update(func() error {
		cs, err := s.openSession(path.Base(session))
		if err != nil && (outcome == AsyncPending || !s.awaitsBank(cs)) {
			return err
		}
		pi := s.sessionIntent(cs, workingCard)
		if outcome == Paid {
			s.chargeCard(pi)
			return nil
		}
		if cs.Status == sessionOpen {
			s.moveIntent(edit(pi), processing, "payment_intent.processing")
			cs = s.closeSession(edit(s.sessions.get(cs.ID)), sessionComplete, "checkout.session.completed")
		}
		if outcome == AsyncFailed {
			s.declineCharge(pi, declinedAs("generic_decline"))
			s.emit("checkout.session.async_payment_failed", cs)
		}
		return nil
	})
}

func (s *Server) awaitsBank(cs *session) bool {
	return cs != nil && cs.Status == sessionComplete && s.intents.get(string(cs.PaymentIntent)).Status == processing
}

// Authenticate passes or fails 3-D Secure, given the intent's id or the URL of
// its challenge page.
func (s *Server) Authenticate(intent string, pass bool) error {
	return s.update(func() error {
		_, err := s.authenticate(path.Base(intent), pass)
		return err
	})
}

// OutsideCharge makes a successful charge, with its intent and its event, that
// no API call asked for.
func (s *Server) OutsideCharge(amount int64, currency string, metadata map[string]string) (made Charge, err error) {
	p := params{Values: url.Values{"currency": {currency}}}
	pi := newIntent(amount, p.currency("currency"), cloneMetadata(metadata))
	if p.chargeable("amount", amount, pi.Currency); p.err != nil {
		return made, p.err
	}
	pi.PaymentMethod = workingCard
	err = s.update(func() error {
		made = s.summarize(s.charges.get(string(s.chargeCard(pi).LatestCharge)))
		return nil
	})
	return made, err
}

// AlterCharge changes the amount of a charge, of its intent and of its row in
// the report, and sends no event.
func (s *Server) AlterCharge(payment string, amount int64) error {
	return s.updateCharge(payment, func(stored *charge) error {
		if amount < max(1, stored.AmountRefunded) || amount > maxAmount {
			return invalid("", "amount", "The amount is from %d to %d.", max(1, stored.AmountRefunded), maxAmount)
		}
		ch, pi := edit(stored), edit(s.intents.get(stored.PaymentIntent))
		tx := edit(s.transactions.get(string(ch.BalanceTransaction)))
		ch.Amount, ch.AmountCaptured, ch.Refunded = amount, amount, amount == ch.AmountRefunded
		pi.Amount, pi.AmountReceived = amount, amount
		tx.Amount, tx.Net = amount, amount
		s.put(entry{Charge: ch})
		s.put(entry{Intent: pi})
		s.put(entry{Transaction: tx})
		return nil
	})
}

// HideBalanceTransaction leaves the rows of a charge, an intent, a refund or a
// dispute out of the report, as if they lagged; or brings them back.
func (s *Server) HideBalanceTransaction(source string, hide bool) error {
	return s.update(func() error {
		if s.refunds.get(source) == nil && s.disputes.get(source) == nil {
			ch, err := s.paidCharge(source)
			if err != nil {
				return err
			}
			source = ch.ID
		}
		if hide {
			s.put(entry{Hide: source})
		} else {
			s.put(entry{Show: source})
		}
		return nil
	})
}

// AddBalanceNoise adds rows that belong to no payment: Stripe's fees and
// payouts, in turn.
func (s *Server) AddBalanceNoise(rows int) error {
	if rows < 1 || rows > maxNoiseRows {
		return invalid("", "rows", "rows is from 1 to %d.", maxNoiseRows)
	}
	return s.update(func() error {
		for i := range rows {
			if i%2 == 0 {
				s.book("stripe_fee", "fee", "", -25, "usd")
			} else {
				s.book("payout", "payout", "", -1000, "usd")
			}
		}
		return nil
	})
}

// updateCharge runs change on the successful charge behind a charge or intent id.
func (s *Server) updateCharge(payment string, change func(*charge) error) error {
	return s.update(func() error {
		ch, err := s.paidCharge(payment)
		if err != nil {
			return err
		}
		return change(ch)
	})
}
