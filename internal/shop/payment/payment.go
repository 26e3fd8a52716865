// Package payment holds payments and refunds. Each row commits before the
// provider is called, so it is the point from which any instance can carry on.
package payment

import (
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/platform/money"
)

// ErrNoPayment refuses a payment that does not exist, or is someone else's.
var ErrNoPayment = fault.Missing("payment")

// Status is where a payment or a refund stands.
type Status string

// The statuses. A refund starts as Pending.
const (
	Initiated Status = "INITIATED" // stored; nothing at the provider can charge for it yet
	Pending   Status = "PENDING"   // unknown, or waiting for the shopper
	Succeeded Status = "SUCCEEDED"
	Failed    Status = "FAILED" // certain never to succeed
)

// Method is how an order is paid.
type Method string

// The methods.
const (
	Card   Method = "card"
	Hosted Method = "hosted"
	Wallet Method = "wallet"
)

// Dispute is the state of a shopper's chargeback.
type Dispute = database.NullText

// The states of a dispute.
const (
	DisputeOpen Dispute = "open"
	DisputeWon  Dispute = "won"
	DisputeLost Dispute = "lost"
)

// Payment is one attempt to pay an order.
type Payment struct {
	ID          uuid.UUID         `json:"id"`
	OrderID     uuid.UUID         `json:"order_id"`
	Attempt     int               `json:"attempt"`
	Method      Method            `json:"method"`
	Amount      int64             `json:"amount"`
	Currency    money.Currency    `json:"currency"`
	Status      Status            `json:"status"`
	ProviderID  database.NullText `json:"provider_id"`
	FailureCode database.NullText `json:"failure_code"`
	RedirectURL database.NullText `json:"redirect_url"`
	Dispute     Dispute           `json:"dispute"`
	CreatedAt   time.Time         `json:"created_at"`

	Description   string `json:"-"`
	Email         string `json:"-"`
	PaymentMethod string `json:"-"`
	ReturnURL     string `json:"-"`
	KeyGeneration int    `json:"-"`
	// IntentID is ProviderID for a card. A hosted page's ProviderID is its session, which gets an intent when it is paid.
	IntentID database.NullText `json:"-"`
	// StopReason is set once we have decided to give the attempt up.
	StopReason database.NullText `json:"-"`
	Recovery
}

// Open reports whether the payment's outcome is still to come.
func (p Payment) Open() bool { return p.Status == Initiated || p.Status == Pending }

// Disputed reports whether the shopper's bank has taken the money back.
func (p Payment) Disputed() bool { return p.Dispute == DisputeOpen || p.Dispute == DisputeLost }

// Insert stores an attempt as INITIATED, claimed by the caller. uk_payments_live
// refuses it while the order has another that did not fail.
func Insert(tx database.Tx, p Payment) (Payment, error) {
	p.ID, p.Status = database.NewID(), Initiated
	return p, tx.Queue(`
		INSERT INTO payments (id, order_id, attempt, method, amount, currency, status,
			description, email, payment_method, return_url, due_at)
		VALUES ($1, $2, $3, $4, $5, $6, 'INITIATED', $7, $8, $9, $10, now() + $11)`,
		p.ID, p.OrderID, p.Attempt, p.Method, p.Amount, p.Currency,
		p.Description, p.Email, p.PaymentMethod, p.ReturnURL, claimFor)
}

// Get returns a payment.
func Get(q *gorm.DB, id uuid.UUID) (Payment, error) {
	return database.OneOr[Payment](q, ErrNoPayment, `SELECT * FROM payments WHERE id = $1`, id)
}

// GetOwn returns a payment of one of the customer's orders.
func GetOwn(q *gorm.DB, customerID, id uuid.UUID) (Payment, error) {
	return database.OneOr[Payment](q, ErrNoPayment, `
		SELECT payments.* FROM payments JOIN orders ON orders.id = order_id
		WHERE payments.id = $1 AND customer_id = $2`, id, customerID)
}

// Latest returns an order's last attempt, or nil. Any before it have failed.
func Latest(q *gorm.DB, orderID uuid.UUID) (*Payment, error) {
	return database.Maybe[Payment](q, `SELECT * FROM payments WHERE order_id = $1 ORDER BY attempt DESC LIMIT 1`, orderID)
}

// ByIntent returns the payment that has stored an intent, or nil.
func ByIntent(q *gorm.DB, intentID string) (*Payment, error) {
	return database.Maybe[Payment](q, `SELECT * FROM payments WHERE intent_id = $1`, intentID)
}
