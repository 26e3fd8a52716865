package crash

import (
	"context"
	_ "embed"
	"net/http"
	"time"

	"github.com/oncecart/oncecart/internal/checkout/audit"
	"github.com/oncecart/oncecart/internal/dev/rig"
	"github.com/oncecart/oncecart/internal/dev/sandbox"
)

// Records are three accounts of one run. None is derived from another.
type Records struct {
	Clients  Clients
	Database Database
	Provider []sandbox.Charge
}

// Clients is what the shoppers and the merchant did, and were told.
type Clients struct {
	Checkouts []*Checkout
	// Stock is the units that the merchant put in, by SKU.
	Stock map[string]int64
}

// Checkout is one shopper's visit. Its e-mail address is its own, and so marks its orders.
type Checkout struct {
	Email, CustomerID string
	Credited          int64

	Orders, Payments, Refunds []Told
	// Moves are the statuses that the shop agreed to move the order to.
	Moves []string
	// RefundsAsked counts intentions, however often each was sent.
	RefundsAsked int
	// Restocked has a SKU for each unit that a refund put back.
	Restocked []string
	// Surprises are answers that no fault excuses.
	Surprises []string
	History   []Entry
}

// Told is a resource as one answer showed it.
type Told struct {
	ID, Status string
	Amount     int64
}

// Entry is a line of an order's history.
type Entry struct {
	At   time.Time
	Text string
}

// Database is the tables, as records.sql reads them.
type Database struct {
	Orders  []Order
	Stock   map[string]int64
	Coupons []Coupon
	Wallets map[string]int64
	Audit   []audit.Violation
}

// Order is an order and the rows that hang from it.
type Order struct {
	ID, Email, CustomerID, Status, Coupon string
	Total                                 int64
	WasPaid                               bool
	Units                                 map[string]int64
	Payments                              []Told
	Refunds                               []Refund
	// WalletEntries are the customer's side of the ledger: a payment is negative.
	WalletEntries []int64
	Receipts      int
	Shipments     []string
}

// Refund is a row of refunds.
type Refund struct {
	Told
	// Stuck says that the provider holds a 500 under its key, and Flagged that a person was told.
	Stuck, Flagged bool
}

// Coupon is a coupon's count.
type Coupon struct {
	Code            string
	Uses, MaxUses   int
	OncePerCustomer bool
}

//go:embed records.sql
var recordsSQL string

func (w *world) gather(ctx context.Context, told []*Checkout) (records Records, err error) {
	records.Clients = Clients{Checkouts: told, Stock: w.stock}
	if records.Database, err = rig.Value[Database](ctx, w.rig.Postgres.URL(), recordsSQL); err != nil {
		return records, err
	}
	if records.Database.Audit, err = w.rig.Audit(ctx, w.rig.Postgres.URL()); err != nil {
		return records, err
	}
	err = rig.Control(ctx, w.sandbox, http.MethodGet, "ledger", nil, &records.Provider)
	return records, err
}
