package sandbox

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Stripe's limits on a Checkout Session.
const (
	shortestSession   = 30 * time.Minute
	longestSession    = 24 * time.Hour
	maxLineItems      = 100
	maxQuantity       = 999_999
	maxReferenceBytes = 200
)

// sessionTerms is what a Checkout Session was given but does not show.
type sessionTerms struct {
	Session           string            `json:"session"`
	Items             []lineItem        `json:"items"`
	IntentMetadata    map[string]string `json:"intent_metadata"`
	IntentDescription text              `json:"intent_description"`
	ReceiptEmail      text              `json:"receipt_email"`
}

type lineItem struct {
	Name     string `json:"name"`
	Quantity int64  `json:"quantity"`
	Amount   int64  `json:"amount"`
}

func (s *Server) createSession(r *request) (any, error) {
	r.require("mode", "success_url")
	r.onlyCards()
	r.oneOf("ui_mode", "hosted_page")
	r.oneOf("submit_type", "auto", "book", "donate", "pay")
	r.boolean("adaptive_pricing[enabled]")
	if len(r.Get("client_reference_id")) > maxReferenceBytes {
		r.fail("", "client_reference_id", "Invalid client_reference_id: must be at most %d characters.", maxReferenceBytes)
	}
	now, id := time.Now(), newID("cs_test")
	cs := &session{
		ID: id, Object: "checkout.session", Mode: r.oneOf("mode", "payment"), PaymentMethodTypes: cardOnly,
		Status: sessionOpen, PaymentStatus: "unpaid", Created: now.Unix(), ExpiresAt: r.expiry(now),
		URL: text(r.origin + CheckoutPath + id), SuccessURL: r.webURL("success_url"), CancelURL: text(r.webURL("cancel_url")),
		ClientReferenceID: text(r.Get("client_reference_id")), CustomerEmail: r.email("customer_email"),
		Metadata: r.metadata("metadata", nil),
	}
	terms := &sessionTerms{
		Session: id, Items: r.lineItems(cs),
		IntentMetadata:    r.metadata("payment_intent_data[metadata]", nil),
		IntentDescription: text(r.Get("payment_intent_data[description]")),
		ReceiptEmail:      r.email("payment_intent_data[receipt_email]"),
	}
	if r.err != nil {
		return nil, r.err
	}
	s.put(entry{Terms: terms})
	s.put(entry{Session: cs})
	return cs, nil
}

func (r *request) expiry(now time.Time) int64 {
	earliest, latest := now.Add(shortestSession).Unix(), now.Add(longestSession).Unix()
	at := r.integer("expires_at", latest)
	if at < earliest || at > latest {
		r.fail("", "expires_at", "expires_at must be from 30 minutes to 24 hours after the Checkout Session is created.")
	}
	return at
}

// lineItems reads the items, and sets the currency and total of cs from them.
func (r *request) lineItems(cs *session) []lineItem {
	var items []lineItem
	for i, last := 0, r.lastIndex("line_items"); i <= last && r.err == nil; i++ {
		quantity, price := fmt.Sprintf("line_items[%d][quantity]", i), fmt.Sprintf("line_items[%d][price_data]", i)
		r.require(quantity, price+"[currency]", price+"[unit_amount]", price+"[product_data][name]")
		count, unit, currency := r.positive(quantity, 0), r.integer(price+"[unit_amount]", 0), r.currency(price+"[currency]")
		if cs.Currency = cmp.Or(cs.Currency, currency); currency != cs.Currency {
			r.fail("", price+"[currency]", "All line items must have the same currency.")
		}
		if i == maxLineItems || count > maxQuantity || unit < 0 || unit > maxAmount {
			r.fail("", "line_items", "Give at most %d items, each with a quantity up to %d and a unit_amount from 0 to %d.",
				maxLineItems, maxQuantity, maxAmount)
		}
		items = append(items, lineItem{Name: r.Get(price + "[product_data][name]"), Quantity: count, Amount: count * unit})
		cs.AmountTotal += count * unit
	}
	cs.AmountSubtotal = cs.AmountTotal
	r.chargeable("line_items", cs.AmountTotal, cs.Currency)
	return items
}

// lastIndex returns the highest index given for an array, or 0.
func (p *params) lastIndex(array string) (last int) {
	for name := range p.Values {
		if rest, ok := strings.CutPrefix(name, array+"["); ok {
			digits, _, _ := strings.Cut(rest, "]")
			index, _ := strconv.Atoi(digits) // with no index, the item at 0 is found missing
			last = max(last, index)
		}
	}
	return last
}

func (s *Server) expireSession(r *request) (any, error) {
	cs, err := s.openSession(r.id)
	if err != nil {
		return nil, err
	}
	return s.expire(cs), nil
}

// openSession returns the session, with an error unless it is open.
func (s *Server) openSession(id string) (*session, error) {
	cs := s.sessions.get(id)
	switch {
	case cs == nil:
		return nil, noSuch("checkout.session", id, "id")
	case cs.Status != sessionOpen:
		return cs, refused("", "This Checkout Session is not open: it has a status of %s.", cs.Status)
	}
	return cs, nil
}

func (s *Server) expireSessions(now time.Time) {
	for id := range s.openSessions {
		if cs := s.sessions.get(id); cs.ExpiresAt <= now.Unix() {
			s.expire(cs)
		}
	}
}

// expire also cancels the intent, so a 3-D Secure page left open cannot charge.
func (s *Server) expire(cs *session) *session {
	if pi := s.intents.get(string(cs.PaymentIntent)); pi != nil {
		s.cancel(pi, "expired")
	}
	return s.closeSession(edit(cs), sessionExpired, "checkout.session.expired")
}

func (s *Server) closeSession(cs *session, status, event string) *session {
	cs.Status, cs.URL = status, ""
	s.put(entry{Session: cs})
	s.emit(event, cs)
	return cs
}

// sessionIntent returns a copy of the session's intent with this card on it.
// The intent is made at the first try, and gets none of the session's metadata.
func (s *Server) sessionIntent(cs *session, method text) *intent {
	pi := s.intents.get(string(cs.PaymentIntent))
	if pi == nil {
		terms := s.terms[cs.ID]
		pi = newIntent(cs.AmountTotal, cs.Currency, terms.IntentMetadata)
		pi.Description, pi.ReceiptEmail = terms.IntentDescription, terms.ReceiptEmail
		cs = edit(cs)
		cs.PaymentIntent = text(pi.ID)
		s.put(entry{Session: cs})
	}
	pi = edit(pi)
	pi.PaymentMethod, pi.LastPaymentError, pi.NextAction = method, nil, nil
	return pi
}

func (s *Server) markSessionPaid(stored *session) {
	cs, event := edit(stored), "checkout.session.completed"
	if cs.Status == sessionComplete {
		event = "checkout.session.async_payment_succeeded"
	}
	cs.PaymentStatus = "paid"
	s.closeSession(cs, sessionComplete, event)
}
