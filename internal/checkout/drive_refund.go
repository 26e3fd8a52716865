package checkout

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/once/worker"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/shop/finding"
	"github.com/oncecart/oncecart/internal/shop/order"
	"github.com/oncecart/oncecart/internal/shop/payment"
)

// The provider keeps a key for 24 hours. An hour short of that, we stop relying on it.
const keyLife = 23 * time.Hour

var errRefundAbsent = errors.New("the provider shows no such refund after a day")

// driveRefund takes a refund as far as it will go, as drivePayment does a payment.
//
// A payment's intent can charge only once, but a partial refund sent twice pays
// twice, and only its key prevents that. So we look for the refund before every
// send, and never send it when the key may have been forgotten.
func (s *Service) driveRefund(ctx context.Context, r payment.Refund, why cause) {
	var seen *RefundReport
	err := worker.Safely(func() (err error) {
		if seen, err = s.findOrSend(ctx, r); err != nil || seen == nil {
			return err
		}
		return s.DB.InTx(ctx, func(tx database.Tx) error {
			o, err := order.Lock(tx, r.OrderID)
			if err != nil {
				return err
			}
			if seen.ProviderID == "" {
				return refuseRefund(tx, o, r.ID, seen.FailureCode, why)
			}
			return absorb(tx, o, Report{Refund: seen}, why) // r may be stale by now
		})
	})
	if err != nil || seen == nil || seen.Status == payment.Pending {
		postpone(ctx, s, payment.Refunds, unsettled{r.ID, r.OrderID, r.CreatedAt, r.Tries}, err)
	}
}

// findOrSend returns nil while the refund can only be waited for.
func (s *Service) findOrSend(ctx context.Context, r payment.Refund) (*RefundReport, error) {
	found, err := s.Provider.FindRefund(ctx, r)
	switch {
	case err != nil || found != nil:
		return found, err
	case time.Since(r.CreatedAt) > keyLife:
		return nil, errRefundAbsent
	case r.Stuck || r.ProviderID != "":
		return nil, nil
	}

	sent, err := s.Provider.Refund(ctx, r)
	if errors.Is(err, ErrStoredFailure) {
		return nil, s.DB.InTx(ctx, func(tx database.Tx) error { return payment.MarkStuck(tx, r.ID) })
	}
	refusal, refused := errors.AsType[Refusal](err)
	if !refused {
		return &sent, err
	}
	// "Already refunded" might be another driver's doing.
	if found, err = s.Provider.FindRefund(ctx, r); err != nil || found != nil {
		return found, err
	}
	return &RefundReport{Status: payment.Failed, FailureCode: refusal.Code}, nil
}

// refuseRefund fails a refund that the provider would not make. A refusal speaks
// for one call only, and another driver's may have been accepted since.
func refuseRefund(tx database.Tx, o order.Order, id uuid.UUID, code string, why cause) error {
	if r, err := payment.GetRefund(tx.DB, id); err != nil || r.ProviderID != "" {
		return err
	}
	return settleRefund(tx, o, id, payment.Failed, code, why)
}

// applyRefund brings our row in line with what the provider says of it.
func applyRefund(tx database.Tx, o order.Order, r payment.Refund, seen RefundReport, why cause) error {
	if err := payment.BindRefund(tx, r.ID, seen.ProviderID); err != nil {
		return err
	}
	if seen.Amount != r.Amount || seen.Currency != r.Currency {
		err := flag(tx, o.ID, finding.AmountMismatch, seen.ProviderID, why,
			"We asked to refund %d %s, and the provider says %d %s.", r.Amount, r.Currency, seen.Amount, seen.Currency)
		if err != nil {
			return err
		}
	}
	return settleRefund(tx, o, r.ID, seen.Status, seen.FailureCode, why)
}

// settleRefund applies a refund's outcome to its locked order, at most once each.
// A refund that succeeded can still fail, weeks later.
func settleRefund(tx database.Tx, o order.Order, id uuid.UUID, outcome payment.Status, failureCode string, why cause) error {
	r, err := payment.AdvanceRefund(tx, id, outcome, failureCode)
	if err != nil || r == nil {
		return err
	}
	if err := finding.Withdraw(tx, finding.UnknownOutcome, id.String()); err != nil {
		return err
	}
	what, eventType := "succeeded", RefundSucceeded
	if r.Status == payment.Failed {
		what, eventType = "failed: "+failureCode, RefundFailed
		if err := reopenItems(tx, *r, why); err != nil {
			return err
		}
	}
	if err := noteRefund(tx, *r, what, why); err != nil || r.Origin == payment.FromSurplus {
		return err
	}
	event := eventOf(o)
	event.Refund = r
	return emit(tx, eventType, event)
}

// reopenItems lets a failed refund be made again. What was restocked stays so:
// the goods did come back.
func reopenItems(tx database.Tx, failed payment.Refund, why cause) error {
	for _, item := range failed.Items {
		if err := order.CountRefunded(tx, failed.OrderID, item.ProductID, -item.Quantity, -item.Amount); err != nil {
			return err
		}
	}
	return flag(tx, failed.OrderID, finding.RefundFailed, failed.ID.String(), why,
		"A refund of %s failed (%s), so the shopper does not have the money.", failed.Currency.Format(failed.Amount), failed.FailureCode)
}

func noteRefund(tx database.Tx, r payment.Refund, what string, why cause) error {
	kind := "Refund"
	if r.Origin == payment.FromSurplus {
		kind = "Surplus refund"
	}
	return order.Note(tx, r.OrderID, "refund", fmt.Sprintf("%s of %s %s", kind, r.Currency.Format(r.Amount), what), why.name)
}
