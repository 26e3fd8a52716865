package scenario

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/racing"
	"github.com/oncecart/oncecart/internal/dev/testkit"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/shop/order"
	"github.com/oncecart/oncecart/internal/shop/payment"
)

func TestTheSchemaRefusesWhatNoCodeMayDo(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	shop.NewOrder().Pay(testkit.Visa)
	shop.NewOrder()

	for constraint, statement := range map[string]string{
		"uk_orders_checkout":    `UPDATE orders SET checkout_id = (SELECT checkout_id FROM orders LIMIT 1)`,
		"uk_orders_number":      `UPDATE orders SET number = '1'`,
		"ck_orders_total":       `UPDATE orders SET total = total + 1`,
		"ck_stock_not_negative": `UPDATE stock SET available = -1`,
		"uk_shipments_order": `
			INSERT INTO shipments (id, order_id, status) SELECT gen_random_uuid(), id, 'OPEN' FROM orders, generate_series(1, 2)`,
		"uk_payments_live": `
			INSERT INTO payments (id, order_id, attempt, method, amount, currency, status, description, email, payment_method, return_url, due_at)
			SELECT gen_random_uuid(), order_id, 2, 'wallet', amount, currency, 'INITIATED', '', '', '', '', now() FROM payments`,
	} {
		err := shop.DB.InTx(t.Context(), func(tx database.Tx) error { return tx.Exec(statement).Error })
		assert.True(t, database.Violates(err, constraint), "%s: %v", constraint, err)
	}
}

func TestOfManyEqualTransitionsOneMovesTheOrder(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.Damaged()) // a bare transition moves no stock
	placed := shop.NewOrder()
	transition := func(from, to order.Status) (bool, error) {
		return database.Returning(t.Context(), shop.DB, func(tx database.Tx) (bool, error) {
			return order.Transition(tx, placed.ID, from, to, "test")
		})
	}

	moves := racing.All(20, func(int) bool {
		moved, err := transition(order.PendingPayment, order.Cancelled)
		require.NoError(t, err)
		return moved
	})

	assert.Equal(t, map[bool]int{true: 1, false: 19}, testkit.Tally(moves, func(moved bool) bool { return moved }))
	assert.Equal(t, 1, shop.Count("order_history WHERE status = 'CANCELLED'"))
	_, err := transition(order.Cancelled, order.Paid)
	assert.True(t, fault.Is(err, fault.InvalidTransition))
}

// Over HTTP the order's own transition stands behind this guard, and would hide its loss.
func TestOfManyReportsOfOneChargeOneSettlesThePayment(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.NoWorkers(), testkit.NoWebhooks(), testkit.Damaged()) // its order is left unpaid
	open := shop.NewOrder().Pay(testkit.ThreeDSecureCard)

	settled := racing.All(10, func(int) *payment.Payment {
		succeeded, err := database.Returning(t.Context(), shop.DB, func(tx database.Tx) (*payment.Payment, error) {
			return payment.Succeed(tx, open.ID, string(open.ProviderID))
		})
		require.NoError(t, err)
		return succeeded
	})

	assert.Equal(t, map[bool]int{true: 1, false: 9}, testkit.Tally(settled, func(p *payment.Payment) bool { return p != nil }))
}
