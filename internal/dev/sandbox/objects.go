package sandbox

import "encoding/json"

// The types here are Stripe's objects as they go over the wire, with the
// fields that a checkout reads and those that Stripe's OpenAPI file requires.
// A stored object is never changed: a change stores a copy. So an event or a
// stored reply is one pointer, and is encoded without the lock.

// text is a string that is null when empty.
type text string

func (t text) MarshalJSON() ([]byte, error) {
	if t == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(t))
}

// The statuses that more than one file speaks of.
const (
	requiresPaymentMethod = "requires_payment_method"
	requiresConfirmation  = "requires_confirmation"
	requiresAction        = "requires_action"
	processing            = "processing"
	pending               = "pending"
	succeeded             = "succeeded"
	failed                = "failed"
	canceled              = "canceled"

	sessionOpen     = "open"
	sessionComplete = "complete"
	sessionExpired  = "expired"
)

var cardOnly = []string{"card"}

type intent struct {
	ID                 string            `json:"id"`
	Object             string            `json:"object"`
	Amount             int64             `json:"amount"`
	AmountReceived     int64             `json:"amount_received"`
	AutomaticMethods   *automaticMethods `json:"automatic_payment_methods"`
	CanceledAt         *int64            `json:"canceled_at"`
	CancellationReason text              `json:"cancellation_reason"`
	CaptureMethod      string            `json:"capture_method"`
	ClientSecret       string            `json:"client_secret"`
	Created            int64             `json:"created"`
	Currency           string            `json:"currency"`
	Description        text              `json:"description"`
	LastPaymentError   *apiError         `json:"last_payment_error"`
	LatestCharge       text              `json:"latest_charge"`
	Livemode           bool              `json:"livemode"`
	Metadata           map[string]string `json:"metadata"`
	NextAction         *nextAction       `json:"next_action"`
	PaymentMethod      text              `json:"payment_method"`
	PaymentMethodTypes []string          `json:"payment_method_types"`
	ReceiptEmail       text              `json:"receipt_email"`
	Status             string            `json:"status"`
}

type automaticMethods struct {
	Enabled        bool   `json:"enabled"`
	AllowRedirects string `json:"allow_redirects,omitempty"`
}

type nextAction struct {
	Type          string            `json:"type"`
	RedirectToURL *redirectToURL    `json:"redirect_to_url,omitempty"`
	UseStripeSDK  map[string]string `json:"use_stripe_sdk,omitempty"`
}

type redirectToURL struct {
	URL       string `json:"url"`
	ReturnURL string `json:"return_url"`
}

type charge struct {
	ID                 string            `json:"id"`
	Object             string            `json:"object"`
	Amount             int64             `json:"amount"`
	AmountCaptured     int64             `json:"amount_captured"`
	AmountRefunded     int64             `json:"amount_refunded"`
	BalanceTransaction text              `json:"balance_transaction"`
	BillingDetails     struct{}          `json:"billing_details"`
	Created            int64             `json:"created"`
	Currency           string            `json:"currency"`
	Description        text              `json:"description"`
	FailureCode        text              `json:"failure_code"`
	FailureMessage     text              `json:"failure_message"`
	Metadata           map[string]string `json:"metadata"`
	PaymentIntent      string            `json:"payment_intent"`
	PaymentMethod      text              `json:"payment_method"`
	Status             string            `json:"status"`
	Captured           bool              `json:"captured"`
	Disputed           bool              `json:"disputed"`
	Livemode           bool              `json:"livemode"`
	Paid               bool              `json:"paid"`
	Refunded           bool              `json:"refunded"`
}

type session struct {
	ID             string `json:"id"`
	Object         string `json:"object"`
	AmountSubtotal int64  `json:"amount_subtotal"`
	AmountTotal    int64  `json:"amount_total"`
	AutomaticTax   struct {
		Enabled bool `json:"enabled"`
	} `json:"automatic_tax"`
	CancelURL          text              `json:"cancel_url"`
	ClientReferenceID  text              `json:"client_reference_id"`
	Created            int64             `json:"created"`
	Currency           string            `json:"currency"`
	CustomFields       [0]struct{}       `json:"custom_fields"`
	CustomText         struct{}          `json:"custom_text"`
	CustomerEmail      text              `json:"customer_email"`
	ExpiresAt          int64             `json:"expires_at"`
	Livemode           bool              `json:"livemode"`
	Metadata           map[string]string `json:"metadata"`
	Mode               string            `json:"mode"`
	PaymentIntent      text              `json:"payment_intent"`
	PaymentMethodTypes []string          `json:"payment_method_types"`
	PaymentStatus      string            `json:"payment_status"`
	ShippingOptions    [0]struct{}       `json:"shipping_options"`
	Status             string            `json:"status"`
	SuccessURL         string            `json:"success_url"`
	URL                text              `json:"url"`
}

type refund struct {
	ID                 string            `json:"id"`
	Object             string            `json:"object"`
	Amount             int64             `json:"amount"`
	BalanceTransaction text              `json:"balance_transaction"`
	Charge             string            `json:"charge"`
	Created            int64             `json:"created"`
	Currency           string            `json:"currency"`
	FailureTransaction string            `json:"failure_balance_transaction,omitempty"`
	FailureReason      string            `json:"failure_reason,omitempty"`
	Metadata           map[string]string `json:"metadata"`
	PaymentIntent      string            `json:"payment_intent"`
	Reason             text              `json:"reason"`
	Status             string            `json:"status"`
}

type dispute struct {
	ID                  string         `json:"id"`
	Object              string         `json:"object"`
	Amount              int64          `json:"amount"`
	BalanceTransactions []*transaction `json:"balance_transactions"`
	Charge              string         `json:"charge"`
	Created             int64          `json:"created"`
	Currency            string         `json:"currency"`
	EligibilityTypes    [0]string      `json:"enhanced_eligibility_types"`
	Evidence            struct {
		Enhanced struct{} `json:"enhanced_evidence"`
	} `json:"evidence"`
	EvidenceDetails struct {
		Eligibility     struct{} `json:"enhanced_eligibility"`
		HasEvidence     bool     `json:"has_evidence"`
		PastDue         bool     `json:"past_due"`
		SubmissionCount int      `json:"submission_count"`
	} `json:"evidence_details"`
	IsChargeRefundable bool     `json:"is_charge_refundable"`
	Livemode           bool     `json:"livemode"`
	Metadata           struct{} `json:"metadata"`
	PaymentIntent      string   `json:"payment_intent"`
	Reason             string   `json:"reason"`
	Status             string   `json:"status"`
}

// transaction is a balance transaction: one row of the settlement report.
type transaction struct {
	ID                string      `json:"id"`
	Object            string      `json:"object"`
	Amount            int64       `json:"amount"`
	AvailableOn       int64       `json:"available_on"`
	BalanceType       string      `json:"balance_type"`
	Created           int64       `json:"created"`
	Currency          string      `json:"currency"`
	Fee               int64       `json:"fee"`
	FeeDetails        [0]struct{} `json:"fee_details"`
	Net               int64       `json:"net"`
	ReportingCategory string      `json:"reporting_category"`
	Source            text        `json:"source"`
	Status            string      `json:"status"`
	Type              string      `json:"type"`
}

type list struct {
	Object  string `json:"object"`
	Data    []any  `json:"data"`
	HasMore bool   `json:"has_more"`
	URL     string `json:"url"`
}

// edit returns a copy of a stored object, to change and store in its place.
func edit[T any](stored *T) *T {
	changed := *stored
	return &changed
}

// orderOf reads the one piece of a shop's metadata that the controls know.
func orderOf(metadata map[string]string) string { return metadata["order_id"] }
