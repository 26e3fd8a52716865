package checkout

import (
	"context"
	"errors"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/shop/order"
)

const (
	expiryBatch = 500
	// Enough that an attempt with a slow provider does not hold the others up.
	expiryWorkers = 8
)

// expireOrders cancels the unpaid orders whose hold has run out.
func (s *Service) expireOrders(ctx context.Context) (failures error) {
	for after := uuid.Nil; ; {
		overdue, err := order.Overdue(s.DB.Read(ctx), after, expiryBatch)
		if err != nil || len(overdue) == 0 {
			return errors.Join(failures, err)
		}
		var expiring errgroup.Group
		expiring.SetLimit(expiryWorkers)
		for _, id := range overdue {
			expiring.Go(func() error {
				_, err := s.cancel(ctx, id, byExpiry)
				if fault.Is(err, fault.InvalidTransition) || fault.Is(err, fault.PaymentInProgress) {
					return nil // paid after all, or for the next run
				}
				return err
			})
		}
		failures, after = errors.Join(failures, expiring.Wait()), overdue[len(overdue)-1]
	}
}
