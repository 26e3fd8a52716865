package checkout

import (
	"context"

	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/once"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/shop/coupon"
	"github.com/oncecart/oncecart/internal/shop/inventory"
	"github.com/oncecart/oncecart/internal/shop/order"
	"github.com/oncecart/oncecart/internal/shop/payment"
)

// CancelOwnOrder cancels one of a customer's orders, while it is unpaid.
func (s *Service) CancelOwnOrder(ctx context.Context, customerID, id uuid.UUID) (once.Layer, error) {
	if _, err := GetOwnOrder(s.DB.Read(ctx), customerID, id); err != nil {
		return "", err
	}
	return s.cancel(ctx, id, byShopper)
}

// CancelOrder cancels any order that has not shipped, and refunds what is left of it.
func (s *Service) CancelOrder(ctx context.Context, id uuid.UUID) (once.Layer, error) {
	return s.cancel(ctx, id, byAdmin)
}

// CancelPayment gives up one of a customer's attempts, so that they can pay another way.
func (s *Service) CancelPayment(ctx context.Context, customerID, id uuid.UUID) (p payment.Payment, caughtBy once.Layer, err error) {
	if p, err = payment.GetOwn(s.DB.Read(ctx), customerID, id); err != nil || p.Status == payment.Failed {
		return p, once.StateMachine, err
	}
	running, err := database.Returning(ctx, s.DB, func(tx database.Tx) (*payment.Payment, error) {
		o, err := order.Lock(tx, p.OrderID)
		if err != nil {
			return nil, err
		}
		return stopAttempt(tx, o, id, byShopper)
	})
	if err != nil {
		return p, "", err
	}
	if running != nil {
		s.drivePayment(context.WithoutCancel(ctx), *running, byShopper)
	}
	switch p, err = payment.Get(s.DB.Read(ctx), id); {
	case err == nil && p.Open():
		err = inProgress(p)
	case err == nil && p.Status == payment.Succeeded:
		err = fault.New(fault.InvalidTransition, "The payment has succeeded, so it cannot be cancelled.")
	}
	return p, "", err
}

// cancel releases an order's stock only when no attempt to pay it can succeed.
//
// The shopper may be finishing 3-D Secure this very moment. So an open attempt is
// cancelled at the provider first, and that decides the race: either it can
// never charge, or it has, and the order is paid.
func (s *Service) cancel(ctx context.Context, id uuid.UUID, why cause) (once.Layer, error) {
	try := func(tx database.Tx) (cancellation, error) { return tryCancel(tx, id, why) }
	result, err := database.Returning(ctx, s.DB, try)
	if err == nil && result.running != nil {
		s.drivePayment(context.WithoutCancel(ctx), *result.running, why)
		result, err = database.Returning(ctx, s.DB, try)
	}
	switch {
	case err != nil:
		return "", err
	case result.running != nil:
		return "", inProgress(*result.running)
	case result.refund != nil:
		// The order is cancelled whatever comes of this, and recovery sees the refund through.
		_, _ = s.AwaitRefund(ctx, result.refund.ID, true)
	}
	return result.caughtBy, nil
}

// cancellation is what one try came to. At most one field is set.
type cancellation struct {
	caughtBy once.Layer       // it had been cancelled before
	running  *payment.Payment // this attempt stands in the way
	refund   *payment.Refund  // done, and this has to be sent
}

func tryCancel(tx database.Tx, id uuid.UUID, why cause) (result cancellation, err error) {
	o, err := order.Lock(tx, id)
	if err != nil {
		return result, err
	}
	latest, err := payment.Latest(tx.DB, id)
	switch {
	case err != nil:
	case o.Status == order.Cancelled:
		result.caughtBy = once.StateMachine
	case o.Status == order.Paid && why == byAdmin:
		result.refund, err = cancelPaid(tx, o, latest)
	case o.Status != order.PendingPayment:
		err = order.Illegal(o.Status, order.Cancelled)
	default:
		if latest != nil {
			result.running, err = stopAttempt(tx, o, latest.ID, why)
		}
		if err == nil && result.running == nil {
			err = cancelUnpaid(tx, o, why)
		}
	}
	return result, err
}

// stopAttempt returns the attempt if the provider has yet to confirm its end.
// One that is not bound can never charge, so it fails here and now.
func stopAttempt(tx database.Tx, o order.Order, id uuid.UUID, why cause) (running *payment.Payment, err error) {
	stopped, err := payment.Stop(tx, id, canceled)
	if err != nil || stopped == nil || stopped.Status == payment.Pending {
		return stopped, err
	}
	return nil, fail(tx, o, id, payment.Initiated, canceled, why)
}

func cancelUnpaid(tx database.Tx, o order.Order, why cause) error {
	if err := move(tx, &o, order.PendingPayment, order.Cancelled, why); err != nil {
		return err
	}
	if err := emit(tx, OrderCancelled, eventOf(o)); err != nil {
		return err
	}
	if o.CouponCode != "" {
		if err := coupon.GiveBack(tx, o.ID); err != nil {
			return err
		}
	}
	return restockAll(tx, o.ID)
}

// cancelPaid refunds what is left, unless the shopper's bank has taken it back
// already. paid is nil for an order that cost nothing.
func cancelPaid(tx database.Tx, o order.Order, paid *payment.Payment) (*payment.Refund, error) {
	if err := move(tx, &o, order.Paid, order.Cancelled, byAdmin); err != nil {
		return nil, err
	}
	if err := emit(tx, OrderCancelled, eventOf(o)); err != nil {
		return nil, err
	}
	if err := restockAll(tx, o.ID); err != nil || paid == nil || paid.Disputed() {
		return nil, err
	}
	refunded, err := payment.RefundedOrPending(tx, o.ID)
	if err != nil || refunded >= paid.Amount {
		return nil, err
	}
	return openRefund(tx, o, *paid, payment.Refund{Amount: paid.Amount - refunded, Destination: payment.ToOriginal})
}

func restockAll(tx database.Tx, orderID uuid.UUID) error {
	lines, err := order.Lines(tx.DB, orderID)
	if err != nil {
		return err
	}
	return inventory.Restock(tx, orderID, unitsOf(lines))
}
