package sample_test

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/oncecart/oncecart/internal/dev/sample"
	"github.com/oncecart/oncecart/internal/dev/testdb"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/shop/catalog"
	"github.com/oncecart/oncecart/web"
)

func TestMain(m *testing.M) { testdb.Main(m) }

var everything = database.Page{Limit: 100}

func TestRacingSeedersMakeOneShop(t *testing.T) {
	t.Parallel()
	db := testdb.New(t)
	// With the currency already recorded, only Seed's own lock queues the seeders.
	require.NoError(t, db.InTx(t.Context(), func(tx database.Tx) error { return catalog.UseCurrency(tx, "USD") }))

	var seeders errgroup.Group
	for range 6 {
		seeders.Go(func() error { return sample.Seed(t.Context(), db, "USD") })
	}
	require.NoError(t, seeders.Wait())

	products, err := catalog.List(db.Read(t.Context()), catalog.Filter{}, everything)
	require.NoError(t, err)
	require.Len(t, products.Data, 12)
	for _, product := range products.Data {
		_, err := fs.Stat(web.Files, strings.TrimPrefix(product.ImageURL, "/"))
		assert.NoError(t, err, "the picture of %s", product.SKU)
	}
	radio, err := catalog.Get(db.Read(t.Context()), "radio")
	require.NoError(t, err)
	assert.EqualValues(t, 3, *radio.Available)
	methods, err := catalog.ShippingMethods(db.Read(t.Context()), false, everything)
	require.NoError(t, err)
	assert.True(t, methods.Data[0].Serves("US"))
}

func TestSeedLeavesAMerchantsShopAlone(t *testing.T) {
	t.Parallel()
	db := testdb.New(t)
	own := catalog.ShippingMethod{Code: "standard", Name: "By bicycle", Price: 100, Active: true, Countries: []string{"NL"}}
	require.NoError(t, db.InTx(t.Context(), func(tx database.Tx) error {
		_, err := catalog.PutShippingMethod(tx, own)
		return err
	}))

	require.NoError(t, sample.Seed(t.Context(), db, "EUR"))

	methods, err := catalog.ShippingMethods(db.Read(t.Context()), true, everything)
	require.NoError(t, err)
	assert.Equal(t, []catalog.ShippingMethod{own}, methods.Data)
}
