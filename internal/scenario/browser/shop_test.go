// Package browser_test shops at the storefront in real Chromium.
package browser_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/browser"
	"github.com/oncecart/oncecart/internal/dev/sample"
	"github.com/oncecart/oncecart/internal/dev/testdb"
	"github.com/oncecart/oncecart/internal/dev/testkit"
)

func TestMain(m *testing.M) {
	defer browser.Stop()
	testdb.Main(m)
}

// store is a running shop with the sample catalogue.
type store struct{ *testkit.Shop }

func newDemo(t *testing.T) store { return newShop(t, testkit.Demo()) }

func newShop(t *testing.T, with ...testkit.Option) store {
	t.Helper()
	shop := testkit.NewShop(t, append(with, testkit.Empty())...)
	require.NoError(t, sample.Seed(t.Context(), shop.DB, shop.Instances[0].Settings.Currency))
	return store{shop}
}

func (s store) visit() shopper { return shopper{browser.New(s.T, s.Instances[0].URL)} }

func (s store) setStock(sku string, units int) {
	s.Admin.Post("/v1/admin/products/"+sku+"/stock-adjustments", testkit.JSON{"delta": units - s.Available(sku)}).
		Require(http.StatusCreated)
}

// charges returns the amount of each charge that succeeded, from the provider's books.
func (s store) charges() (amounts []int64) {
	for _, charge := range s.Sandbox.Ledger() {
		if charge.Succeeded {
			amounts = append(amounts, charge.Amount)
		}
	}
	return amounts
}

func (s store) hasOneOrderAndOneCharge(amount int64) {
	s.T.Helper()
	assert.Equal(s.T, 1, s.Count("orders"), "orders")
	assert.Equal(s.T, []int64{amount}, s.charges(), "charges")
}

func (s store) receiptKey(orderID string) string {
	link, err := url.Parse(s.Instances[0].API.Shop.OrderLink(uuid.MustParse(orderID)))
	require.NoError(s.T, err)
	return link.Query().Get("key")
}
