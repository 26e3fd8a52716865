package checkout

import (
	"context"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/once/worker"
)

// Whoever settles a row may be on another instance, so a waiting request reads
// it now and then: soon at first, and then at most four times a second.
const (
	firstLook   = 50 * time.Millisecond
	slowestLook = 500 * time.Millisecond
)

// await waits up to PaymentWait for a payment or a refund to be answered. If the
// caller started it, it is driven meanwhile, detached from the request: neither
// a shopper who hangs up nor the end of the wait cuts a provider call short.
func await[Row any](
	ctx context.Context, s *Service, id uuid.UUID, started bool,
	read func(*gorm.DB, uuid.UUID) (Row, error), drive func(context.Context, Row, cause), answered func(Row) bool,
) (Row, error) {
	patience, stop := context.WithTimeout(ctx, s.PaymentWait)
	defer stop()

	driven := make(chan struct{}, 1)
	for look := 0; ; look++ {
		row, err := read(s.DB.Read(ctx), id)
		if err != nil || answered(row) || (look > 0 && patience.Err() != nil) {
			return row, err
		}
		if started && look == 0 {
			s.detached.Go(func() {
				drive(context.WithoutCancel(ctx), row, byReply)
				driven <- struct{}{}
			})
			look = 10 // its end wakes us, so looking is only for a webhook that overtakes it
		}
		select {
		case <-driven:
		case <-time.After(worker.Backoff(look, firstLook, slowestLook)):
		case <-patience.Done():
		}
	}
}
