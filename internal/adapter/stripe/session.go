package stripe

import (
	"context"
	"time"

	sdk "github.com/stripe/stripe-go/v85"

	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/shop/payment"
)

// Stripe wants 30 minutes at least, counted from the call. The other half hour is
// room for retries, which must send the same time. We expire a session ourselves
// when its order's hold runs out.
const sessionLife = time.Hour

func (p *Provider) openSession(ctx context.Context, attempt payment.Payment) (checkout.AttemptReport, error) {
	params := &sdk.CheckoutSessionCreateParams{
		Mode:               new(string(sdk.CheckoutSessionModePayment)),
		PaymentMethodTypes: []*string{new("card")},
		CustomerEmail:      &attempt.Email,
		SuccessURL:         &attempt.ReturnURL,
		CancelURL:          &attempt.ReturnURL,
		ExpiresAt:          new(attempt.CreatedAt.Add(sessionLife).Unix()),
		// One line for the whole total, so that Stripe has nothing to round.
		LineItems: []*sdk.CheckoutSessionCreateLineItemParams{{
			Quantity: new(int64(1)),
			PriceData: &sdk.CheckoutSessionCreateLineItemPriceDataParams{
				Currency:    theirCurrency(attempt.Currency),
				UnitAmount:  &attempt.Amount,
				ProductData: &sdk.CheckoutSessionCreateLineItemPriceDataProductDataParams{Name: &attempt.Description},
			},
		}},
		// A session does not pass its metadata on to its intent.
		Metadata:          ids(attempt),
		PaymentIntentData: &sdk.CheckoutSessionCreatePaymentIntentDataParams{Metadata: ids(attempt)},
	}
	params.SetIdempotencyKey(openKey(attempt))
	return readSession(p.client.V1CheckoutSessions.Create(ctx, params))
}

func readSession(session *sdk.CheckoutSession, err error) (checkout.AttemptReport, error) {
	if err != nil {
		return checkout.AttemptReport{}, classify(err)
	}
	if session.ID == "" || session.Status == "" {
		return checkout.AttemptReport{}, errUnreadable
	}
	report := checkout.AttemptReport{
		ProviderID: session.ID, IntentID: intentID(session.PaymentIntent),
		Amount: session.AmountTotal, Currency: ourCurrency(session.Currency),
		OrderID: ourID(session.Metadata, "order_id"), PaymentID: ourID(session.Metadata, "payment_id"),
	}
	switch intent := session.PaymentIntent; {
	case session.PaymentStatus == sdk.CheckoutSessionPaymentStatusPaid && intent != nil: // "complete" alone is not paid
		report.State, report.ChargeID = checkout.Charged, chargeID(intent)
	case session.Status == sdk.CheckoutSessionStatusExpired:
		report.State, report.FailureCode = checkout.Dead, "expired"
	case session.Status == sdk.CheckoutSessionStatusOpen:
		report.State, report.RedirectURL = checkout.AwaitingShopper, session.URL
	case intent != nil && (intent.Status == sdk.PaymentIntentStatusRequiresPaymentMethod || intent.Status == sdk.PaymentIntentStatusCanceled):
		// A delayed payment has failed, and a complete session offers no second try.
		report.State, report.FailureCode = checkout.Dead, "payment_failed"
	default:
		report.State = checkout.Processing
	}
	return report, nil
}
