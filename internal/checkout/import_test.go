package checkout_test

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/checkout/audit"
	"github.com/oncecart/oncecart/internal/dev/testdb"
	"github.com/oncecart/oncecart/internal/platform/address"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/shop/cart"
	"github.com/oncecart/oncecart/internal/shop/catalog"
	"github.com/oncecart/oncecart/internal/shop/customer"
)

const csvHeader = "sku,name,price,stock\n"

// importShop is an empty shop, which is audited when the test ends.
type importShop struct {
	*checkout.Service
	t *testing.T
}

func newImportShop(t *testing.T) importShop {
	t.Helper()
	t.Parallel()
	s := importShop{&checkout.Service{DB: testdb.New(t), Config: checkout.Config{Currency: "USD", OrderHold: checkout.ImportTimeout}}, t}
	s.must(func(tx database.Tx) error {
		if err := catalog.UseCurrency(tx, "USD"); err != nil {
			return err
		}
		_, err := catalog.PutShippingMethod(tx, catalog.ShippingMethod{Code: "post", Name: "Post", Active: true})
		return err
	})
	t.Cleanup(func() {
		result, err := audit.Run(context.Background(), s.DB)
		require.NoError(t, err)
		assert.Empty(t, result.Violations)
		assert.Zero(t, s.DB.Deadlocks())
	})
	return s
}

func (s importShop) must(work func(database.Tx) error) {
	s.t.Helper()
	require.NoError(s.t, s.DB.InTx(s.t.Context(), work))
}

func (s importShop) try(file string, options checkout.ImportOptions) (checkout.ImportReport, error) {
	return s.ImportProducts(s.t.Context(), strings.NewReader(file), options)
}

func (s importShop) imports(file string) checkout.ImportReport {
	s.t.Helper()
	report, err := s.try(file, checkout.ImportOptions{})
	require.NoError(s.t, err)
	return report
}

func (s importShop) product(sku string) catalog.Product {
	s.t.Helper()
	product, err := catalog.Get(s.DB.Read(s.t.Context()), sku)
	require.NoError(s.t, err)
	return product
}

func (s importShop) productCount() int {
	s.t.Helper()
	count, err := database.One[int](s.DB.Read(s.t.Context()), `SELECT count(*) FROM products`)
	require.NoError(s.t, err)
	return count
}

// sells places an order for one unit, and returns its total.
func (s importShop) sells(sku string) (total int64) {
	s.t.Helper()
	s.must(func(tx database.Tx) error {
		shopper, err := customer.SignIn(tx.DB, "", checkout.ImportTimeout)
		require.NoError(s.t, err)
		quote, err := s.CreateCart(tx, shopper.ID, checkout.NewCart{
			Items: []checkout.Item{{SKU: sku, Quantity: 1}},
			Delivery: cart.Delivery{
				Email: "a@example.com", ShippingMethod: "post",
				ShippingAddress: &address.Address{Name: "A", Line1: "1 Quay", City: "Cork", Country: "IE"},
			},
		})
		require.NoError(s.t, err)
		placed, _, err := s.PlaceOrder(tx, checkout.Placement{CustomerID: shopper.ID, CartID: quote.ID, CheckoutID: uuid.New()})
		total = placed.Total
		return err
	})
	return total
}

func manyRows(count int) string {
	var rows strings.Builder
	for i := range count {
		fmt.Fprintf(&rows, "P%d,Product,1,%d\n", i, i)
	}
	return rows.String()
}

func TestImportingAgainUpdatesPricesAndNeverResetsStock(t *testing.T) {
	shop := newImportShop(t)
	first := shop.imports("sku,name,price,stock,description,active\nMUG,Mug,12.50,10,<b>Glazed</b>,\nBOOK,Book,5,,,no\nTEA,Tea,3,0,,\n")
	shop.sells("MUG")

	second := shop.imports(csvHeader + "mug,Big mug,14,10\nBOOK,Book,5,7\nTEA,Tea,3,0\n")

	assert.Equal(t, 3, first.Created)
	assert.Equal(t, []int{0, 1, 2, 2}, []int{second.Created, second.Updated, second.Unchanged, second.StockKept})
	mug, book := shop.product("MUG"), shop.product("BOOK")
	assert.Equal(t, catalog.Details{Name: "Big mug", Price: 1400, Description: "<b>Glazed</b>", Active: true}, mug.Details)
	assert.EqualValues(t, 9, *mug.Available)
	assert.EqualValues(t, 2, mug.Version)
	assert.EqualValues(t, 1, book.Version, "it did not change, so an open form is not stale")
	assert.False(t, book.Active)
	assert.Nil(t, book.Available)
	assert.EqualValues(t, 0, *shop.product("TEA").Available)
}

func TestADryRunReportsWhatTheImportThenDoes(t *testing.T) {
	shop := newImportShop(t)
	shop.imports(csvHeader + "MUG,Mug,12.50,10\n")
	const file = csvHeader + "MUG,Mug,14,10\nTEA,Tea,3,\n"

	preview, err := shop.try(file, checkout.ImportOptions{DryRun: true})

	require.NoError(t, err)
	assert.Equal(t, []checkout.ImportChange{
		{Row: 2, SKU: "MUG", Action: "update", Fields: []checkout.FieldChange{{Field: "price", From: "$12.50", To: "$14.00"}}},
		{Row: 3, SKU: "TEA", Action: "create", Fields: []checkout.FieldChange{
			{Field: "name", To: "Tea"}, {Field: "price", To: "$3.00"}, {Field: "stock", To: "untracked"},
		}},
	}, preview.Changes)
	assert.Equal(t, 1, shop.productCount())
	assert.EqualValues(t, 1250, shop.product("MUG").Price)
	preview.DryRun = false
	assert.Equal(t, preview, shop.imports(file))
}

func TestAnImportKeepsToTheCataloguesRules(t *testing.T) {
	shop := newImportShop(t)

	_, err := shop.try("sku,name,price,stock,Image URL\nOK,Fine,1,1,\nA/B,Mug,1,-1,javascript:alert(1)\n", checkout.ImportOptions{})

	var refusal *fault.Error
	require.ErrorAs(t, err, &refusal)
	var fields []string
	for _, field := range refusal.Fields {
		fields = append(fields, field.Field)
	}
	assert.Equal(t, []string{"row 3, sku", "row 3, Image URL", "row 3, stock"}, fields)
	assert.Zero(t, shop.productCount())
}

func TestAnImportThatIsStoppedHalfwayLeavesNothing(t *testing.T) {
	shop := newImportShop(t)
	file := csvHeader + manyRows(1500)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()

	_, err := shop.ImportProducts(ctx, strings.NewReader(file), checkout.ImportOptions{Progress: func(int, int) { stop() }})

	require.ErrorIs(t, err, context.Canceled)
	assert.Zero(t, shop.productCount())
	again := shop.imports(file)
	assert.Equal(t, 1500, again.Created)
	assert.Len(t, again.Changes, 100)
	assert.EqualValues(t, 1499, *shop.product("P1499").Available)
}

func TestACheckoutDoesNotWaitForAnImportOfItsProduct(t *testing.T) {
	shop := newImportShop(t)
	shop.imports(csvHeader + "MUG,Mug,12.50,10\n")

	// The import cannot commit until the sale is over, so a sale that waited would time out.
	var paid int64
	_, err := shop.try(csvHeader+"MUG,Mug,14,10\n", checkout.ImportOptions{Progress: func(int, int) { paid = shop.sells("MUG") }})

	require.NoError(t, err)
	assert.EqualValues(t, 1250, paid)
	assert.EqualValues(t, 1400, shop.sells("MUG"))
	assert.EqualValues(t, 8, *shop.product("MUG").Available)
}

func TestOneImportRunsAtATime(t *testing.T) {
	shop := newImportShop(t)
	upload, uploader := io.Pipe()
	first := make(chan error)
	go func() {
		_, err := shop.ImportProducts(t.Context(), upload, checkout.ImportOptions{})
		first <- err
	}()
	_, err := io.WriteString(uploader, csvHeader+"MUG,Mug,1,1\n") // returns once the first is reading
	require.NoError(t, err)

	_, second := shop.try(csvHeader+"TEA,Tea,1,1\n", checkout.ImportOptions{})

	require.NoError(t, uploader.Close())
	require.NoError(t, <-first)
	assert.True(t, fault.Is(second, fault.JobRunning), second)
	assert.Equal(t, 1, shop.productCount())
}
