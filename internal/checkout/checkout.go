// Package checkout is the use cases that span tables. Read place.go, pay.go,
// drive_payment.go and settle.go, in that order, for one purchase.
//
// A function that takes a Tx is one step of its caller's transaction, usually
// the one that holds the idempotency key. One that takes a context owns its
// transactions, and may call the provider between them, never inside one.
package checkout

import (
	"log/slog"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/money"
	"github.com/oncecart/oncecart/internal/platform/seal"
	"github.com/oncecart/oncecart/internal/shop/email"
)

// Config is what a shop decides. docs/operations.md explains each setting.
type Config struct {
	ShopName         string
	Currency         money.Currency
	PricesIncludeTax bool
	PublicURL        string
	// OtherOrigins are where a shopper may return to, besides PublicURL.
	OtherOrigins []string
	LinkKey      seal.Key
	Letterhead   email.Letterhead

	OrderHold      time.Duration
	PaymentWait    time.Duration
	ReconcileGrace time.Duration
	KeyRetention   time.Duration
	TokenTTL       time.Duration
}

// Service runs the use cases. Any number of them may share one database.
type Service struct {
	Config
	DB       *database.DB
	Provider Provider
	Log      *slog.Logger

	detached sync.WaitGroup
}

// Wait gives the provider calls that outlived their requests up to limit to end.
// One that is cut off is left to recovery, like any other crash.
func (s *Service) Wait(limit time.Duration) {
	ended := make(chan struct{})
	go func() {
		s.detached.Wait()
		close(ended)
	}()
	select {
	case <-ended:
	case <-time.After(limit):
	}
}

// cause is what set a change off, for the order's timeline.
type cause struct {
	name string
	// reconciliation is the run that gets the credit for any finding.
	reconciliation *uuid.UUID
}

var (
	byShopper  = cause{name: "shopper"}
	byAdmin    = cause{name: "admin"}
	byReply    = cause{name: "provider reply"}
	byRecovery = cause{name: "recovery"}
	byExpiry   = cause{name: "expiry"}
)
