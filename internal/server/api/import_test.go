package api_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/dev/testkit"
	"github.com/oncecart/oncecart/internal/platform/fault"
)

const teaCSV = "sku,name,price,stock\ntea,Tea,3.50,5\n"

func postCSV(client *testkit.Client, query, file string) testkit.Reply {
	return client.Do(http.MethodPost, "/v1/admin/product-imports"+query, file, "Content-Type", "text/csv")
}

func TestAMerchantPreviewsAnImportAndThenSellsFromIt(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	const export = "Type,SKU,Name,Regular price,Stock\nsimple,tea,Tea,3.50,5\nsimple,MUG,Mug,30,-1\ngrouped,set,Set,,\n"

	preview := testkit.Decode[checkout.ImportReport](postCSV(shop.Admin, "?dry_run=true", export), http.StatusOK)
	shop.Admin.Get("/v1/products/tea").Refused(http.StatusNotFound, fault.NotFound)
	postCSV(shop.Admin, "", export).Require(http.StatusOK)

	assert.Equal(t, []int{1, 1, 1}, []int{preview.Created, preview.Updated, preview.Skipped})
	assert.EqualValues(t, 700, shop.NewCustomer().CartWith("tea", 2).PlaceOrder().Total)
	assert.Equal(t, 3, shop.Available("tea"))
	assert.Equal(t, 10, shop.Available("mug"))
}

func TestAnImportMayBeLargerThanOtherBodies(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)

	postCSV(shop.Admin, "", teaCSV+strings.Repeat(strings.Repeat(" ", 1023)+"\n", 1100)+"last,Last,1,7\n").Require(http.StatusOK)

	assert.Equal(t, 7, shop.Available("last"))
}

func TestARefusedImportLeavesTheCatalogueAlone(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)

	postCSV(shop.NewCustomer().Client, "", teaCSV).Refused(http.StatusUnauthorized, fault.Unauthorized)
	for _, misspelt := range []string{"?dry-run=true", "?dry_run=yes", "?dry_run"} {
		postCSV(shop.Admin, misspelt, teaCSV).Refused(http.StatusUnprocessableEntity, fault.ValidationFailed)
	}
	shop.Admin.Do(http.MethodPost, "/v1/admin/product-imports", teaCSV, "Content-Type", "multipart/form-data; boundary=x").
		Refused(http.StatusUnsupportedMediaType, fault.UnsupportedMediaType)
	repeated := postCSV(shop.Admin, "", teaCSV+"TEA,Tea,1,1\n").Refused(http.StatusUnprocessableEntity, fault.ValidationFailed)

	assert.Equal(t, []fault.FieldError{{Field: "row 3, sku", Message: `"TEA" is already the SKU of row 2`}}, repeated.Errors)
	assert.Equal(t, 1, shop.Count("products"))
}
