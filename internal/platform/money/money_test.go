package money_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/platform/money"
)

func TestACurrencyIsAcceptedOnlyIfStripeCountsItsMinorUnit(t *testing.T) {
	t.Parallel()
	const padded = " eur "
	for code, digits := range map[string]int{"USD": 2, padded: 2, "GBP": 2, "HUF": 2, "JPY": 0, "KRW": 0, "CLP": 0, "VND": 0} {
		currency, err := money.ParseCurrency(code)
		require.NoError(t, err)
		assert.Equal(t, digits, currency.Digits(), code)
	}
	for code := range strings.FieldsSeq("ISK UGX MGA BHD IQD JOD KWD LYD OMR TND CLF") {
		_, err := money.ParseCurrency(code)
		require.ErrorContains(t, err, code+" is not supported")
	}
	for _, code := range []string{"", "US", "dollars", "ZZZ"} {
		_, err := money.ParseCurrency(code)
		require.ErrorContains(t, err, "not an ISO 4217", code)
	}
}

func TestAmountsAreWrittenExactly(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		currency        money.Currency
		amount          int64
		format, decimal string
	}{
		{"USD", 123456, "$1,234.56", "1234.56"},
		{"USD", 0, "$0.00", "0.00"},
		{"USD", -5, "-$0.05", "-0.05"},
		{"EUR", money.Max, "€999,999.99", "999999.99"},
		{"JPY", 123456, "¥123,456", "123456"},
	} {
		assert.Equal(t, c.format, c.currency.Format(c.amount))
		assert.Equal(t, c.decimal, c.currency.Decimal(c.amount))
	}
}
