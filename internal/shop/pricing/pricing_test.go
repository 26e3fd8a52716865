package pricing

import (
	"flag"
	"math/big"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the same cases in every run, unless the command line says otherwise
	_ = flag.Set("rapid.checks", "500")
	os.Exit(m.Run())
}

func TestKnownBaskets(t *testing.T) {
	t.Parallel()
	for name, known := range map[string]struct {
		basket Basket
		lines  []Line
		totals Totals
	}{
		"half a cent of discount goes up": {
			Basket{Items: []Item{{1, 1999}}, PercentOff: 25},
			[]Line{{500, 0, 1499}}, Totals{Subtotal: 1999, Discount: 500, Total: 1499},
		},
		"included tax is rounded per line, not per unit": {
			Basket{Items: []Item{{10, 999}}, TaxRate: 200_000, PricesIncludeTax: true},
			[]Line{{0, 1665, 9990}}, Totals{Subtotal: 9990, Tax: 1665, Total: 9990},
		},
		"the odd cent goes to the largest remainder": {
			Basket{Items: []Item{{1, 333}, {1, 333}, {1, 334}}, AmountOff: 100},
			[]Line{{33, 0, 300}, {33, 0, 300}, {34, 0, 300}}, Totals{Subtotal: 1000, Discount: 100, Total: 900},
		},
		"a coupon takes no more than the subtotal, and leaves shipping": {
			Basket{Items: []Item{{1, 300}}, AmountOff: 2000, Shipping: 505, TaxRate: 100_000},
			[]Line{{300, 0, 0}}, Totals{Subtotal: 300, Discount: 300, Shipping: 505, ShippingTax: 51, Tax: 51, Total: 556},
		},
		"free shipping counts what is left after the discount": {
			Basket{Items: []Item{{2, 2500}}, AmountOff: 1, Shipping: 500, FreeShippingFrom: new(int64(5000))},
			[]Line{{1, 0, 4999}}, Totals{Subtotal: 5000, Discount: 1, Shipping: 500, Total: 5499},
		},
		"nothing is shipped for nothing": {Basket{Shipping: 500}, []Line{}, Totals{}},
	} {
		lines, totals := known.basket.Price()
		assert.Equal(t, known.lines, lines, name)
		assert.Equal(t, known.totals, totals, name)
	}
}

func anyBasket(t *rapid.T) Basket {
	amount := rapid.Int64Range(0, 99_999_999)
	basket := Basket{
		Items: rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Item {
			return Item{rapid.Int64Range(1, 10_000).Draw(t, "quantity"), amount.Draw(t, "price")}
		}), 1, 200).Draw(t, "items"),
		Shipping:         amount.Draw(t, "shipping"),
		FreeShippingFrom: rapid.Ptr(amount, true).Draw(t, "free from"),
		TaxRate:          Rate(rapid.Int64Range(0, wholeRate).Draw(t, "rate")),
		PricesIncludeTax: rapid.Bool().Draw(t, "included"),
	}
	if rapid.Bool().Draw(t, "by percent") {
		basket.PercentOff = rapid.Int64Range(0, 100).Draw(t, "percent")
	} else {
		basket.AmountOff = amount.Draw(t, "amount")
	}
	return basket
}

// offBy is how far got is from amount × part / whole, in exact arithmetic.
func offBy(got, amount, part, whole int64) float64 {
	exact := new(big.Rat).Mul(big.NewRat(amount, 1), big.NewRat(part, max(whole, 1)))
	difference, _ := new(big.Rat).Sub(big.NewRat(got, 1), exact).Float64()
	return difference
}

func TestPartsAlwaysAddUpAndStayNearTheirExactValue(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		basket := anyBasket(t)
		lines, totals := basket.Price()

		added, whole := int64(1), int64(wholeRate)
		if basket.PricesIncludeTax {
			added, whole = 0, wholeRate+int64(basket.TaxRate)
		}
		var sum Line
		for i, line := range lines {
			gross := basket.Items[i].Quantity * basket.Items[i].UnitPrice
			require.True(t, 0 <= line.Discount && line.Discount <= gross)
			require.InDelta(t, 0, offBy(line.Discount, totals.Discount, gross, totals.Subtotal), 1)
			taxError := offBy(line.Tax, gross-line.Discount, int64(basket.TaxRate), whole)
			require.True(t, -0.5 < taxError && taxError <= 0.5, "tax is rounded half up")
			sum = Line{sum.Discount + line.Discount, sum.Tax + line.Tax, sum.Total + line.Total}
		}
		require.Equal(t, totals.Discount, sum.Discount)
		require.Equal(t, totals.Tax, sum.Tax+totals.ShippingTax)
		require.Equal(t, totals.Total, sum.Total+totals.Shipping+added*totals.ShippingTax)
		require.Equal(t, totals.Total, totals.Subtotal-totals.Discount+totals.Shipping+added*totals.Tax)
	})
}

func TestARateReadsBackAsItIsWritten(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		rate := Rate(rapid.Int64Range(0, wholeRate).Draw(t, "rate"))
		read, err := ParseRate(rate.String())
		require.NoError(t, err)
		require.Equal(t, rate, read)
	})
	assert.Equal(t, "8.875 20 0", Rate(88_750).String()+" "+Rate(200_000).String()+" "+Rate(0).String())
	for _, bad := range []string{"", "-1", "100.0001", "1.23456", "1e1", "8,875", "19%"} {
		_, err := ParseRate(bad)
		assert.Error(t, err, bad)
	}
}
