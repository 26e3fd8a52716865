package checkout

import (
	"context"
	"errors"

	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/shop/order"
	"github.com/oncecart/oncecart/internal/shop/payment"
)

// orderOf finds the order that a report is about. It returns uuid.Nil for one
// that is not ours, since a provider's account may serve other shops too.
//
// News can overtake the payment that it belongs to, as a refund of a charge that
// we have yet to hear of. Then the payment is brought up to date first, so the
// order in which reports arrive makes no difference.
func (s *Service) orderOf(ctx context.Context, report Report, why cause) (uuid.UUID, error) {
	p, orderID, err := s.paymentOf(ctx, report)
	if err != nil {
		return uuid.Nil, err
	}
	if p == nil {
		if known, err := order.Exists(s.DB.Read(ctx), orderID); err != nil || !known {
			return uuid.Nil, err
		}
		return orderID, nil
	}

	// A hosted page's intent is known only to its session, until that is read.
	hostedCharge := report.Attempt != nil && report.Attempt.State == Charged &&
		p.Method == payment.Hosted && report.Attempt.ProviderID != string(p.ProviderID)
	if p.Status == payment.Pending && (report.Attempt == nil || hostedCharge) {
		_, err = s.advancePayment(ctx, *p, why)
	}
	return p.OrderID, err
}

// paymentOf returns the payment that a report is about, or failing that the
// order that it names.
func (s *Service) paymentOf(ctx context.Context, report Report) (*payment.Payment, uuid.UUID, error) {
	var intentID string
	switch {
	case report.Attempt != nil:
		intentID = report.Attempt.IntentID
	case report.Refund != nil:
		intentID = report.Refund.IntentID
	case report.Dispute != nil:
		intentID = report.Dispute.IntentID
	}
	if p, err := payment.ByIntent(s.DB.Read(ctx), intentID); err != nil || p != nil {
		return p, uuid.Nil, err
	}

	attempt := report.Attempt
	if attempt == nil && intentID != "" { // refunds and disputes do not carry our ids, but their intent does
		intent, err := s.Provider.Intent(ctx, intentID)
		if _, absent := errors.AsType[Refusal](err); err != nil && !absent {
			return nil, uuid.Nil, err
		}
		attempt = &intent
	}
	if attempt == nil {
		return nil, uuid.Nil, nil
	}
	p, err := payment.Get(s.DB.Read(ctx), attempt.PaymentID)
	if errors.Is(err, payment.ErrNoPayment) {
		return nil, attempt.OrderID, nil
	}
	return &p, uuid.Nil, err
}
