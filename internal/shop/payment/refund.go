package payment

import (
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/platform/money"
)

// ErrNoRefund refuses a refund that does not exist.
var ErrNoRefund = fault.Missing("refund")

// Destination is where refunded money goes.
type Destination string

// The destinations.
const (
	ToOriginal Destination = "original"
	ToWallet   Destination = "wallet"
)

// Origin is who started a refund.
type Origin string

// The origins.
const (
	FromShop     Origin = "shop"
	FromProvider Origin = "provider" // made in the provider's dashboard
	FromSurplus  Origin = "surplus"  // gives back a charge that paid nothing, so it is not the order's
)

// Refund is money going back.
type Refund struct {
	ID          uuid.UUID         `json:"id"`
	OrderID     uuid.UUID         `json:"order_id"`
	Amount      int64             `json:"amount"`
	Currency    money.Currency    `json:"currency"`
	Destination Destination       `json:"to"`
	Status      Status            `json:"status"`
	Origin      Origin            `json:"origin"`
	Items       []RefundedItem    `json:"items" gorm:"serializer:json"`
	ProviderID  database.NullText `json:"provider_id"`
	FailureCode database.NullText `json:"failure_code"`
	CreatedAt   time.Time         `json:"created_at"`

	IntentID      database.NullText `json:"-"`
	SurplusCharge database.NullText `json:"-"`
	// Stuck means that the provider has stored a failure under the refund's key.
	Stuck bool `json:"-"`
	Recovery
}

// RefundedItem is the part of a refund that is for one line.
type RefundedItem struct {
	ProductID uuid.UUID `json:"product_id"`
	SKU       string    `json:"sku"`
	Quantity  int64     `json:"quantity"`
	Amount    int64     `json:"amount"`
}

// InsertRefund stores a refund as PENDING, claimed by the caller. It returns nil
// if that provider's refund or that surplus charge has its row already.
func InsertRefund(tx database.Tx, r Refund) (*Refund, error) {
	return database.Maybe[Refund](tx.DB, `
		INSERT INTO refunds (id, order_id, amount, currency, destination, status, origin, items,
			intent_id, provider_id, surplus_charge, due_at)
		VALUES ($1, $2, $3, $4, $5, 'PENDING', $6, $7, $8, $9, $10, now() + $11)
		ON CONFLICT DO NOTHING RETURNING *`,
		database.NewID(), r.OrderID, r.Amount, r.Currency, r.Destination, r.Origin, append([]RefundedItem{}, r.Items...),
		r.IntentID, r.ProviderID, r.SurplusCharge, claimFor)
}

// GetRefund returns a refund.
func GetRefund(q *gorm.DB, id uuid.UUID) (Refund, error) {
	return database.OneOr[Refund](q, ErrNoRefund, `SELECT * FROM refunds WHERE id = $1`, id)
}

// MatchRefund returns our row for a refund at the provider, or nil. Until we have
// stored the provider's id, the only link is ourID, which we sent along.
func MatchRefund(q *gorm.DB, providerID string, ourID uuid.UUID) (*Refund, error) {
	return database.Maybe[Refund](q, `
		SELECT * FROM refunds WHERE provider_id = $1 OR (id = $2 AND provider_id IS NULL AND status = 'PENDING')`,
		providerID, ourID)
}

// RefundedOrPending adds up an order's refunds that have not failed. A pending one counts,
// since it may yet succeed. The order must be locked for the sum to stay true.
func RefundedOrPending(tx database.Tx, orderID uuid.UUID) (int64, error) {
	return database.One[int64](tx.DB, `
		SELECT coalesce(sum(amount), 0)::bigint FROM refunds
		WHERE order_id = $1 AND status <> 'FAILED' AND origin <> 'surplus'`, orderID)
}

// BindRefund stores the provider's id for a refund.
func BindRefund(tx database.Tx, id uuid.UUID, providerID string) error {
	return tx.Exec(`UPDATE refunds SET provider_id = $2 WHERE id = $1 AND provider_id IS NULL`, id, providerID).Error
}

// MarkStuck records that a refund must not be sent again, only looked for.
func MarkStuck(tx database.Tx, id uuid.UUID) error {
	return tx.Exec(`UPDATE refunds SET stuck = true WHERE id = $1`, id).Error
}

// AdvanceRefund moves a refund forward only: PENDING, SUCCEEDED, FAILED. So news
// that arrives late or twice changes nothing, and gets nil.
func AdvanceRefund(tx database.Tx, id uuid.UUID, to Status, failureCode string) (*Refund, error) {
	return database.Maybe[Refund](tx.DB, `
		UPDATE refunds SET status = $2, failure_code = $3, due_at = NULL, misconfigured = false, settled_at = clock_timestamp()
		WHERE id = $1 AND (status, $2) IN (('PENDING', 'SUCCEEDED'), ('PENDING', 'FAILED'), ('SUCCEEDED', 'FAILED'))
		RETURNING *`, id, to, database.NullText(failureCode))
}
