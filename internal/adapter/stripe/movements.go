package stripe

import (
	"context"
	"time"

	sdk "github.com/stripe/stripe-go/v85"

	"github.com/oncecart/oncecart/internal/checkout"
)

// Movements reads one page of balance transactions, newest first.
func (p *Provider) Movements(ctx context.Context, since time.Time, cursor string) (page []checkout.Movement, next string, err error) {
	params := &sdk.BalanceTransactionListParams{
		CreatedRange: &sdk.RangeQueryParams{GreaterThanOrEqual: since.Unix()},
		// A row names no intent, and counts in the account's currency. Its source has both as we know them.
		Expand: []*string{new("data.source")},
	}
	params.Limit = new(pageSize)
	if cursor != "" {
		params.StartingAfter = &cursor
	}
	list := p.client.V1BalanceTransactions.List(ctx, params)
	if err := readable(list.Err(), list.Meta()); err != nil {
		return nil, "", err
	}
	for _, row := range list.Data() {
		report, err := readSource(row.Source)
		if err != nil {
			return nil, "", err
		}
		page = append(page, checkout.Movement{At: time.Unix(row.Created, 0), Report: report})
		if list.Meta().HasMore {
			next = row.ID
		}
	}
	return page, next, nil
}

// readSource gives an empty report for fees, payouts and the like.
func readSource(source *sdk.BalanceTransactionSource) (checkout.Report, error) {
	switch {
	case source == nil:
	case source.Charge != nil && source.Charge.Status == sdk.ChargeStatusSucceeded:
		charge := source.Charge
		return checkout.Report{Attempt: &checkout.AttemptReport{
			State: checkout.Charged, ChargeID: charge.ID,
			ProviderID: intentID(charge.PaymentIntent), IntentID: intentID(charge.PaymentIntent),
			Amount: charge.Amount, Currency: ourCurrency(charge.Currency),
			OrderID: ourID(charge.Metadata, "order_id"), PaymentID: ourID(charge.Metadata, "payment_id"),
		}}, nil
	case source.Refund != nil:
		refund, err := readRefund(source.Refund, nil)
		return checkout.Report{Refund: &refund}, err
	case source.Dispute != nil:
		return checkout.Report{Dispute: new(readDispute(source.Dispute))}, nil
	}
	return checkout.Report{}, nil
}
