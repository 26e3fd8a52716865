// Package cart holds a shopper's choices until they become an order.
package cart

import (
	"time"

	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/platform/address"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
)

// Limits that keep a cart quick to price, and its amounts far from overflow.
const (
	MaxLines    = 200
	MaxQuantity = 10_000
)

// ErrNoCart refuses a cart that does not exist, or is someone else's.
var ErrNoCart = fault.Missing("cart")

// Status says whether a cart can still change.
type Status string

// A cart moves from Active to CheckedOut once, and never back.
const (
	Active     Status = "ACTIVE"
	CheckedOut Status = "CHECKED_OUT"
)

// Cart is a cart's own row. Its items are priced whenever it is read.
type Cart struct {
	ID         uuid.UUID  `json:"id"`
	CustomerID uuid.UUID  `json:"-"`
	Status     Status     `json:"status"`
	OrderID    *uuid.UUID `json:"order_id"`
	Version    int64      `json:"version"`
	Delivery
	CouponCode database.NullText `json:"coupon_code"`
}

// Delivery is where and how an order is to be sent.
type Delivery struct {
	Email           database.NullText `json:"email"`
	ShippingAddress *address.Address  `json:"shipping_address" gorm:"serializer:json"`
	ShippingMethod  database.NullText `json:"shipping_method"`
}

// Create inserts a cart with a quantity of each product.
func Create(tx database.Tx, c Cart, productIDs []string, quantities []int64) error {
	return tx.Queue(`
		WITH cart AS (
			INSERT INTO carts (id, customer_id, email, shipping_address, shipping_method, coupon_code)
			VALUES ($1, $2, $3, $4, $5, $6)
		)
		INSERT INTO cart_items (cart_id, product_id, quantity) SELECT $1, unnest($7::uuid[]), unnest($8::integer[])`,
		c.ID, c.CustomerID, c.Email, c.ShippingAddress, c.ShippingMethod, c.CouponCode, productIDs, quantities)
}

// BeginEdit must come before any change to a cart. It raises the version, and its
// row lock queues the edit with other edits and with checkout, so none is lost
// and none slips in behind an order. ifMatch is the version that the caller saw.
func BeginEdit(tx database.Tx, customerID, id uuid.UUID, ifMatch *int64) error {
	before, err := database.OneOr[Cart](tx.DB, ErrNoCart, `
		UPDATE carts SET version = version + 1, updated_at = now() WHERE id = $1 AND customer_id = $2
		RETURNING status, order_id, version - 1 AS version`, id, customerID)
	switch {
	case err != nil:
		return err
	case before.Status == CheckedOut:
		return fault.New(fault.CartCheckedOut, "This cart has become an order. Start a new cart.").
			With("order_id", before.OrderID)
	case ifMatch != nil && *ifMatch != before.Version:
		return fault.New(fault.VersionConflict, "The cart has changed since it was read. Read it again.")
	}
	return nil
}

// SetQuantity puts a product in the cart, or changes how many.
func SetQuantity(tx database.Tx, id, productID uuid.UUID, quantity int64) error {
	return tx.Exec(`
		INSERT INTO cart_items (cart_id, product_id, quantity) VALUES ($1, $2, $3)
		ON CONFLICT (cart_id, product_id) DO UPDATE SET quantity = $3`, id, productID, quantity).Error
}

// Remove takes a product out of the cart, if it is there.
func Remove(tx database.Tx, id, productID uuid.UUID) error {
	return tx.Exec(`DELETE FROM cart_items WHERE cart_id = $1 AND product_id = $2`, id, productID).Error
}

// SetDelivery replaces the delivery details.
func SetDelivery(tx database.Tx, id uuid.UUID, d Delivery) error {
	return tx.Exec(`UPDATE carts SET email = $2, shipping_address = $3, shipping_method = $4 WHERE id = $1`,
		id, d.Email, d.ShippingAddress, d.ShippingMethod).Error
}

// SetCoupon replaces the coupon. An empty code removes it.
func SetCoupon(tx database.Tx, id uuid.UUID, code database.NullText) error {
	return tx.Exec(`UPDATE carts SET coupon_code = $2 WHERE id = $1`, id, code).Error
}

// Prune deletes up to limit carts that were left untouched for longer than idle.
func Prune(tx database.Tx, idle time.Duration, limit int) (deleted int64, err error) {
	return tx.Count(`
		DELETE FROM carts WHERE id IN (
			SELECT id FROM carts WHERE status = 'ACTIVE' AND updated_at < now() - $1::interval
			LIMIT $2 FOR UPDATE SKIP LOCKED)`, idle, limit)
}
