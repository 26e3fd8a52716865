// Package money knows currencies. An amount is an int64 in the minor unit,
// such as cents, and is never a float.
package money

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bojanz/currency"
)

// Max is the largest price, total or transfer: the eight digits that a card charge allows.
const Max = 99_999_999

// Currency is an upper-case ISO 4217 code.
type Currency string

// Stripe counts these in whole units, and most others in hundredths.
var zeroDecimal = strings.Fields("BIF CLP DJF GNF JPY KMF KRW PYG RWF VND VUV XAF XOF XPF")

// ParseCurrency accepts a currency whose minor unit is the one Stripe counts
// in. Any other would need converting, and a mistake there is a factor of 100.
func ParseCurrency(code string) (Currency, error) {
	code = strings.ToUpper(strings.TrimSpace(code))
	digits, known := currency.GetDigits(code)
	if !known {
		return "", fmt.Errorf("%q is not an ISO 4217 currency code", code)
	}
	// MGA has hundredths by ISO 4217 and none at Stripe.
	if (digits == 2 && code != "MGA") || slices.Contains(zeroDecimal, code) {
		return Currency(code), nil
	}
	return "", fmt.Errorf("%s is not supported: Stripe does not count it in its ordinary minor unit", code)
}

// Digits is the number of decimals in a major unit.
func (c Currency) Digits() int {
	digits, _ := currency.GetDigits(string(c))
	return int(digits)
}

// MinimumCharge is the smallest amount known to be chargeable to a card. For a
// currency not listed here, the provider's refusal fails the attempt instead.
func (c Currency) MinimumCharge() int64 {
	switch c {
	case "USD", "EUR", "JPY":
		return 50
	case "GBP":
		return 30
	}
	return 1
}

var english = currency.NewFormatter(currency.NewLocale("en"))

// Format writes an amount for people: 123456 is "$1,234.56".
func (c Currency) Format(amount int64) string { return english.Format(c.amount(amount)) }

// Decimal writes an amount for forms and files: 123456 is "1234.56".
func (c Currency) Decimal(amount int64) string { return c.amount(amount).Number() }

func (c Currency) amount(minor int64) currency.Amount {
	amount, _ := currency.NewAmountFromInt64(minor, string(c)) // fails only for a code that ParseCurrency refuses
	return amount
}
