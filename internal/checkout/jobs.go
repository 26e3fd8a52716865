package checkout

import (
	"context"
	"errors"
	"time"

	"github.com/oncecart/oncecart/internal/once/guard"
	"github.com/oncecart/oncecart/internal/once/idempotency"
	"github.com/oncecart/oncecart/internal/once/lease"
	"github.com/oncecart/oncecart/internal/once/outbox"
	"github.com/oncecart/oncecart/internal/once/worker"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/shop/cart"
	"github.com/oncecart/oncecart/internal/shop/customer"
	"github.com/oncecart/oncecart/internal/shop/payment"
)

// Jobs lists the periodic work.
func (s *Service) Jobs() []lease.Job {
	return []lease.Job{
		// The workers on each instance do this all the time. The job is a sweep behind them.
		{Name: "recover-payments", Every: 10 * time.Minute, AtMost: 5 * time.Minute, Work: s.recoverAll},
		// Often, since another shopper may be waiting for that stock.
		{Name: "expire-orders", Every: 10 * time.Second, AtMost: 5 * time.Minute, Work: s.expireOrders},
		// The report lags by up to an hour, so more often would find little more.
		{Name: "reconcile", Every: time.Hour, AtMost: 45 * time.Minute, Work: s.reconcile},
		{Name: "prune", Every: time.Hour, AtMost: 45 * time.Minute, Work: s.prune},
	}
}

// RunJob runs a job now, and returns when it has finished.
func (s *Service) RunJob(ctx context.Context, name string) (lease.JobStatus, error) {
	var names []string
	for _, job := range s.Jobs() {
		if names = append(names, job.Name); job.Name != name {
			continue
		}
		err := job.Run(ctx, s.DB)
		if errors.Is(err, lease.ErrHeld) || errors.Is(err, lease.ErrLost) {
			err = fault.New(fault.JobRunning, "The job %s is running already.", name)
		}
		if err != nil {
			return lease.JobStatus{}, err
		}
		return job.Status(s.DB.Read(ctx))
	}
	return lease.JobStatus{}, fault.New(fault.NotFound, "There is no such job. The jobs are %v.", names)
}

// JobStatuses says when each job last ran.
func (s *Service) JobStatuses(ctx context.Context) ([]lease.JobStatus, error) {
	var statuses []lease.JobStatus
	for _, job := range s.Jobs() {
		status, err := job.Status(s.DB.Read(ctx))
		if err != nil {
			return nil, err
		}
		statuses = append(statuses, status)
	}
	return statuses, nil
}

// Rows per transaction: few enough that no checkout waits long behind it.
const pruneBatch = 2000

// prune deletes what nothing can ask for any more. Orders and money stay for ever.
func (s *Service) prune(ctx context.Context) (failures error) {
	for _, deleteSome := range []func(tx database.Tx, limit int) (int64, error){
		func(tx database.Tx, limit int) (int64, error) { return idempotency.Prune(tx, s.KeyRetention, limit) },
		func(tx database.Tx, limit int) (int64, error) {
			return cart.Prune(tx, max(s.TokenTTL, cartLife), limit)
		},
		customer.PruneTokens,
		customer.PruneGuests,
		payment.PruneWebhooks,
		guard.Prune,
		outbox.Prune,
	} {
		failures = errors.Join(failures, worker.Drain(ctx, func(ctx context.Context) (bool, error) {
			deleted, err := database.Returning(ctx, s.DB, func(tx database.Tx) (int64, error) { return deleteSome(tx, pruneBatch) })
			return deleted >= pruneBatch, err
		}))
	}
	return failures
}

// A shop with its own accounts may issue short tokens, and its carts must outlive those.
const cartLife = 90 * 24 * time.Hour
