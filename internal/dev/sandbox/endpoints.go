package sandbox

import (
	"net/http"
	"strings"
)

// Operation names an API call, for faults and hooks.
type Operation string

// The operations. A create with confirm=true is CreateIntent.
const (
	AnyOperation  Operation = "any"
	CreateIntent  Operation = "create_intent"
	ConfirmIntent Operation = "confirm_intent"
	GetIntent     Operation = "get_intent"
	CancelIntent  Operation = "cancel_intent"
	ListIntents   Operation = "list_intents"
	CreateSession Operation = "create_session"
	GetSession    Operation = "get_session"
	ExpireSession Operation = "expire_session"
	CreateRefund  Operation = "create_refund"
	GetRefund     Operation = "get_refund"
	ListRefunds   Operation = "list_refunds"
	GetCharge     Operation = "get_charge"
	ListCharges   Operation = "list_charges"
	GetDispute    Operation = "get_dispute"
	ListBalance   Operation = "list_balance"
)

type endpoint struct {
	operation Operation
	route     string
	returns   string // the kind of object, which decides what may be expanded
	accepts   string // patterns for params.allowOnly
	run       func(*Server, *request) (any, error)
}

const (
	listParams = `limit starting_after ending_before created created[gt] created[gte] created[lt] created[lte] `

	methodTypeParams = `payment_method_types[] allowed_payment_method_types[] `

	confirmParams = methodTypeParams + `payment_method return_url metadata[* receipt_email capture_method
		off_session error_on_requires_action use_stripe_sdk setup_future_usage
		payment_method_options[card][request_three_d_secure]
		shipping[name] shipping[phone] shipping[carrier] shipping[tracking_number]
		shipping[address][line1] shipping[address][line2] shipping[address][city]
		shipping[address][state] shipping[address][postal_code] shipping[address][country] `

	createIntentParams = `amount currency description confirm ` + confirmParams + `confirmation_method
		automatic_payment_methods[enabled] automatic_payment_methods[allow_redirects]
		statement_descriptor_suffix transfer_group`

	createSessionParams = `mode success_url cancel_url expires_at customer_email client_reference_id metadata[*
		payment_method_types[] locale submit_type ui_mode adaptive_pricing[enabled]
		payment_intent_data[metadata][* payment_intent_data[description] payment_intent_data[receipt_email]
		line_items[][quantity] line_items[][price_data][currency] line_items[][price_data][unit_amount]
		line_items[][price_data][product_data][name] line_items[][price_data][product_data][description]`
)

var endpoints = []endpoint{
	{CreateIntent, "POST /v1/payment_intents", "payment_intent", createIntentParams, (*Server).createIntent},
	{ConfirmIntent, "POST /v1/payment_intents/{id}/confirm", "payment_intent", confirmParams, (*Server).confirmIntent},
	{CancelIntent, "POST /v1/payment_intents/{id}/cancel", "payment_intent", "cancellation_reason", (*Server).cancelIntent},
	{GetIntent, "GET /v1/payment_intents/{id}", "payment_intent", "client_secret", get[intent]},
	{ListIntents, "GET /v1/payment_intents", "list of payment_intent", listParams, (*Server).listIntents},
	{CreateSession, "POST /v1/checkout/sessions", "checkout.session", createSessionParams, (*Server).createSession},
	{ExpireSession, "POST /v1/checkout/sessions/{id}/expire", "checkout.session", "", (*Server).expireSession},
	{GetSession, "GET /v1/checkout/sessions/{id}", "checkout.session", "", get[session]},
	{CreateRefund, "POST /v1/refunds", "refund", "payment_intent charge amount reason metadata[*", (*Server).createRefund},
	{GetRefund, "GET /v1/refunds/{id}", "refund", "", get[refund]},
	{ListRefunds, "GET /v1/refunds", "list of refund", listParams + "payment_intent charge", (*Server).listRefunds},
	{GetCharge, "GET /v1/charges/{id}", "charge", "", get[charge]},
	{ListCharges, "GET /v1/charges", "list of charge", listParams + "payment_intent", (*Server).listCharges},
	{GetDispute, "GET /v1/disputes/{id}", "dispute", "", get[dispute]},
	{ListBalance, "GET /v1/balance_transactions", "list of balance_transaction", listParams + "type source currency", (*Server).listBalance},
}

func (s *Server) routeAPI() {
	for _, e := range endpoints {
		accepted := strings.Fields(e.accepts + " expand[]")
		s.mux.HandleFunc(e.route, s.withKey(func(w http.ResponseWriter, r *http.Request) {
			s.serve(w, s.readRequest(r, &e, accepted))
		}))
	}
	s.mux.HandleFunc("/v1/", s.withKey(unknownRoute))
}

func unknownRoute(w http.ResponseWriter, r *http.Request) {
	err := invalid("", "", "Unrecognized request URL (%s: %s). The sandbox serves only part of Stripe's API.", r.Method, r.URL.Path)
	err.status = http.StatusNotFound
	failure(err).write(w)
}

func get[T any](s *Server, r *request) (any, error) {
	if object, ok := s.find(r.id).(*T); ok {
		return object, nil
	}
	return nil, noSuch(r.returns, r.id, "id")
}
