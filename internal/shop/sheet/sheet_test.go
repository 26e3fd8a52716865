package sheet_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/platform/money"
	"github.com/oncecart/oncecart/internal/shop/sheet"
)

const header = "sku,name,price,stock\n"

func rules(currency money.Currency) sheet.Rules {
	return sheet.Rules{
		Currency:       currency,
		MaxDescription: 60,
		Today:          time.Date(2030, 6, 1, 12, 0, 0, 0, time.UTC),
		Check: func(p sheet.Product) error {
			var wrong fault.Fields
			wrong.Required("sku", &p.SKU, 64)
			wrong.Required("name", &p.Name, 200)
			return wrong.Err()
		},
	}
}

func read(t *testing.T, file string) *sheet.Sheet {
	t.Helper()
	got, err := sheet.Read(strings.NewReader(file), rules("EUR"))
	require.NoError(t, err)
	return got
}

func refusal(t *testing.T, file string) *fault.Error {
	t.Helper()
	_, err := sheet.Read(strings.NewReader(file), rules("EUR"))
	refused, ok := errors.AsType[*fault.Error](err)
	require.True(t, ok, "want a refusal, got %v", err)
	return refused
}

func sample(t testing.TB, format string) string {
	t.Helper()
	file, err := os.ReadFile("testdata/" + format + ".csv")
	require.NoError(t, err)
	return string(file)
}

func encode(t *testing.T, as encoding.Encoding, text string) string {
	t.Helper()
	encoded, err := as.NewEncoder().String(text)
	require.NoError(t, err)
	return encoded
}

// catalogue writes each product as sku|name|price|stock|active|image|description, with "-" for nil.
func catalogue(s *sheet.Sheet) (lines []string) {
	for _, p := range s.Products {
		lines = append(lines, fmt.Sprintf("%s|%s|%d|%s|%s|%s|%s",
			p.SKU, p.Name, p.Price, orDash(p.Stock), orDash(p.Active), orDash(p.ImageURL), orDash(p.Description)))
	}
	return lines
}

func orDash[T any](value *T) string {
	if value == nil {
		return "-"
	}
	return fmt.Sprint(*value)
}

func named(remarks sheet.Remarks) (names []string) {
	for _, remark := range remarks {
		for _, example := range remark.Examples {
			names = append(names, fmt.Sprintf("%d %s", example.Row, example.Name))
		}
	}
	return names
}

func TestPlainFile(t *testing.T) {
	t.Parallel()
	got := read(t, sample(t, "plain"))

	assert.Equal(t, "plain", got.Format)
	assert.Equal(t, []string{
		"MUG-1|Café mug|1250|40|true|https://img.example/mug.jpg|Stoneware, glazed by hand.\nHolds 350 ml.",
		`007|Pizza stone, 12"|129900|1200|true|/static/stone.svg|`,
		"EBOOK|Crème brûlée at home|99|-|false||A short book.",
	}, catalogue(got))
}

func TestWooCommerceExport(t *testing.T) {
	t.Parallel()
	got := read(t, sample(t, "woocommerce"))

	assert.Equal(t, "woocommerce", got.Format)
	assert.Equal(t, []string{
		"tee-s|Tee - Small|2000|4|true|https://img.example/tee.jpg|Soft & light.\n\n• Cotton\n• Unbleached",
		"wc-11|Tee - Large|2250|0|true|https://img.example/large.jpg|Soft & light.\n\n• Cotton\n• Unbleached",
		"cap|Café cap|1500|0|true||One size.",
		"song|Salt & Pepper|129999|-|false||",
		"belt|Belt|5500|0|true||",
	}, catalogue(got))
	assert.Equal(t, []string{"3 tee", "8 set", "9 flag", "10 soon"}, named(got.Skipped))
	assert.Equal(t, []string{"4 wc-11", "4 wc-11", "5 cap", "5 cap"}, named(got.Notes))
}

func TestWholeNumbersSavedWithAPointMeanTheSame(t *testing.T) {
	t.Parallel()
	file := sample(t, "woocommerce")
	pointed := strings.NewReplacer("\n10,", "\n10.0,", "\n11,", "\n11.0,", ",1,", ",1.0,", "'-1,", "-1.0,").Replace(file)

	assert.Equal(t, catalogue(read(t, file)), catalogue(read(t, pointed)))
}

func TestASalePriceAppliesBetweenItsDates(t *testing.T) {
	t.Parallel()
	for dates, want := range map[string]int64{
		",": 100, "2030-06-01 0:00:00,2030-06-01 23:59:59": 100, "2030-06-02,": 200,
		",31/05/2030 23:59": 200, ",6/30/2030": 100, "2.6.2030,": 200,
	} {
		got := read(t, "SKU,Name,Sale price,Regular price,Date sale price starts,Date sale price ends\nA,Mug,1,2,"+dates)
		assert.Equal(t, want, got.Products[0].Price, dates)
	}
}

func TestShopifyExportUnderOlderAndNewerTitles(t *testing.T) {
	t.Parallel()
	older := sample(t, "shopify")
	newer := strings.NewReplacer(
		"Handle,", "URL handle,", "Body (HTML)", "Description", "Published", "Published on online store",
		"Variant SKU", "SKU", "Variant Inventory Tracker", "Inventory tracker", "Variant Inventory Qty", "Inventory quantity",
		"Variant Price", "Price", "Image Src", "Product image URL", "Variant Image", "Variant image URL",
	).Replace(older)

	for _, file := range []string{older, newer} {
		got := read(t, file)
		assert.Equal(t, "shopify", got.Format)
		assert.Equal(t, []string{
			"0042|Tee - S, Red|2000|4|true|https://img.example/tee.jpg|Soft, light.",
			"tee-l-blue|Tee - L, Blue|129950|1200|true|https://img.example/blue.jpg|Soft, light.",
			"GUIDE|Café guide|500|-|false||",
		}, catalogue(got))
		assert.Equal(t, []string{"4 tee", "6 GIFT-25"}, named(got.Skipped))
	}
}

func TestAnExportsLongDescriptionIsCutAndNoted(t *testing.T) {
	t.Parallel()
	got := read(t, "Handle,Title,Body (HTML),Variant SKU,Variant Price\nmug,Mug,"+strings.Repeat("é", 61)+",MUG,1\n")

	assert.Equal(t, strings.Repeat("é", 59)+"…", *got.Products[0].Description)
	assert.Equal(t, []string{"2 MUG"}, named(got.Notes))
}

func TestEveryWayOfSavingGivesTheSameCatalogue(t *testing.T) {
	t.Parallel()
	const file = header + "007,Café 12\" plate,1234.50,1200\nB,Tea,0.99,\n"
	tabs := strings.ReplaceAll(file, ",", "\t")
	ways := map[string]string{
		"as it is":           file,
		"byte order mark":    "\ufeff" + file,
		"CRLF":               strings.ReplaceAll(file, "\n", "\r\n"),
		"CR":                 strings.ReplaceAll(file, "\n", "\r"),
		"no last line break": strings.TrimSpace(file),
		"UTF-16 with tabs":   encode(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), tabs),
		"UTF-16 big-endian":  encode(t, unicode.UTF16(unicode.BigEndian, unicode.UseBOM), tabs),
		"UTF-16, no mark":    encode(t, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), tabs),
		"German Excel":       encode(t, charmap.Windows1252, "sep=;\r\nsku;name;price;stock\r\n007;Café 12\" plate;1.234,50 €;1.200\r\nB;Tea;0,99 €;\r\n"),
		"title above":        "\"Price list, June\n\n,,,\n" + file,
		"empty rows":         strings.ReplaceAll(file, "\n", "\n\n , ,,\n"),
		"loose header":       strings.Replace(file, header, " SKU ,Product Name,Price (EUR),STOCK\n", 1),
		"padded cells":       header + "\u200b007 , \"Café 12\"\" plate\" , \"€1,234.50\" , \"1,200\"\nB\u00a0,Tea,EUR .99\n",
		"other order":        "stock|price|colour|name|sku\n1200|1234.5|red|Café 12\" plate|'007\n|0.99||Tea|=\"B\"\n",
		"two files joined":   strings.Replace(file, "B,", "\ufeff"+header+"B,", 1),
		"wrapped name":       strings.Replace(file, `Café 12" plate`, "\"Café\n12\"\" plate\"", 1),
		"decomposed accent":  strings.Replace(file, "é", "e\u0301", 1),
	}
	for name, saved := range ways {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got, err := sheet.Read(iotest.OneByteReader(strings.NewReader(saved)), rules("EUR"))
			require.NoError(t, err)
			assert.Equal(t, []string{`007|Café 12" plate|123450|1200|-|-|-`, "B|Tea|99|-|-|-|-"}, catalogue(got))
		})
	}
}

func TestAnAccentFarDownStillDecidesTheEncoding(t *testing.T) {
	t.Parallel()
	got := read(t, header+strings.Repeat("\n", 100_000)+"A,Caf\xe9,1,\n")

	assert.Equal(t, "Café", got.Products[0].Name)
	assert.Contains(t, got.Notes[0].Reason, "Windows-1252")
}

func TestAFileThatCannotBeReadIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ file, cause string }{
		{"", "is empty"},
		{header, "no products"},
		{"PK\x03\x04", "workbook"},
		{`{"sku": "A"}`, "is not a product CSV"},
		{"sku,name,stock\nA,Mug,1\n", `no column "price"`},
		{"sku,name,price,stok\nA,Mug,1,1\n", `no column "stock"`},
		{"Handle,Title,Variant SKU\na,Mug,A\n", `no column "Variant Price"`},
		{"sku,name,price,stock,Price\nA,Mug,1,1,2\n", `"price" twice`},
		{header + "A,\"Mug,1,1\nB,Tea,1,1\n", "quote in row 2 that is never closed"},
		{header + "A,\"Mug,1,1\nB,\"Tea\",1,1\n", "closing quote in row 2"},
		{header + "A,M\x00g,1,1\n", "row 2 has a NUL byte"},
		{header + "A,Café,1,1\nB,Caf\xe9,1,1\n", "row 2 is UTF-8 and row 3 is not"},
		{encode(t, charmap.Windows1251, header+"A,Кружка,1,1\n"), "nor Windows-1252 in row 2"},
		{header + "A,Mug,12,50,3\n", "row 2: has 5 cells"},
		{header + "A,Mug,1,\nB,Tea,12,50,\n", "row 3: has 5 cells"},
		{header + "mug,Mug,1,1\nMUG,Mug,1,1\n", `row 3, sku: "MUG" is already the SKU of row 2`},
		{header + "4.00638E+12,Mug,1,1\n", "a spreadsheet has rounded"},
		{header + "A,Mug,1,2.5\n", `row 2, stock: "2.5" is not a whole number`},
		{"sku,name,price,stock,active\nA,Mug,1,1,maybe\n", "neither true nor false"},
		{"SKU,Name,Sale price,Regular price,Date sale price ends\nA,Mug,1,2,01/02/2030\n", "year first"},
		{header + "A," + strings.Repeat("x", 1<<20), "more than 1 MiB in row 2"},
		{header + strings.Repeat(",", 20_000), "cells in row 2"},
	} {
		assert.ErrorContains(t, refusal(t, c.file), c.cause)
	}
}

func TestProblemsAreNamedAsASpreadsheetShowsThem(t *testing.T) {
	t.Parallel()
	refused := refusal(t, "Export\n\nSKU,Name,Regular price,Description\nA,Mug,1,\"two\nlines\"\n\nB,,free,\n")

	assert.Equal(t, []fault.FieldError{
		{Field: "row 6, Regular price", Message: `"free" is not a number`},
		{Field: "row 6, Name", Message: "is required"},
	}, refused.Fields)
}

func TestProblemsAndExamplesAreCapped(t *testing.T) {
	t.Parallel()
	assert.Len(t, refusal(t, header+strings.Repeat("A,,x,\n", 1000)).Fields, 50)

	skipped := read(t, "Type,SKU,Name,Regular price\n"+strings.Repeat("grouped,A,Set,\n", 1000)).Skipped
	assert.Equal(t, 1000, skipped.Rows())
	assert.Len(t, named(skipped), 20)
}

func TestTooManyRowsAreRefused(t *testing.T) {
	t.Parallel()
	assert.ErrorContains(t, refusal(t, header+strings.Repeat("A\n", sheet.MaxRows+1)), "more than 200000 rows")
}

func TestABrokenUploadIsNotTakenForAShortFile(t *testing.T) {
	t.Parallel()
	for _, padding := range []int{0, 100_000} {
		start := strings.NewReader(header + strings.Repeat("\n", padding) + "A,Mug,1,1\n")
		_, err := sheet.Read(io.MultiReader(start, iotest.ErrReader(io.ErrUnexpectedEOF)), rules("EUR"))
		assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
	}
}
