// Package pricing turns quantities and prices into amounts. It is pure, and
// counts in integers, so the parts always add up to the total.
package pricing

import (
	"cmp"
	"math/bits"
	"slices"
)

// Basket is everything that a price depends on.
type Basket struct {
	Items []Item
	// A coupon takes off a percentage or an amount, never more than the subtotal.
	PercentOff, AmountOff int64
	Shipping              int64
	// FreeShippingFrom is compared with the subtotal after the discount.
	FreeShippingFrom *int64
	TaxRate          Rate
	PricesIncludeTax bool
}

// Item is some units of one product.
type Item struct{ Quantity, UnitPrice int64 }

// Line is what an item comes to.
type Line struct{ Discount, Tax, Total int64 }

// Totals is what a basket comes to.
type Totals struct {
	Subtotal    int64 `json:"subtotal"`
	Discount    int64 `json:"discount"`
	Shipping    int64 `json:"shipping"`
	ShippingTax int64 `json:"shipping_tax"`
	Tax         int64 `json:"tax"`
	Total       int64 `json:"total"`
}

// Price rounds half up, once for the discount and once for each line's tax.
func (b Basket) Price() ([]Line, Totals) {
	var totals Totals
	gross := make([]int64, len(b.Items))
	for i, item := range b.Items {
		gross[i] = item.Quantity * item.UnitPrice
		totals.Subtotal += gross[i]
	}
	totals.Discount = min(totals.Subtotal, b.AmountOff+Share(totals.Subtotal, b.PercentOff, 100))

	lines := make([]Line, len(b.Items))
	for i, discount := range spread(totals.Discount, gross, totals.Subtotal) {
		tax, total := b.taxed(gross[i] - discount)
		lines[i] = Line{Discount: discount, Tax: tax, Total: total}
		totals.Tax += tax
		totals.Total += total
	}

	free := b.FreeShippingFrom != nil && totals.Subtotal-totals.Discount >= *b.FreeShippingFrom
	if len(b.Items) > 0 && !free {
		tax, total := b.taxed(b.Shipping)
		totals.Shipping, totals.ShippingTax = b.Shipping, tax
		totals.Tax += tax
		totals.Total += total
	}
	return lines, totals
}

func (b Basket) taxed(amount int64) (tax, total int64) {
	rate := int64(b.TaxRate)
	if b.PricesIncludeTax {
		return Share(amount, rate, wholeRate+rate), amount
	}
	tax = Share(amount, rate, wholeRate)
	return tax, amount + tax
}

// Share is amount × part / whole, rounded half up, where part is at most whole.
func Share(amount, part, whole int64) int64 {
	quotient, remainder := mulDiv(amount, part, whole)
	if 2*remainder >= whole {
		quotient++
	}
	return quotient
}

// spread divides amount in proportion to weights, which add up to sum. The units
// that rounding down leaves over go to the largest remainders, earlier ones first.
func spread(amount int64, weights []int64, sum int64) []int64 {
	parts := make([]int64, len(weights))
	if amount == 0 {
		return parts
	}
	remainders, order, left := make([]int64, len(weights)), make([]int, len(weights)), amount
	for i, weight := range weights {
		parts[i], remainders[i] = mulDiv(amount, weight, sum)
		order[i] = i
		left -= parts[i]
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(remainders[b], remainders[a]) })
	for _, i := range order[:left] {
		parts[i]++
	}
	return parts
}

// mulDiv goes through 128 bits, since two large amounts multiplied overflow 64.
//
//nolint:gosec // no amount is negative, and the quotient is at most a
func mulDiv(a, b, divisor int64) (quotient, remainder int64) {
	high, low := bits.Mul64(uint64(a), uint64(b))
	q, r := bits.Div64(high, low, uint64(divisor))
	return int64(q), int64(r)
}
