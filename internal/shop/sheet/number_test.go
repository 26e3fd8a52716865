package sheet_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/oncecart/oncecart/internal/platform/money"
	"github.com/oncecart/oncecart/internal/shop/sheet"
)

// firstPrice reads a file with the given prices, which are parted by "|".
func firstPrice(currency money.Currency, prices string) (int64, error) {
	var file strings.Builder
	file.WriteString(header)
	for i, price := range strings.Split(prices, "|") {
		fmt.Fprintf(&file, "%d,Mug,\"%s\",\n", i, price)
	}
	got, err := sheet.Read(strings.NewReader(file.String()), rules(currency))
	if err != nil {
		return 0, err
	}
	return got.Products[0].Price, nil
}

func TestPricesAsPeopleWriteThem(t *testing.T) {
	t.Parallel()
	for currency, cases := range map[money.Currency]map[string]int64{
		"USD": {
			"0": 0, "12": 1200, "12.5": 1250, "12,5": 1250, "$.99": 99, "US$ 1,234.56": 123456, "12.5000": 1250,
			"12.50 USD": 1250, "19.989999999999998": 1999, "0.30000000000000004": 30, "999999.99": money.Max,
			"1,250|9.99": 125000, "1,250|9,99": 125, "1.250|9,99": 125000,
		},
		"EUR": {"1.234,56 €": 123456, "1\u202f234,56\u00a0€": 123456, "€ 12,-": 1200, "€,50": 50},
		"CHF": {"CHF 1'234.50": 123450},
		"DKK": {"kr. 99": 9900, "kr.99,50": 9950, "99,95 kr.": 9995},
		"INR": {"₹1,23,456.00": 12345600},
		"JPY": {"¥1,000": 1000, "￥１，２００": 1200, "1.234.567": 1234567, "500.00": 500},
	} {
		for prices, want := range cases {
			got, err := firstPrice(currency, prices)
			if assert.NoError(t, err, prices) {
				assert.Equal(t, want, got, prices)
			}
		}
	}
}

func TestADoubtfulPriceIsRefused(t *testing.T) {
	t.Parallel()
	for prices, cause := range map[string]string{
		"": "is required", "1,250": "is ambiguous", "1.250|12": "is ambiguous", "1,250|9.99|9,99": "is ambiguous",
		"1.234|9.99": "more than 2 decimals", "0.125": "more than 2 decimals",
		"-5": "is negative", "(5.00)": "is negative", "5.00-": "is negative",
		"€5": "not an amount in USD", "5%": "not an amount in USD", "5k": "not an amount in USD", "USD.99": "not a number", "1.30E+03": "scientific notation",
		"free": "not a number", "1e3": "not a number", "1.2.3": "not a number", "12 50": "not a number", "10-20": "not a number",
		"1,234.567,89": "not a number", "1000000": "highest price, 999999.99", strings.Repeat("9", 30): "too large",
	} {
		_, err := firstPrice("USD", prices)
		assert.ErrorContains(t, err, cause, prices)
	}
}
