package sandbox

import "time"

// attempt is how a card is tried.
type attempt struct {
	origin, returnURL string
	nobodyToAsk       bool // 3-D Secure cannot be shown, so it declines
}

var needsShopper = &decline{
	"authentication_required", "authentication_required", "Your card was declined. This transaction requires authentication.",
}

// tryCard takes an edited intent to succeeded, to requires_action, or back to
// requires_payment_method.
func (s *Server) tryCard(pi *intent, how attempt) *intent {
	pi.LastPaymentError, pi.NextAction = nil, nil
	switch {
	case !cardOf(pi.PaymentMethod).authenticate:
		return s.chargeCard(pi)
	case how.nobodyToAsk:
		return s.declineCharge(pi, needsShopper)
	}
	page := how.origin + AuthenticationPath + pi.ID
	pi.NextAction = &nextAction{Type: "redirect_to_url", RedirectToURL: &redirectToURL{URL: page, ReturnURL: how.returnURL}}
	if how.returnURL == "" {
		pi.NextAction = &nextAction{
			Type: "use_stripe_sdk", UseStripeSDK: map[string]string{"type": "three_d_secure_redirect", "stripe_js": page},
		}
	}
	return s.moveIntent(pi, requiresAction, "payment_intent.requires_action")
}

// authenticate ends the 3-D Secure challenge of an intent.
func (s *Server) authenticate(id string, pass bool) (*intent, error) {
	stored := s.intents.get(id)
	switch {
	case stored == nil:
		return nil, noSuch("payment_intent", id, "id")
	case stored.Status != requiresAction:
		return stored, refused("payment_intent_unexpected_state", "This payment is not waiting for 3-D Secure: its status is %s.", stored.Status)
	}
	pi := edit(stored)
	pi.NextAction = nil
	if pass {
		return s.chargeCard(pi), nil
	}
	return s.failIntent(pi, &apiError{
		Type: invalidRequest, Code: "payment_intent_authentication_failure",
		Message: "The card failed 3-D Secure authentication. Try again, or use another card.",
	}), nil
}

func newCharge(pi *intent, status string) *charge {
	return &charge{
		ID: newID("ch"), Object: "charge", Status: status, Created: time.Now().Unix(),
		Amount: pi.Amount, Currency: pi.Currency, Description: pi.Description, Metadata: pi.Metadata,
		PaymentIntent: pi.ID, PaymentMethod: pi.PaymentMethod,
	}
}

// chargeCard is the only place where money comes in.
func (s *Server) chargeCard(pi *intent) *intent {
	card := cardOf(pi.PaymentMethod)
	if card.decline != nil {
		return s.declineCharge(pi, card.decline)
	}
	ch := newCharge(pi, succeeded)
	ch.Paid, ch.Captured, ch.AmountCaptured = true, true, ch.Amount
	ch.BalanceTransaction = text(s.book("charge", "charge", ch.ID, ch.Amount, ch.Currency).ID)
	s.put(entry{Charge: ch})

	pi.LatestCharge, pi.AmountReceived = text(ch.ID), pi.Amount
	s.moveIntent(pi, succeeded, "payment_intent.succeeded")
	if id := s.sessionOfIntent[pi.ID]; id != "" {
		s.markSessionPaid(s.sessions.get(id))
	}
	if card.disputed {
		s.openDispute(ch)
	}
	return pi
}

func (s *Server) declineCharge(pi *intent, why *decline) *intent {
	ch := newCharge(pi, failed)
	ch.FailureCode, ch.FailureMessage = text(why.code), text(why.message)
	s.put(entry{Charge: ch})
	pi.LatestCharge = text(ch.ID)
	return s.failIntent(pi, &apiError{
		Type: "card_error", Code: why.code, DeclineCode: why.declineCode, Message: why.message, Charge: ch.ID,
	})
}

// failIntent leaves the intent alive: with another card it can still succeed.
func (s *Server) failIntent(pi *intent, why *apiError) *intent {
	pi.LastPaymentError, pi.PaymentMethod = why, ""
	return s.moveIntent(pi, requiresPaymentMethod, "payment_intent.payment_failed")
}

// book adds a row to the settlement report. The sandbox takes no fee, and
// settles in the currency of the charge.
func (s *Server) book(kind, category, source string, amount int64, currency string) *transaction {
	now := time.Now().Unix()
	tx := &transaction{
		ID: newID("txn"), Object: "balance_transaction", Type: kind, ReportingCategory: category, Source: text(source),
		Amount: amount, Net: amount, Currency: currency, Created: now, AvailableOn: now,
		BalanceType: "payments", Status: "available",
	}
	s.put(entry{Transaction: tx})
	return tx
}

// paidCharge finds a successful charge by its own id or by its intent's.
func (s *Server) paidCharge(id string) (*charge, error) {
	ch := s.charges.get(id)
	if pi := s.intents.get(id); pi != nil {
		ch = s.charges.get(string(pi.LatestCharge))
	} else if ch == nil {
		return nil, noSuch("charge or payment_intent", id, "id")
	}
	if ch == nil || !ch.Paid {
		return nil, refused("", "%s does not have a successful charge.", id)
	}
	return ch, nil
}
