package checkout

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/once/worker"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/shop/finding"
	"github.com/oncecart/oncecart/internal/shop/order"
	"github.com/oncecart/oncecart/internal/shop/payment"
)

const (
	// The report is read from a little earlier, since the provider's clock is not ours.
	clockSkew = 10 * time.Minute
	// Findings per transaction.
	findingsBatch = 500
)

// reconcile compares the provider's settlement report with our rows, both ways.
//
// Every other safeguard starts from a row or a message that we have. This one
// starts from the money, so it finds what we never heard of. It is the slowest
// of them, and leaves what is younger than ReconcileGrace to the others.
func (s *Service) reconcile(ctx context.Context) error {
	run, err := database.Returning(ctx, s.DB, func(tx database.Tx) (finding.Reconciliation, error) {
		return finding.Start(tx, s.ReconcileGrace)
	})
	if err != nil {
		return err
	}
	if err = s.checkTheirRows(ctx, run); err == nil {
		err = s.checkOurRows(ctx, run)
	}
	var failure string
	if err != nil {
		failure = err.Error()
	}
	return errors.Join(err,
		s.DB.InTx(context.WithoutCancel(ctx), func(tx database.Tx) error { return run.Finish(tx, failure) }),
		sweep(ctx, s.DB, payment.Refunds, s.driveRefund)) // sends the surplus refunds, even where no worker runs
}

// checkTheirRows holds one page of the report at a time. A row that cannot be
// checked fails the run, but does not keep the rows behind it from their turn.
func (s *Service) checkTheirRows(ctx context.Context, run finding.Reconciliation) (firstFailure error) {
	for cursor := ""; ; {
		page, next, err := s.Provider.Movements(ctx, run.Since.Add(-clockSkew), cursor)
		if err != nil {
			return err
		}
		var seen []string
		for _, movement := range page {
			if movement.Attempt != nil {
				seen = append(seen, movement.Attempt.IntentID)
			} else if movement.Refund != nil {
				seen = append(seen, movement.Refund.ProviderID)
			}
			if !movement.At.After(run.Until) {
				firstFailure = cmp.Or(firstFailure, s.checkMovement(ctx, movement.Report, cause{"reconciliation", &run.ID}))
			}
		}
		err = s.DB.InTx(ctx, func(tx database.Tx) error { return run.Saw(tx, len(page), seen) })
		if cursor = next; err != nil || cursor == "" {
			return cmp.Or(err, firstFailure)
		}
	}
}

// checkMovement treats a row like a webhook, so all that it does is safe to repeat.
func (s *Service) checkMovement(ctx context.Context, report Report, why cause) error {
	if charge := report.Attempt; charge != nil { // nearly every row: one read, and no lock
		p, err := payment.ByIntent(s.DB.Read(ctx), charge.IntentID)
		if err != nil || (p != nil && p.Status == payment.Succeeded && charge.covers(*p)) {
			return err
		}
	}
	orderID, err := s.orderOf(ctx, report, why)
	if err != nil || orderID == uuid.Nil {
		return err
	}
	return s.DB.InTx(ctx, func(tx database.Tx) error {
		o, err := order.Lock(tx, orderID)
		if err != nil {
			return err
		}
		return absorb(tx, o, report, why)
	})
}

// checkOurRows flags our successes that the report did not have.
func (s *Service) checkOurRows(ctx context.Context, run finding.Reconciliation) error {
	return worker.Drain(ctx, func(ctx context.Context) (bool, error) {
		return database.Returning(ctx, s.DB, func(tx database.Tx) (more bool, err error) {
			unseen, err := run.Unseen(tx.DB, findingsBatch)
			for _, missing := range unseen {
				if err := finding.Record(tx, missing); err != nil {
					return false, err
				}
			}
			return len(unseen) == findingsBatch, err
		})
	})
}
