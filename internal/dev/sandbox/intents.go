package sandbox

import (
	"cmp"
	"net/http"
	"time"
)

func newIntent(amount int64, currency string, metadata map[string]string) *intent {
	id := newID("pi")
	return &intent{
		ID: id, Object: "payment_intent", ClientSecret: newID(id + "_secret"),
		Amount: amount, Currency: currency, Metadata: metadata, Created: time.Now().Unix(),
		CaptureMethod: "automatic", PaymentMethodTypes: cardOnly, Status: requiresPaymentMethod,
	}
}

func (s *Server) createIntent(r *request) (any, error) {
	r.require("amount", "currency")
	pi := newIntent(r.positive("amount", 0), r.currency("currency"), nil)
	r.chargeable("amount", pi.Amount, pi.Currency)
	r.oneOf("confirmation_method", "automatic")
	pi.Description = text(r.Get("description"))
	pi.AutomaticMethods = r.automaticMethods()
	how := r.confirmation(pi)
	confirm := r.boolean("confirm")
	for _, name := range []string{"return_url", "off_session", "error_on_requires_action"} {
		if r.Has(name) && !confirm {
			r.fail("", name, "%s can only be given when confirm is true.", name)
		}
	}
	switch {
	case r.err != nil:
		return nil, r.err
	case confirm:
		return s.confirm(r, pi, how)
	case pi.PaymentMethod != "":
		pi.Status = requiresConfirmation
	}
	s.put(entry{Intent: pi})
	return pi, nil
}

// automaticMethods is on by default, as at Stripe. The account has only cards
// enabled, so it never calls for a return_url.
func (r *request) automaticMethods() *automaticMethods {
	const enabled, redirects = "automatic_payment_methods[enabled]", "automatic_payment_methods[allow_redirects]"
	typesGiven := len(r.array("payment_method_types")) > 0
	if r.Has(redirects) {
		r.require(enabled)
	}
	if !r.Has(enabled) && typesGiven {
		return nil
	}
	if r.Has(enabled) && !r.boolean(enabled) {
		return &automaticMethods{}
	}
	if typesGiven {
		r.fail("parameters_exclusive", enabled, "Give only one of automatic_payment_methods and payment_method_types.")
	}
	return &automaticMethods{Enabled: true, AllowRedirects: cmp.Or(r.oneOf(redirects, "always", "never"), "always")}
}

// confirmation reads what create and confirm share into a copy of an intent.
func (r *request) confirmation(pi *intent) attempt {
	r.onlyCards()
	r.oneOf("setup_future_usage", "", "on_session", "off_session")
	r.boolean("use_stripe_sdk")
	pi.CaptureMethod = cmp.Or(r.oneOf("capture_method", "automatic", "automatic_async"), pi.CaptureMethod)
	pi.ReceiptEmail = cmp.Or(r.email("receipt_email"), pi.ReceiptEmail)
	pi.Metadata = r.metadata("metadata", pi.Metadata)
	if method := text(r.Get("payment_method")); r.Has("payment_method") {
		if pi.PaymentMethod = method; cardOf(method) == nil {
			// The value is not repeated: it could be a card number.
			r.fail("resource_missing", "payment_method", "No such PaymentMethod. Use a test one, such as pm_card_visa.")
		}
	}
	r.oneOf("payment_method_options[card][request_three_d_secure]", "automatic")
	return attempt{
		origin:    r.origin,
		returnURL: r.webURL("return_url"),
		nobodyToAsk: r.boolean("error_on_requires_action") ||
			r.Get("off_session") == "one_off" || r.Get("off_session") == "recurring" || r.boolean("off_session"),
	}
}

func (r *request) onlyCards() {
	for _, name := range []string{"payment_method_types", "allowed_payment_method_types"} {
		for _, kind := range r.array(name) {
			if kind != "card" {
				r.fail("", name, "The payment method type %q is invalid: the sandbox takes only card.", kind)
			}
		}
	}
}

func (s *Server) confirmIntent(r *request) (any, error) {
	stored := s.intents.get(r.id)
	if stored == nil {
		return nil, noSuch("payment_intent", r.id, "id")
	}
	pi := edit(stored)
	how := r.confirmation(pi)
	if err := cmp.Or(r.err, s.mayChange(stored, "confirm")); err != nil {
		return nil, err
	}
	return s.confirm(r, pi, how)
}

// confirm tries the card, and answers as the API does.
func (s *Server) confirm(r *request, pi *intent, how attempt) (any, error) {
	if pi.PaymentMethod == "" {
		err := refused("payment_intent_unexpected_state", "You cannot confirm this PaymentIntent because it has no payment method.")
		err.PaymentIntent = s.intents.get(pi.ID)
		return nil, err
	}
	firstEvent := len(s.events.rows)
	pi = s.tryCard(pi, how)
	switch {
	case pi.LastPaymentError != nil:
		err := edit(pi.LastPaymentError)
		err.status, err.began, err.PaymentIntent = http.StatusPaymentRequired, true, pi
		return nil, err
	case pi.Status == succeeded && s.faults.fire(Processing, r.target()) != nil:
		r.repliesAfter = s.events.rows[firstEvent].ID
		stale := edit(pi)
		stale.Status, stale.AmountReceived = processing, 0
		s.emit("payment_intent.processing", stale)
		return stale, nil
	}
	return pi, nil
}

func (s *Server) cancelIntent(r *request) (any, error) {
	pi := s.intents.get(r.id)
	if pi == nil {
		return nil, noSuch("payment_intent", r.id, "id")
	}
	reason := r.oneOf("cancellation_reason", "abandoned", "duplicate", "fraudulent", "requested_by_customer")
	if err := cmp.Or(r.err, s.mayChange(pi, "cancel")); err != nil {
		return nil, err
	}
	return s.cancel(pi, reason), nil
}

// mayChange is why an intent charges at most once: nothing leads out of
// succeeded or canceled.
func (s *Server) mayChange(pi *intent, verb string) error {
	var err *apiError
	switch {
	case pi.Status == succeeded || pi.Status == canceled || pi.Status == processing:
		err = refused("payment_intent_unexpected_state", "You cannot %s this PaymentIntent because it has a status of %s.", verb, pi.Status)
	case s.sessionOfIntent[pi.ID] != "":
		err = refused("", "You cannot %s a PaymentIntent that Checkout created. Expire its Checkout Session instead.", verb)
	default:
		return nil
	}
	err.PaymentIntent = pi
	return err
}

func (s *Server) cancel(stored *intent, reason string) *intent {
	pi := edit(stored)
	pi.CanceledAt, pi.CancellationReason, pi.NextAction = new(time.Now().Unix()), text(reason), nil
	return s.moveIntent(pi, canceled, "payment_intent.canceled")
}

// moveIntent stores an edited intent in a new status, and announces it.
func (s *Server) moveIntent(pi *intent, status, event string) *intent {
	pi.Status = status
	s.put(entry{Intent: pi})
	s.emit(event, pi)
	return pi
}
