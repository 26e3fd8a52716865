package crash

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/oncecart/oncecart/internal/dev/sandbox"
)

// Violation is one place where the records disagree.
type Violation struct {
	Rule, Detail string
	// OrderID and Email say whose history explains it. Either may be empty.
	OrderID, Email string
}

// Check compares the three records. It reads nothing else.
func Check(records Records) []Violation {
	c := checker{Records: records, checkouts: map[string]*Checkout{}, charges: map[string][]sandbox.Charge{}}
	ordersOf := map[string][]Order{}
	for _, o := range records.Database.Orders {
		ordersOf[o.Email] = append(ordersOf[o.Email], o)
	}
	for _, charge := range records.Provider {
		if charge.Succeeded {
			c.charges[charge.OrderID] = append(c.charges[charge.OrderID], charge)
		}
	}
	for _, checkout := range records.Clients.Checkouts {
		c.checkouts[checkout.Email] = checkout
		c.checkCheckout(checkout, ordersOf[checkout.Email])
	}
	for _, o := range records.Database.Orders {
		c.checkMoney(o)
		c.checkOutcomes(o)
		c.checkFulfilment(o)
		delete(c.charges, o.ID)
	}
	for _, id := range slices.Sorted(maps.Keys(c.charges)) {
		c.fail("money", Order{ID: id}, "the provider has a charge for an order that does not exist")
	}
	c.checkStock()
	c.checkCoupons()
	c.checkWallets()
	for _, found := range records.Database.Audit {
		var about Order
		if id, isOrder := strings.CutPrefix(found.Subject, "order "); isOrder {
			about.ID = id
		}
		c.fail("audit", about, "%s: %s: %s", found.Rule, found.Subject, found.Detail)
	}
	return c.violations
}

type checker struct {
	Records
	checkouts  map[string]*Checkout        // by e-mail address
	charges    map[string][]sandbox.Charge // the successful ones, by order
	violations []Violation
}

func (c *checker) fail(rule string, about Order, format string, args ...any) {
	c.violations = append(c.violations, Violation{Rule: rule, Detail: fmt.Sprintf(format, args...), OrderID: about.ID, Email: about.Email})
}

// checkCheckout holds the database to what a client was told.
func (c *checker) checkCheckout(told *Checkout, orders []Order) {
	o := Order{Email: told.Email}
	if len(orders) > 0 {
		o = orders[0]
	}
	for _, surprise := range told.Surprises {
		c.fail("answers", o, "%s", surprise)
	}
	if len(orders) > 1 {
		c.fail("one order", o, "one checkout has %d orders", len(orders))
		return
	}
	for _, acknowledged := range told.Orders {
		if acknowledged.ID != o.ID || acknowledged.Amount != o.Total {
			c.fail("acknowledged", Order{ID: acknowledged.ID, Email: told.Email}, "an order for %d is not in the database", acknowledged.Amount)
			return
		}
	}
	for _, status := range told.Moves { // no client moves an order on from either
		if o.Status != status {
			c.fail("acknowledged", o, "the order was %s, and is now %s", status, o.Status)
		}
	}
	stored := slices.Clone(o.Payments)
	for _, refund := range o.Refunds {
		stored = append(stored, refund.Told)
	}
	for _, seen := range slices.Concat(told.Payments, told.Refunds) {
		if !slices.ContainsFunc(stored, seen.became) {
			c.fail("acknowledged", o, "%s was %s for %d, which the database does not bear out", seen.ID, seen.Status, seen.Amount)
		}
	}
	if len(o.Refunds) > told.RefundsAsked {
		c.fail("one refund", o, "%d refunds were asked for, and there are %d", told.RefundsAsked, len(o.Refunds))
	}
}

func (t Told) open() bool { return t.Status == "INITIATED" || t.Status == "PENDING" }

func (t Told) became(now Told) bool {
	return t.ID == now.ID && t.Amount == now.Amount && (t.open() || t.Status == now.Status)
}

func (c *checker) checkMoney(o Order) {
	var kept, owed, stillToReturn int64
	charges := len(c.charges[o.ID])
	for _, charge := range c.charges[o.ID] {
		kept += charge.Kept()
	}
	for _, entry := range o.WalletEntries {
		if kept -= entry; entry < 0 {
			charges++
		}
	}
	if o.WasPaid {
		owed = o.Total
	}
	for _, refund := range o.Refunds {
		if refund.Status == "SUCCEEDED" {
			owed -= refund.Amount
		} else if refund.open() {
			stillToReturn += refund.Amount
		}
	}
	if charges > 1 { // even if one was given back
		c.fail("one charge", o, "the shopper was charged %d times", charges)
	}
	switch {
	case kept != owed:
		c.fail("money", o, "the provider and the wallet kept %d, but paid less refunded is %d", kept, owed)
	case kept < stillToReturn:
		c.fail("money", o, "the refunds exceed the payment by %d", stillToReturn-kept)
	case o.Status == "CANCELLED" && kept != stillToReturn:
		c.fail("money", o, "the order is cancelled, and %d is not being returned", kept-stillToReturn)
	}
}

// checkOutcomes allows one thing to stay open: a refund that got a 500, of which a
// person has been told. checkMoney makes sure that the provider did not pay it.
func (c *checker) checkOutcomes(o Order) {
	if o.Status == "PENDING_PAYMENT" {
		c.fail("known outcome", o, "the order is neither paid nor cancelled")
	}
	for _, payment := range o.Payments {
		if payment.open() {
			c.fail("known outcome", o, "payment %s is still %s", payment.ID, payment.Status)
		}
	}
	for _, refund := range o.Refunds {
		if refund.open() && (!refund.Stuck || !refund.Flagged) {
			c.fail("known outcome", o, "refund %s is still pending, and nobody was told", refund.ID)
		}
	}
}

func (c *checker) checkFulfilment(o Order) {
	due := 0
	if o.WasPaid {
		due = 1
	}
	if o.Receipts != due {
		c.fail("one receipt", o, "the order has %d receipts, and should have %d", o.Receipts, due)
	}
	if len(o.Shipments) > due || slices.Contains(o.Shipments, "SHIPPED") != (o.Status == "SHIPPED") {
		c.fail("one shipment", o, "the order is %s, and its shipments are %v", o.Status, o.Shipments)
	}
}

// checkStock counts from the orders and the merchant's returns, not from the reservations.
func (c *checker) checkStock() {
	left := maps.Clone(c.Clients.Stock)
	for _, o := range c.Database.Orders {
		if o.Status == "CANCELLED" {
			continue
		}
		for sku, units := range o.Units {
			left[sku] -= units
		}
		if told := c.checkouts[o.Email]; told != nil {
			for _, sku := range told.Restocked {
				left[sku]++
			}
		}
	}
	for _, sku := range slices.Sorted(maps.Keys(left)) {
		if available := c.Database.Stock[sku]; available != left[sku] || available < 0 {
			c.fail("stock", Order{}, "%s has %d available, and the orders leave %d", sku, available, left[sku])
		}
	}
}

func (c *checker) checkCoupons() {
	for _, coupon := range c.Database.Coupons {
		uses, usedBy := 0, map[string]bool{}
		for _, o := range c.Database.Orders {
			if o.Coupon != coupon.Code || (o.Status == "CANCELLED" && !o.WasPaid) {
				continue
			}
			if coupon.OncePerCustomer && usedBy[o.CustomerID] {
				c.fail("coupons", o, "the customer has used %s before", coupon.Code)
			}
			uses, usedBy[o.CustomerID] = uses+1, true
		}
		if uses != coupon.Uses || (coupon.MaxUses > 0 && uses > coupon.MaxUses) {
			c.fail("coupons", Order{}, "%s counts %d uses, with a limit of %d, and %d orders hold it", coupon.Code, coupon.Uses, coupon.MaxUses, uses)
		}
	}
}

func (c *checker) checkWallets() {
	expected := map[string]int64{}
	for _, told := range c.Clients.Checkouts {
		expected[told.CustomerID] += told.Credited
	}
	for _, o := range c.Database.Orders {
		for _, entry := range o.WalletEntries {
			expected[o.CustomerID] += entry
		}
	}
	for _, id := range slices.Sorted(maps.Keys(expected)) {
		if balance := c.Database.Wallets[id]; balance != expected[id] || balance < 0 {
			c.fail("wallets", Order{}, "customer %s has %d, and credits and orders leave %d", id, balance, expected[id])
		}
	}
}
