package scenario

import (
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/checkout/audit"
	"github.com/oncecart/oncecart/internal/dev/racing"
	"github.com/oncecart/oncecart/internal/dev/testkit"
	"github.com/oncecart/oncecart/internal/platform/database"
)

// Each damage is done to a paid order of its own, whose id is $1. It returns the
// name by which the audit must report the row.
var auditDamage = []struct{ rule, damage string }{
	{"cancelled_orders_refunded", `UPDATE orders SET status = 'CANCELLED' WHERE id = $1 RETURNING 'order ' || id`},
	{"coupon_uses_add_up", `UPDATE orders SET coupon_code = 'GHOST' WHERE id = $1 RETURNING 'order ' || id`},
	{"coupon_uses_add_up", `INSERT INTO coupons (code, percent_off, uses) VALUES (upper($1), 10, 1) RETURNING 'coupon ' || code`},
	{"ledger_balances", `INSERT INTO ledger_movements (id, kind, customer_id, amount)
		SELECT id, 'credit', customer_id, 5 FROM orders WHERE id = $1 RETURNING 'movement ' || id`},
	{"ledger_matches_orders", `UPDATE payments SET method = 'wallet' WHERE order_id = $1 RETURNING 'payment ' || id`},
	{"lines_match_refunds", `UPDATE order_lines SET refunded_quantity = 1 WHERE order_id = $1 RETURNING 'order ' || order_id`},
	{"mail_matches_orders", `INSERT INTO emails (id, order_id, kind, resend, recipient)
		VALUES ($1, $1, 'shipped', false, 'nobody') RETURNING 'order ' || order_id`},
	{"one_order_per_cart", `UPDATE carts SET status = 'ACTIVE', order_id = NULL WHERE order_id = $1 RETURNING 'order ' || $1::uuid`},
	{"one_order_per_cart", `UPDATE carts SET order_id = id WHERE order_id = $1 RETURNING 'cart ' || id`},
	{"refunds_within_payment", `INSERT INTO refunds (id, order_id, amount, currency, destination, status, origin, items, intent_id)
		VALUES ($1, $1, 2501, 'USD', 'original', 'SUCCEEDED', 'shop', '[]', 'pi_1') RETURNING 'order ' || order_id`},
	{"reservations_match_orders", `UPDATE reservations SET status = 'RESERVED' WHERE order_id = $1 RETURNING 'order ' || order_id`},
	{"shipments_match_orders", `INSERT INTO shipments (id, order_id, status) VALUES ($1, $1, 'SHIPPED') RETURNING 'order ' || order_id`},
	{"status_matches_history", `DELETE FROM order_history WHERE order_id = $1 AND status = 'PAID' RETURNING 'order ' || order_id`},
	{"status_matches_payment", `UPDATE payments SET status = 'FAILED' WHERE order_id = $1 RETURNING 'order ' || order_id`},
	{"status_matches_payment", `UPDATE payments SET amount = 2499 WHERE order_id = $1 RETURNING 'order ' || order_id`},
	{"status_matches_payment", `UPDATE orders SET status = 'PENDING_PAYMENT' WHERE id = $1 RETURNING 'order ' || id`},
	{"stock_adds_up", `DELETE FROM reservations WHERE order_id = $1 RETURNING 'product mug'`},
	{"totals_match_lines", `UPDATE order_lines SET unit_price = 1, total = 1 WHERE order_id = $1 RETURNING 'order ' || order_id`},
	{"wallets_match_ledger", `INSERT INTO wallets SELECT customer_id, 5 FROM orders WHERE id = $1 RETURNING 'customer ' || customer_id`},
}

func TestEveryAuditRuleHasItsDamage(t *testing.T) {
	t.Parallel()
	var covered []string
	for _, c := range auditDamage {
		covered = append(covered, c.rule)
	}
	assert.Equal(t, audit.Rules(), slices.Compact(covered))
}

func TestTheAuditNamesEachDamagedRow(t *testing.T) {
	t.Parallel()
	shop := payShop(t, testkit.Damaged())
	var known []audit.Violation
	for _, c := range auditDamage {
		placed, _ := payNewOrder(shop, 1, testkit.Visa)
		subject, err := database.Returning(t.Context(), shop.DB, func(tx database.Tx) (string, error) {
			return database.One[string](tx.DB, c.damage, placed.ID.String())
		})
		require.NoError(t, err, c.damage)

		result := testkit.Decode[audit.Result](shop.Admin.Get("/v1/admin/audit"), http.StatusOK)

		reported := func(v audit.Violation) bool { return v.Rule == c.rule && v.Subject == subject }
		assert.False(t, result.OK)
		assert.False(t, slices.ContainsFunc(known, reported), "reported before the damage: %s", c.damage)
		assert.True(t, slices.ContainsFunc(result.Violations, reported), "not reported: %s", c.damage)
		known = result.Violations
	}
}

func TestTheAuditIsCleanOnALiveShop(t *testing.T) {
	t.Parallel()
	shop := payLiveShop(t)
	trading := racing.Go(func() []testkit.Reply {
		return racing.All(8, func(int) testkit.Reply {
			placed, _ := payNewOrder(shop, 2, testkit.Visa)
			placed.Refund(refundMugs(1, true))
			return shop.Admin.Post(placed.AdminPath()+"/cancel", nil)
		})
	})

	racing.Until(t, "the trading has ended", func() bool {
		assert.Empty(t, shop.Audit().Violations)
		return len(trading) > 0
	})
	assert.Equal(t, map[string]int{"OK": 8}, testkit.Tally(<-trading, testkit.Reply.Outcome))
}
