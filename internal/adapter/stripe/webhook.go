package stripe

import (
	"encoding/json"
	"slices"
	"strings"

	sdk "github.com/stripe/stripe-go/v85"
	"github.com/stripe/stripe-go/v85/webhook"

	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/platform/fault"
)

var (
	errBadSignature = fault.New(fault.InvalidSignature,
		"The Stripe-Signature header is missing, older than five minutes, or not made with STRIPE_WEBHOOK_SECRET.")
	errNotAnEvent = fault.New(fault.MalformedRequest, "The body is not a Stripe event.")
)

// ParseWebhook checks the signature on the raw body, and only then reads it. It
// takes any API version, since the payload has the account's and not the SDK's.
func (p *Provider) ParseWebhook(body []byte, signature string) (checkout.Webhook, error) {
	signedWith := func(secret string) bool { // anyone can sign with an empty secret
		return secret != "" && webhook.ValidatePayload(body, signature, secret) == nil
	}
	if !slices.ContainsFunc(p.webhookSecrets, signedWith) {
		return checkout.Webhook{}, errBadSignature
	}
	var event struct {
		ID, Type string
		Data     struct{ Object json.RawMessage }
	}
	if json.Unmarshal(body, &event) != nil || event.ID == "" || len(event.ID) > 255 || strings.Contains(event.ID+event.Type, "\x00") {
		return checkout.Webhook{}, errNotAnEvent
	}
	report, err := readEvent(event.Type, event.Data.Object)
	if err != nil {
		return checkout.Webhook{}, errNotAnEvent
	}
	return checkout.Webhook{ID: event.ID, Type: event.Type, Report: report}, nil
}

func readEvent(eventType string, object []byte) (checkout.Report, error) {
	switch {
	case strings.HasPrefix(eventType, "payment_intent."):
		attempt, err := readIntent(decode[sdk.PaymentIntent](object))
		return checkout.Report{Attempt: &attempt}, err
	case strings.HasPrefix(eventType, "checkout.session."):
		attempt, err := readSession(decode[sdk.CheckoutSession](object))
		return checkout.Report{Attempt: &attempt}, err
	case strings.HasPrefix(eventType, "refund.") || eventType == "charge.refund.updated":
		refund, err := readRefund(decode[sdk.Refund](object))
		return checkout.Report{Refund: &refund}, err
	case strings.HasPrefix(eventType, "charge.dispute."):
		dispute, err := decode[sdk.Dispute](object)
		return checkout.Report{Dispute: new(readDispute(dispute))}, err
	}
	return checkout.Report{}, nil
}

func decode[T any](object []byte) (*T, error) {
	value := new(T)
	return value, json.Unmarshal(object, value)
}
