package sheet_test

import (
	"encoding/csv"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/platform/money"
	"github.com/oncecart/oncecart/internal/shop/sheet"
)

// Any bytes give either a refusal that can be shown, or products that can be
// stored and that come back the same from a plain file written by encoding/csv.
func FuzzRead(f *testing.F) {
	for _, format := range []string{"plain", "woocommerce", "shopify"} {
		f.Add(sample(f, format))
	}
	f.Add("sku;name;price;stock\r\nA;Caf\xe9;1.234,50 \x80;1.200\r\n")

	f.Fuzz(func(t *testing.T, file string) {
		got, err := sheet.Read(strings.NewReader(file), rules("EUR"))
		if err != nil {
			_, refused := errors.AsType[*fault.Error](err)
			require.True(t, refused && utf8.ValidString(err.Error()), "%q", err)
			return
		}
		for _, p := range got.Products {
			text := p.SKU + p.Name + orDash(p.Description) + orDash(p.ImageURL)
			require.True(t, utf8.ValidString(text) && !strings.Contains(text, "\x00"), "%q", text)
			require.True(t, p.Price >= 0 && p.Price <= money.Max, p.Price)

			var plain strings.Builder
			row := []string{"A", `="` + p.Name + `"`, money.Currency("EUR").Decimal(p.Price), ""}
			require.NoError(t, csv.NewWriter(&plain).WriteAll([][]string{row}))
			again := read(t, header+plain.String()).Products[0]
			require.Equal(t, p.Name, again.Name)
			require.Equal(t, p.Price, again.Price)
		}
	})
}
