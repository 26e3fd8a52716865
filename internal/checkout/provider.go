package checkout

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/platform/money"
	"github.com/oncecart/oncecart/internal/shop/payment"
)

// Provider moves money. Each method is one call with no retry, and repeating it
// with the same row must not move money twice.
//
// An error means that the outcome is unknown, unless it is a Refusal or
// ErrMisconfigured.
type Provider interface {
	// Open creates the object that may later charge for p. It moves no money.
	Open(ctx context.Context, p payment.Payment) (AttemptReport, error)
	// Confirm charges through the object that is bound to p.
	Confirm(ctx context.Context, p payment.Payment) (AttemptReport, error)
	// Inspect reads the object that is bound to p.
	Inspect(ctx context.Context, p payment.Payment) (AttemptReport, error)
	// Cancel makes sure that the object bound to p can never charge.
	Cancel(ctx context.Context, p payment.Payment) (AttemptReport, error)
	// Intent reads any intent, ours or not.
	Intent(ctx context.Context, id string) (AttemptReport, error)

	// Refund sends a refund.
	Refund(ctx context.Context, r payment.Refund) (RefundReport, error)
	// FindRefund looks for a refund that may have been sent, and returns nil if it is not there.
	FindRefund(ctx context.Context, r payment.Refund) (*RefundReport, error)

	// Movements reads one page of the settlement report. next is empty on the last.
	Movements(ctx context.Context, since time.Time, cursor string) (page []Movement, next string, err error)
	// ParseWebhook checks a webhook's signature, and reads it.
	ParseWebhook(body []byte, signature string) (Webhook, error)
}

var (
	// ErrMisconfigured means that the provider does not accept our API key.
	ErrMisconfigured = fault.New(fault.ProviderMisconfigured,
		"The payment provider refuses this shop's API key (STRIPE_SECRET_KEY). Nothing was declined: it goes ahead once the key is right.")
	// ErrNoAnswer means that the provider has not said what became of the call.
	ErrNoAnswer = fault.New(fault.Unavailable, "The payment provider gave no usable answer.")
	// ErrStoredFailure means that the provider failed, and will answer this key
	// with that failure from now on. The operation may still take effect.
	ErrStoredFailure = errors.New("the payment provider has stored a failure under this key")
)

// Refusal is the provider's definite no: the call did nothing.
type Refusal struct{ Code string }

func (r Refusal) Error() string { return "the payment provider refused: " + r.Code }

// AttemptState is where an attempt stands at the provider.
type AttemptState int

// Only the last two are final. A declined attempt can still be made to succeed.
const (
	Processing AttemptState = iota
	Unconfirmed
	AwaitingShopper
	Declined
	Charged
	Dead // cancelled or expired: it can never charge
)

// AttemptReport is what the provider says of an attempt.
type AttemptReport struct {
	State                          AttemptState
	ProviderID, IntentID, ChargeID string
	Amount                         int64
	Currency                       money.Currency
	RedirectURL, FailureCode       string
	// The ids that we sent along. They are uuid.Nil on somebody else's object.
	OrderID, PaymentID uuid.UUID
}

func (a AttemptReport) covers(p payment.Payment) bool {
	return a.Amount == p.Amount && a.Currency == p.Currency
}

// RefundReport is what the provider says of a refund.
type RefundReport struct {
	Status               payment.Status
	ProviderID, IntentID string
	Amount               int64
	Currency             money.Currency
	FailureCode          string
	// RefundID is the id that we sent along, or uuid.Nil.
	RefundID uuid.UUID
}

// DisputeReport is what the provider says of a chargeback.
type DisputeReport struct {
	State                payment.Dispute
	ProviderID, IntentID string
}

// Report is news of one thing. With no field set, it is news that we have no use for.
type Report struct {
	Attempt *AttemptReport
	Refund  *RefundReport
	Dispute *DisputeReport
}

// Webhook is a report that the provider sent by itself.
type Webhook struct {
	ID, Type string
	Report
}

// Movement is one row of the settlement report.
type Movement struct {
	At time.Time
	Report
}
