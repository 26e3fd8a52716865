package scenario

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/sandbox"
	"github.com/oncecart/oncecart/internal/dev/testkit"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/shop/order"
	"github.com/oncecart/oncecart/internal/shop/payment"
)

// payCrasher kills an instance at the nth of its points: before or after a
// commit, or before or after a provider call. From then on none of its statements
// and calls gets through, which is all that the world sees of a dead process.
type payCrasher struct {
	mu     sync.Mutex
	points []string
	at     int // 0 never dies
	dead   bool
}

// pass reports whether the instance lives past this point. One with no name is not counted.
func (c *payCrasher) pass(point string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if point != "" && !c.dead {
		c.points = append(c.points, point)
		c.dead = len(c.points) == c.at
	}
	return !c.dead
}

// reset starts a new life that ends at point at, and returns the points of the last.
func (c *payCrasher) reset(at int) (points []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	points, c.points, c.at, c.dead = c.points, nil, at, false
	return points
}

func (c *payCrasher) TraceQueryStart(ctx context.Context, conn *pgx.Conn, query pgx.TraceQueryStartData) context.Context {
	point := ""
	if query.SQL == "COMMIT" {
		point = "before a commit"
	}
	if !c.pass(point) {
		_ = conn.PgConn().Conn().Close()
	}
	return ctx
}

func (c *payCrasher) TraceQueryEnd(_ context.Context, _ *pgx.Conn, result pgx.TraceQueryEndData) {
	if result.CommandTag.String() == "COMMIT" {
		c.pass("after a commit")
	}
}

func (c *payCrasher) hook(when string) func(sandbox.Call) {
	return func(call sandbox.Call) {
		if !c.pass(when + string(call.Operation)) {
			panic(http.ErrAbortHandler)
		}
	}
}

// payFlow is a story that can be told again from its start.
type payFlow struct {
	// paidFirst has the order paid before the story begins.
	paidFirst bool
	tell      func(shop *testkit.Shop, on *testkit.Instance, placed testkit.Order)
	// What the provider has in the end.
	calls            []sandbox.Operation
	charges, refunds int
	kept             int64
	status           order.Status
}

func payFlowOf(body testkit.JSON) func(*testkit.Shop, *testkit.Instance, testkit.Order) {
	return func(shop *testkit.Shop, on *testkit.Instance, placed testkit.Order) {
		var page payment.Payment
		reply := placed.Owner.On(on).Post(placed.Path()+"/payments", body) // a payment needs no help from its key
		if json.Unmarshal(reply.Body, &page) != nil || page.RedirectURL == "" {
			return
		}
		on.Shop.Wait(time.Minute)
		require.NoError(shop.T, shop.Sandbox.CompleteSession(string(page.RedirectURL), sandbox.Paid))
		for _, event := range placed.ProviderEvents() {
			signature := testkit.WebhookSignature(event.Payload(), testkit.WebhookSecret, time.Now())
			shop.As("").On(on).Do(http.MethodPost, "/v1/webhooks/stripe", event.Payload(), "Stripe-Signature", signature)
		}
	}
}

var payFlows = map[string]payFlow{
	"card": {
		tell: payFlowOf(testkit.ByCard(testkit.Visa)), calls: []sandbox.Operation{sandbox.CreateIntent, sandbox.ConfirmIntent},
		charges: 1, kept: 2500, status: order.Paid,
	},
	"decline": {
		tell: payFlowOf(testkit.ByCard(testkit.DeclinedCard)), calls: []sandbox.Operation{sandbox.ConfirmIntent, sandbox.CancelIntent},
		status: order.PendingPayment,
	},
	"hosted": {
		tell: payFlowOf(testkit.JSON{"method": "hosted"}), calls: []sandbox.Operation{sandbox.CreateSession, sandbox.GetSession},
		charges: 1, kept: 2500, status: order.Paid,
	},
	"refund": { // a part, since the provider itself would refuse the whole a second time
		paidFirst: true, calls: []sandbox.Operation{sandbox.ListRefunds, sandbox.CreateRefund},
		tell: func(shop *testkit.Shop, on *testkit.Instance, placed testkit.Order) {
			shop.Admin.On(on).PostKey(placed.ID.String(), placed.AdminPath()+"/refunds", testkit.JSON{"amount": 1000})
		},
		charges: 1, refunds: 1, kept: 1500, status: order.Paid,
	},
}

func TestACrashAtAnyPointMovesMoneyOnce(t *testing.T) {
	t.Parallel()
	for name, flow := range payFlows {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			crasher := &payCrasher{}
			shop := payShop(t, testkit.Instances(2), testkit.Database(database.WithTracer(crasher)))
			shop.Sandbox.SetHooks(sandbox.Hooks{Before: crasher.hook("before "), After: crasher.hook("after ")})

			_, points := flow.crash(shop, crasher, 0)
			t.Log(points)
			require.Subset(t, points, []string{"before a commit", "after a commit"})
			for _, operation := range flow.calls {
				require.Subset(t, points, []string{"before " + string(operation), "after " + string(operation)})
			}

			for i, point := range points {
				for _, forget := range []bool{false, true} {
					about := fmt.Sprintf("killed at point %d, %s; keys forgotten: %t", i+1, point, forget)
					placed, reached := flow.crash(shop, crasher, i+1)
					require.Equal(t, points[:i+1], reached, about)
					if forget {
						require.NoError(t, shop.Sandbox.ForgetKeys())
					}
					flow.recover(shop, placed, about)
				}
			}
			assert.Zero(t, shop.Count("findings"))
		})
	}
}

// crash tells the story to the first instance, which dies at a point.
func (f payFlow) crash(shop *testkit.Shop, crasher *payCrasher, at int) (testkit.Order, []string) {
	placed, doomed := shop.NewOrder(), shop.Instances[0]
	if f.paidFirst {
		placed.Pay(testkit.Visa)
	}
	for _, instance := range shop.Instances {
		instance.Shop.Wait(time.Minute)
	}
	crasher.reset(at)
	f.tell(shop, doomed, placed)
	doomed.Shop.Wait(time.Minute)
	return placed, crasher.reset(0)
}

// recover leaves the rest to the second instance: first by itself, and then with
// the caller's retry.
func (f payFlow) recover(shop *testkit.Shop, placed testkit.Order, about string) {
	t, heir := shop.T, shop.Instances[1]
	shop.Exec(`UPDATE payments SET due_at = now() WHERE due_at IS NOT NULL`) // the dead instance's claims run out
	shop.Exec(`UPDATE refunds SET due_at = now() WHERE due_at IS NOT NULL`)
	_, paymentErr := heir.Shop.RecoverPayments(t.Context())
	_, refundErr := heir.Shop.RecoverRefunds(t.Context())
	require.NoError(t, errors.Join(paymentErr, refundErr), about)

	recovered := placed.Now()
	assert.Equal(t, recovered.Refundable, placed.Kept(), "our books are the provider's: %s", about)
	assert.Zero(t, shop.Count(`payments WHERE due_at IS NOT NULL AND redirect_url IS NULL`)+shop.Count(`refunds WHERE status = 'PENDING'`), about)

	f.tell(shop, heir, placed)
	assert.Equal(t, f.status, placed.Now().Status, about)
	assert.Equal(t, f.charges, placed.Charges(), about)
	assert.Len(t, shop.Sandbox.Refunds(placed.ID.String()), f.refunds, about)
	assert.Equal(t, f.kept, placed.Kept(), about)
	require.Empty(t, shop.Audit().Violations, about)
}
