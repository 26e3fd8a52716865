package stripe

import (
	"cmp"
	"context"

	sdk "github.com/stripe/stripe-go/v85"

	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/shop/payment"
)

// The most that Stripe puts on a page.
const pageSize int64 = 100

// Refund sends a refund under its one key, with our id in it to find it by.
func (p *Provider) Refund(ctx context.Context, refund payment.Refund) (checkout.RefundReport, error) {
	params := &sdk.RefundCreateParams{
		PaymentIntent: new(string(refund.IntentID)),
		Amount:        &refund.Amount,
		Metadata:      map[string]string{"order_id": refund.OrderID.String(), "refund_id": refund.ID.String()},
	}
	params.SetIdempotencyKey("refund-" + refund.ID.String())
	return readRefund(p.client.V1Refunds.Create(ctx, params))
}

// FindRefund lists the intent's refunds. Unlike a search, a list does not lag.
func (p *Provider) FindRefund(ctx context.Context, refund payment.Refund) (*checkout.RefundReport, error) {
	params := &sdk.RefundListParams{PaymentIntent: new(string(refund.IntentID))}
	params.Limit = new(pageSize)
	list := p.client.V1Refunds.List(ctx, params)
	if err := readable(list.Err(), list.Meta()); err != nil {
		return nil, err
	}
	for listed, err := range list.All(ctx) {
		report, err := readRefund(listed, err)
		if err != nil {
			return nil, err
		}
		if report.ProviderID == string(refund.ProviderID) || (refund.ProviderID == "" && report.RefundID == refund.ID) {
			return &report, nil
		}
	}
	return nil, nil
}

// readable keeps a garbled reply from passing for an empty list.
func readable(err error, meta sdk.ListMeta) error {
	if err == nil && meta.URL == "" {
		return errUnreadable
	}
	return classify(err)
}

func readRefund(refund *sdk.Refund, err error) (checkout.RefundReport, error) {
	if err != nil {
		return checkout.RefundReport{}, classify(err)
	}
	if refund == nil || refund.ID == "" || refund.Status == "" {
		return checkout.RefundReport{}, errUnreadable
	}
	report := checkout.RefundReport{
		ProviderID: refund.ID, IntentID: intentID(refund.PaymentIntent), RefundID: ourID(refund.Metadata, "refund_id"),
		Amount: refund.Amount, Currency: ourCurrency(refund.Currency),
	}
	switch refund.Status {
	case sdk.RefundStatusSucceeded:
		report.Status = payment.Succeeded
	case sdk.RefundStatusFailed, sdk.RefundStatusCanceled:
		report.Status, report.FailureCode = payment.Failed, cmp.Or(string(refund.FailureReason), string(refund.Status))
	default:
		report.Status = payment.Pending
	}
	return report, nil
}

func readDispute(dispute *sdk.Dispute) checkout.DisputeReport {
	report := checkout.DisputeReport{ProviderID: dispute.ID, IntentID: intentID(dispute.PaymentIntent)}
	switch dispute.Status {
	case sdk.DisputeStatusWon, sdk.DisputeStatusWarningClosed:
		report.State = payment.DisputeWon
	case sdk.DisputeStatusLost:
		report.State = payment.DisputeLost
	default:
		report.State = payment.DisputeOpen
	}
	return report
}
