package checkout

import (
	"context"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"
)

// Whoever settles a row may be on another instance, so a waiting request reads
// it now and then. Each wait is about twice the one before, up to the slowest.
const (
	firstLook   = 50 * time.Millisecond
	slowestLook = 2 * time.Second
)

// await waits up to PaymentWait for a payment or a refund to be answered. If the
// caller started it, it is driven meanwhile, detached from the request: neither
// a shopper who hangs up nor the end of the wait cuts a provider call short.
func await[Row any](
	ctx context.Context, s *Service, id uuid.UUID, started bool,
	read func(*gorm.DB, uuid.UUID) (Row, error), drive func(context.Context, Row, cause), answered func(Row) bool,
) (Row, error) {
	row, err := read(s.DB.Read(ctx), id)
	if err != nil || answered(row) {
		return row, err
	}
	patience, stop := context.WithTimeout(ctx, s.PaymentWait)
	defer stop()

	driven, pause := make(chan struct{}, 1), firstLook
	if started {
		toDrive := row
		s.detached.Go(func() {
			drive(context.WithoutCancel(ctx), toDrive, byReply)
			driven <- struct{}{}
		})
		pause = slowestLook // the drive's end wakes us, so this is only for a webhook that overtakes it
	}
	for err == nil && !answered(row) && patience.Err() == nil {
		select {
		case <-driven:
			pause = firstLook
		case <-time.After(pause):
			pause = min(2*pause, slowestLook)
		case <-patience.Done():
		}
		row, err = read(s.DB.Read(ctx), id)
	}
	return row, err
}
