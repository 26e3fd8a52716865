package crash

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/oncecart/oncecart/internal/dev/rig"
	"github.com/oncecart/oncecart/internal/dev/sandbox"
)

const (
	// A hold, a dead holder's lease, the expiry job's period and the slowest
	// retry come to 35 s. The rest is for a busy machine.
	settleWithin = 90 * time.Second
	settlePoll   = 250 * time.Millisecond
)

// settle waits until the shop has nothing left to do. It runs no job for it.
func (w *world) settle(ctx context.Context) (violations []Violation, err error) {
	if err := rig.Control(ctx, w.sandbox, http.MethodPost, "webhooks/drain", nil, nil); err != nil {
		violations = append(violations, Violation{Rule: "settles", Detail: "the shop does not take its webhooks: " + err.Error()})
	}
	left, err := waitForNone(ctx, w.unfinished)
	if err == nil && len(left) == 0 {
		left, err = w.letADayPass(ctx)
	}
	if len(left) > 0 {
		violations = append(violations, Violation{Rule: "settles", Detail: fmt.Sprintf("left after %s: %q", settleWithin, left)})
	}
	for _, i := range w.instances {
		if i.Died() {
			violations = append(violations, Violation{Rule: "stays up", Detail: i.Name + " ended by itself:\n" + i.LogTail()})
		}
	}
	return violations, err
}

func waitForNone(ctx context.Context, list func(context.Context) ([]string, error)) ([]string, error) {
	for deadline := time.Now().Add(settleWithin); ; rig.Sleep(ctx, settlePoll) {
		if left, err := list(ctx); err != nil || len(left) == 0 || time.Now().After(deadline) {
			return left, err
		}
	}
}

func (w *world) unfinished(ctx context.Context) ([]string, error) {
	left, err := rig.Column[string](ctx, w.rig.Postgres.URL(), `
		SELECT n || ' ' || what FROM (VALUES
			('unpaid orders', (SELECT count(*) FROM orders WHERE status = 'PENDING_PAYMENT')),
			('open payments', (SELECT count(*) FROM payments WHERE status IN ('INITIATED', 'PENDING'))),
			('pending refunds', (SELECT count(*) FROM refunds WHERE status = 'PENDING' AND NOT stuck)),
			('unsent events', (SELECT count(*) FROM outbox WHERE sent_at IS NULL)),
			('held messages', (SELECT count(*) FROM held_messages))
		) AS work (what, n) WHERE n > 0`)
	if err != nil || len(left) > 0 {
		return left, err
	}
	return w.refundsToFind(ctx)
}

// refundsToFind lists the refunds that got a 500 but were carried out. The shop has to find those.
func (w *world) refundsToFind(ctx context.Context) (left []string, err error) {
	stuck, err := rig.Query[struct{ ID, OrderID string }](ctx, w.rig.Postgres.URL(),
		`SELECT id::text, order_id::text FROM refunds WHERE status = 'PENDING'`)
	for _, refund := range stuck {
		var made []sandbox.Refund
		if err := rig.Control(ctx, w.sandbox, http.MethodGet, "orders/"+refund.OrderID+"/refunds", nil, &made); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(made, func(r sandbox.Refund) bool { return r.Metadata["refund_id"] == refund.ID }) {
			left = append(left, "refund "+refund.ID)
		}
	}
	return left, err
}

// letADayPass deals with the refunds whose 500 was not carried out. The shop
// cannot know that they never will be, so it rightly waits a day and then tells
// a person. This is the run's one write to the database: it makes them a day
// old. The provider forgets its keys too, so one that was sent again would show.
func (w *world) letADayPass(ctx context.Context) (unflagged []string, err error) {
	if err := rig.Control(ctx, w.sandbox, http.MethodPost, "keys/forget", nil, nil); err != nil {
		return nil, err
	}
	err = rig.Exec(ctx, w.rig.Postgres.URL(), `
		UPDATE refunds SET created_at = created_at - interval '1 day', due_at = now() WHERE status = 'PENDING' AND stuck`)
	if err != nil {
		return nil, err
	}
	return waitForNone(ctx, func(ctx context.Context) ([]string, error) {
		return rig.Column[string](ctx, w.rig.Postgres.URL(), `
			SELECT 'unflagged refund ' || id FROM refunds
			WHERE status = 'PENDING' AND NOT EXISTS (SELECT FROM findings WHERE subject = refunds.id::text)`)
	})
}
