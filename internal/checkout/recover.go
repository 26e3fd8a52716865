package checkout

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/once/worker"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/shop/finding"
	"github.com/oncecart/oncecart/internal/shop/payment"
)

const (
	// How many provider calls one instance makes at a time for recovery.
	recoveryBatch = 32
	// A lost reply is usually there for the asking at once. The limit, with one
	// provider timeout, keeps recovery within 30 s of the provider's return.
	firstRetry, slowestRetry = 250 * time.Millisecond, 10 * time.Second
	// An outage this long is worth a person's attention. We keep trying all the same.
	flagAfter = 15 * time.Minute
	// What the provider still calls pending after an hour takes days, and ends with a webhook.
	slowAfter, slowPoll = time.Hour, 10 * time.Minute
)

// RecoverPayments drives one batch of the payments that are due.
func (s *Service) RecoverPayments(ctx context.Context) (more bool, err error) {
	return recoverDue(ctx, s.DB, payment.Payments, s.drivePayment)
}

// RecoverRefunds drives one batch of the refunds that are due.
func (s *Service) RecoverRefunds(ctx context.Context) (more bool, err error) {
	return recoverDue(ctx, s.DB, payment.Refunds, s.driveRefund)
}

func (s *Service) recoverAll(ctx context.Context) error {
	return errors.Join(sweep(ctx, s.DB, payment.Payments, s.drivePayment), sweep(ctx, s.DB, payment.Refunds, s.driveRefund))
}

// sweep gives every open row a turn now, whatever its back-off. It counts the
// turns, because rows that stay open can come due again as fast as it drives them.
func sweep[Row any](ctx context.Context, db *database.DB, queue payment.Queue[Row], drive func(context.Context, Row, cause)) error {
	left, err := database.Returning(ctx, db, queue.MakeAllDue)
	for ; left > 0 && err == nil; left -= recoveryBatch {
		_, err = recoverDue(ctx, db, queue, drive)
	}
	return err
}

func recoverDue[Row any](
	ctx context.Context, db *database.DB, queue payment.Queue[Row], drive func(context.Context, Row, cause),
) (more bool, err error) {
	due, err := database.Returning(ctx, db, func(tx database.Tx) ([]Row, error) { return queue.Claim(tx, recoveryBatch) })
	if err != nil {
		return false, err
	}
	var driving sync.WaitGroup
	for _, row := range due {
		driving.Go(func() { drive(ctx, row, byRecovery) })
	}
	driving.Wait()
	return len(due) == recoveryBatch, nil
}

// unsettled is a payment or a refund that driving has left open.
type unsettled struct {
	id, orderID uuid.UUID
	since       time.Time
	tries       int
}

// postpone sets the next try. unknown is why we could not learn the row's state,
// or nil if the provider told us that it is still under way.
func postpone[Row any](ctx context.Context, s *Service, queue payment.Queue[Row], row unsettled, unknown error) {
	age, wait := time.Since(row.since), worker.Backoff(row.tries, firstRetry, slowestRetry)
	if age > slowAfter && (unknown == nil || errors.Is(unknown, errRefundAbsent)) {
		wait = slowPoll
	}
	if unknown != nil {
		s.Log.WarnContext(ctx, "outcome unknown, will ask again", "id", row.id, "order", row.orderID, "error", unknown)
	}
	err := s.DB.InTx(ctx, func(tx database.Tx) error {
		open, err := queue.Postpone(tx, row.id, wait, errors.Is(unknown, ErrMisconfigured))
		if err != nil || !open || unknown == nil || age < flagAfter || row.tries == 0 {
			return err
		}
		return flag(tx, row.orderID, finding.UnknownOutcome, row.id.String(), byRecovery,
			"The outcome is still unknown (%v). Look it up at the provider before doing it again.", unknown)
	})
	if err != nil && ctx.Err() == nil { // its claim runs out, and it comes due all the same
		s.Log.ErrorContext(ctx, "could not postpone", "id", row.id, "error", err)
	}
}
