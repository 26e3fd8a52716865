// Package order holds what was bought, frozen, and the moves between its statuses.
package order

import (
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/platform/address"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/platform/money"
	"github.com/oncecart/oncecart/internal/shop/pricing"
)

// ErrNoOrder refuses an order that does not exist, or is someone else's.
var ErrNoOrder = fault.Missing("order")

// Order is an order's own row. Only its status ever changes.
type Order struct {
	ID               uuid.UUID         `json:"id"`
	Number           string            `json:"number"`
	CheckoutID       uuid.UUID         `json:"checkout_id"`
	Reference        database.NullText `json:"reference"`
	CustomerID       uuid.UUID         `json:"customer_id"`
	CartID           uuid.UUID         `json:"cart_id"`
	Status           Status            `json:"status"`
	Email            string            `json:"email"`
	ShippingAddress  address.Address   `json:"shipping_address" gorm:"serializer:json"`
	ShippingMethod   string            `json:"shipping_method"`
	CouponCode       database.NullText `json:"coupon_code"`
	Currency         money.Currency    `json:"currency"`
	PricesIncludeTax bool              `json:"prices_include_tax"`
	pricing.Totals
	ExpiresAt time.Time `json:"expires_at"`
	CreatedAt time.Time `json:"created_at"`
}

// Lock reads an order and holds it until tx ends.
//
// Whatever pays, cancels, ships or refunds starts here, so those take turns, and
// what each reads next is current. FOR UPDATE would also block the foreign keys
// that point here, and deadlock with whoever had inserted such a row.
func Lock(tx database.Tx, id uuid.UUID) (Order, error) {
	return database.OneOr[Order](tx.DB, ErrNoOrder, `SELECT * FROM orders WHERE id = $1 FOR NO KEY UPDATE`, id)
}

// LockOwn is Lock for an order that must be the customer's.
func LockOwn(tx database.Tx, customerID, id uuid.UUID) (Order, error) {
	return database.OneOr[Order](tx.DB, ErrNoOrder,
		`SELECT * FROM orders WHERE id = $1 AND customer_id = $2 FOR NO KEY UPDATE`, id, customerID)
}

// Exists reports whether there is such an order.
func Exists(q *gorm.DB, id uuid.UUID) (bool, error) {
	return database.One[bool](q, `SELECT EXISTS (SELECT FROM orders WHERE id = $1)`, id)
}
