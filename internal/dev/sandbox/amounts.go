package sandbox

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/currency"
)

const (
	maxAmount    = 99_999_999 // Stripe takes eight digits
	usualMinimum = 50         // in the smallest unit; right for USD, EUR and JPY, a guess for the rest
)

var (
	otherMinimums = map[string]int64{"gbp": 30}
	noDecimals    = strings.Fields("bif clp djf gnf jpy kmf krw mga pyg rwf vnd vuv xaf xof xpf")
	threeDecimals = strings.Fields("bhd jod kwd omr tnd")
	wholeHundreds = strings.Fields("isk ugx")
)

func (p *params) currency(name string) string {
	code := strings.ToLower(p.Get(name))
	if _, err := currency.ParseISO(code); err != nil {
		p.fail("", name, "Invalid currency: %s.", code)
	}
	return code
}

// chargeable refuses an amount that Stripe would not charge.
func (p *params) chargeable(name string, amount int64, code string) {
	minimum := cmp.Or(otherMinimums[code], usualMinimum)
	switch {
	case amount < minimum:
		p.fail("amount_too_small", name, "Amount must be at least %s.", formatAmount(minimum, code))
	case amount > maxAmount:
		p.fail("amount_too_large", name, "Amount must be no more than %s.", formatAmount(maxAmount, code))
	}
	p.divisible(name, amount, code)
}

// divisible refuses a fraction that the currency does not have.
func (p *params) divisible(name string, amount int64, code string) {
	switch {
	case amount%10 != 0 && slices.Contains(threeDecimals, code):
		p.fail("", name, "An amount in %s must be divisible by 10.", code)
	case amount%100 != 0 && slices.Contains(wholeHundreds, code):
		p.fail("", name, "An amount in %s must be divisible by 100.", code)
	}
}

func formatAmount(amount int64, code string) string {
	unit := strings.ToUpper(code)
	switch {
	case slices.Contains(noDecimals, code):
		return fmt.Sprintf("%d %s", amount, unit)
	case slices.Contains(threeDecimals, code):
		return fmt.Sprintf("%d.%03d %s", amount/1000, amount%1000, unit)
	}
	return fmt.Sprintf("%d.%02d %s", amount/100, amount%100, unit)
}
