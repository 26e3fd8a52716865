package order

import (
	"errors"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/platform/database"
)

// ErrDuplicate means that an order has this checkout id or reference already.
var ErrDuplicate = errors.New("the order exists already")

// Insert stores a new order with its lines, and fills in its number and times.
//
// Looking for an earlier order first would not help: two requests both look,
// find nothing, and insert. The unique index makes the second wait for the first
// and then fail, with ErrDuplicate. That aborts the transaction, so call this in
// a savepoint. A duplicate that brings a new checkout id gets through.
func Insert(tx database.Tx, o *Order, lines []Line, hold time.Duration) error {
	inserted, err := database.One[Order](tx.DB, `
		WITH placed AS (
			INSERT INTO orders (id, checkout_id, reference, customer_id, cart_id, status,
				email, shipping_address, shipping_method, coupon_code, currency, prices_include_tax,
				subtotal, discount, shipping, shipping_tax, tax, total, created_at, expires_at)
			VALUES ($1, $2, $3, $4, $5, 'PENDING_PAYMENT', $6, $7, $8, $9, $10, $11,
				$12, $13, $14, $15, $16, $17, now(), now() + $18)
			RETURNING id, number, status, created_at, expires_at
		), lines AS (
			INSERT INTO order_lines (order_id, position, product_id, sku, name, quantity,
				unit_price, discount, tax_rate_percent, tax, total)
			SELECT id, ordinality, product_id, sku, name, quantity, unit_price, discount, tax_rate_percent, tax, total
			FROM placed, json_populate_recordset(NULL::order_lines, $19) WITH ORDINALITY
		), history AS (
			INSERT INTO order_history (order_id, kind, status, text, cause)
			SELECT id, 'transition', status, 'Order placed', 'shopper' FROM placed
		)
		SELECT number, status, created_at, expires_at FROM placed`,
		o.ID, o.CheckoutID, o.Reference, o.CustomerID, o.CartID,
		o.Email, o.ShippingAddress, o.ShippingMethod, o.CouponCode, o.Currency, o.PricesIncludeTax,
		o.Subtotal, o.Discount, o.Shipping, o.ShippingTax, o.Tax, o.Total, hold, lines)
	if database.Violates(err, "uk_orders_checkout", "uk_orders_reference") {
		return ErrDuplicate
	}
	o.Number, o.Status, o.CreatedAt, o.ExpiresAt = inserted.Number, inserted.Status, inserted.CreatedAt, inserted.ExpiresAt
	return err
}

// Duplicated returns the order that made Insert fail, preferring the one with o's checkout id.
func Duplicated(q *gorm.DB, o Order) (Order, error) {
	return database.One[Order](q, `
		SELECT * FROM orders WHERE checkout_id = $1 OR (customer_id = $2 AND reference = $3)
		ORDER BY checkout_id = $1 DESC LIMIT 1`, o.CheckoutID, o.CustomerID, o.Reference)
}

// Overdue returns up to limit unpaid orders whose hold has run out, with ids above after.
func Overdue(q *gorm.DB, after uuid.UUID, limit int) ([]uuid.UUID, error) {
	return database.All[uuid.UUID](q, `
		WITH overdue AS MATERIALIZED (SELECT id FROM orders WHERE status = 'PENDING_PAYMENT' AND expires_at <= now())
		SELECT id FROM overdue WHERE id > $1 ORDER BY id LIMIT $2`, after, limit)
}
