package stripe

import (
	"context"
	"errors"
	"fmt"

	sdk "github.com/stripe/stripe-go/v85"

	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/shop/payment"
)

// Open creates an unconfirmed PaymentIntent for a card, or a Checkout Session.
//
// Stripe may forget a key after a day, but an intent charges at most once for
// ever. Creating it apart from confirming it is what lets us store its id first.
func (p *Provider) Open(ctx context.Context, attempt payment.Payment) (checkout.AttemptReport, error) {
	if attempt.Method == payment.Hosted {
		return p.openSession(ctx, attempt)
	}
	params := &sdk.PaymentIntentCreateParams{
		Amount:             &attempt.Amount,
		Currency:           theirCurrency(attempt.Currency),
		Description:        &attempt.Description,
		PaymentMethod:      &attempt.PaymentMethod,
		PaymentMethodTypes: []*string{new("card")},
		Metadata:           ids(attempt),
	}
	params.SetIdempotencyKey(openKey(attempt))
	return readIntent(p.client.V1PaymentIntents.Create(ctx, params))
}

// Confirm charges the card. A hosted page is confirmed by its shopper.
func (p *Provider) Confirm(ctx context.Context, attempt payment.Payment) (checkout.AttemptReport, error) {
	params := &sdk.PaymentIntentConfirmParams{ReturnURL: &attempt.ReturnURL}
	params.SetIdempotencyKey(openKey(attempt) + "-confirm")
	intent, err := p.client.V1PaymentIntents.Confirm(ctx, string(attempt.ProviderID), params)
	if decline, ok := errors.AsType[*sdk.Error](err); ok && decline.Type == sdk.ErrorTypeCard && decline.PaymentIntent != nil {
		intent, err = decline.PaymentIntent, nil
	}
	return readIntent(intent, err)
}

// Inspect reads the intent or the session.
func (p *Provider) Inspect(ctx context.Context, attempt payment.Payment) (checkout.AttemptReport, error) {
	if attempt.Method == payment.Hosted {
		params := &sdk.CheckoutSessionRetrieveParams{Expand: []*string{new("payment_intent")}}
		return readSession(p.client.V1CheckoutSessions.Retrieve(ctx, string(attempt.ProviderID), params))
	}
	return p.Intent(ctx, string(attempt.ProviderID))
}

// Intent reads any intent.
func (p *Provider) Intent(ctx context.Context, id string) (checkout.AttemptReport, error) {
	return readIntent(p.client.V1PaymentIntents.Retrieve(ctx, id, nil))
}

// Cancel cancels the intent, or expires the session. It has no key of ours: a
// repeat is harmless, and a stored refusal would be in the way of a later try.
func (p *Provider) Cancel(ctx context.Context, attempt payment.Payment) (checkout.AttemptReport, error) {
	if attempt.Method == payment.Hosted {
		return readSession(p.client.V1CheckoutSessions.Expire(ctx, string(attempt.ProviderID), &sdk.CheckoutSessionExpireParams{}))
	}
	return readIntent(p.client.V1PaymentIntents.Cancel(ctx, string(attempt.ProviderID), &sdk.PaymentIntentCancelParams{}))
}

// openKey depends on the row alone, so every instance and every retry sends the same.
func openKey(attempt payment.Payment) string {
	key := fmt.Sprintf("payment-%s-%d", attempt.OrderID, attempt.Attempt)
	if attempt.KeyGeneration > 0 {
		key += fmt.Sprintf("-again-%d", attempt.KeyGeneration)
	}
	return key
}

func ids(attempt payment.Payment) map[string]string {
	return map[string]string{"order_id": attempt.OrderID.String(), "payment_id": attempt.ID.String()}
}

func readIntent(intent *sdk.PaymentIntent, err error) (checkout.AttemptReport, error) {
	if err != nil {
		return checkout.AttemptReport{}, classify(err)
	}
	if intent.ID == "" || intent.Status == "" {
		return checkout.AttemptReport{}, errUnreadable
	}
	report := checkout.AttemptReport{
		ProviderID: intent.ID, IntentID: intent.ID, ChargeID: chargeID(intent),
		Amount: intent.AmountReceived, Currency: ourCurrency(intent.Currency),
		OrderID: ourID(intent.Metadata, "order_id"), PaymentID: ourID(intent.Metadata, "payment_id"),
	}
	if intent.LastPaymentError != nil {
		report.FailureCode = failureCode(intent.LastPaymentError)
	}
	switch intent.Status {
	case sdk.PaymentIntentStatusRequiresConfirmation:
		report.State = checkout.Unconfirmed
	case sdk.PaymentIntentStatusRequiresPaymentMethod: // we created it with one, so that was declined
		report.State = checkout.Declined
	case sdk.PaymentIntentStatusRequiresAction:
		report.State = checkout.AwaitingShopper
		if action := intent.NextAction; action != nil && action.RedirectToURL != nil {
			report.RedirectURL = action.RedirectToURL.URL
		}
	case sdk.PaymentIntentStatusSucceeded:
		report.State = checkout.Charged
	case sdk.PaymentIntentStatusCanceled:
		report.State = checkout.Dead
	default:
		report.State = checkout.Processing
	}
	return report, nil
}
