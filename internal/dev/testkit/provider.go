package testkit

import (
	"encoding/hex"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/stripe/stripe-go/v85/webhook"

	"github.com/oncecart/oncecart/internal/dev/sandbox"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/shop/finding"
	"github.com/oncecart/oncecart/internal/shop/payment"
)

// WebhookSignature is the header that Stripe would send with body.
func WebhookSignature(body []byte, secret string, at time.Time) string {
	return fmt.Sprintf("t=%d,v1=%s", at.Unix(), hex.EncodeToString(webhook.ComputeSignature(at, body, secret)))
}

// TryWebhook posts a body to the webhook route.
func (s *Shop) TryWebhook(body []byte, signature string) Reply {
	s.T.Helper()
	return s.As("").Do(http.MethodPost, "/v1/webhooks/stripe", body, "Stripe-Signature", signature)
}

// TryEvent sends one of the sandbox's events, properly signed.
func (s *Shop) TryEvent(event sandbox.Event) Reply {
	s.T.Helper()
	return s.TryWebhook(event.Payload(), WebhookSignature(event.Payload(), WebhookSecret, time.Now()))
}

// DeliverEvents sends events one after another, and each must be acknowledged.
func (s *Shop) DeliverEvents(events ...sandbox.Event) {
	s.T.Helper()
	for _, event := range events {
		s.TryEvent(event).Require(http.StatusOK)
	}
}

// WithoutWaiting answers the payments and refunds of requests at once, as if
// PAYMENT_WAIT had run out, and returns when their first try has ended. Nothing
// else may be paying meanwhile.
func (s *Shop) WithoutWaiting(requests func()) {
	wait := s.Instances[0].Shop.PaymentWait
	for _, instance := range s.Instances {
		instance.Shop.PaymentWait = 0
	}
	requests()
	for _, instance := range s.Instances {
		instance.Shop.Wait(time.Minute)
		instance.Shop.PaymentWait = wait
	}
}

// PayHosted opens a hosted payment page for the order.
func (o Order) PayHosted() payment.Payment {
	o.Owner.shop.T.Helper()
	return Decode[payment.Payment](o.TryPay(JSON{"method": "hosted"}), http.StatusCreated)
}

// ProviderFault adds a fault that only this order's calls and events meet.
func (o Order) ProviderFault(fault sandbox.Fault) {
	o.Owner.shop.T.Helper()
	fault.OrderID = o.ID.String()
	require.NoError(o.Owner.shop.T, o.Owner.shop.Sandbox.AddFault(fault))
}

// ProviderEvents returns the order's events at the provider, of some types or of all.
func (o Order) ProviderEvents(types ...string) []sandbox.Event {
	return slices.DeleteFunc(o.Owner.shop.Sandbox.Events(o.ID.String()), func(event sandbox.Event) bool {
		return len(types) > 0 && !slices.Contains(types, event.Type)
	})
}

// ProviderKeys returns the idempotency key of each of the order's calls of one kind.
func (o Order) ProviderKeys(operation sandbox.Operation) (keys []string) {
	for _, call := range o.Owner.shop.Sandbox.Calls() {
		if call.OrderID == o.ID.String() && call.Operation == operation {
			keys = append(keys, call.Key)
		}
	}
	return keys
}

// OpenFindings returns the kinds of the order's findings that wait for a person, oldest first.
func (o Order) OpenFindings() []finding.Kind {
	shop := o.Owner.shop
	kinds, err := database.All[finding.Kind](shop.DB.Read(shop.T.Context()),
		`SELECT kind FROM findings WHERE order_id = $1 AND resolved_at IS NULL ORDER BY id`, o.ID)
	require.NoError(shop.T, err)
	return kinds
}
