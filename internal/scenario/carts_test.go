package scenario

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/dev/racing"
	"github.com/oncecart/oncecart/internal/dev/testkit"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/shop/catalog"
	"github.com/oncecart/oncecart/internal/shop/customer"
	"github.com/oncecart/oncecart/internal/shop/pricing"
)

func TestConcurrentCartEditsAllTakeEffect(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.Instances(2))
	basket := shop.NewCustomer().NewCart(testkit.CartBody())

	racing.All(20, func(i int) testkit.Reply {
		shop.AddProduct(fmt.Sprint("sku-", i), 100, 1)
		return basket.Owner.Put(fmt.Sprint(basket.Path(), "/items/SKU-", i), testkit.JSON{"quantity": 1}).Require(http.StatusOK)
	})

	assert.EqualValues(t, 2000, basket.PlaceOrder().Total)
}

func TestOfEditsFromOneVersionOnlyTheFirstIsTaken(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.Instances(2))
	basket := shop.NewCustomer().CartWith("mug", 1)
	cartTag, productTag := basket.Owner.Get(basket.Path()).Header.Get("ETag"), shop.Admin.Get("/v1/admin/products/mug").Header.Get("ETag")

	for _, edit := range []func(int) testkit.Reply{
		func(i int) testkit.Reply {
			return basket.Owner.Put(basket.Path()+"/items/mug", testkit.JSON{"quantity": i + 2}, "If-Match", cartTag)
		},
		func(i int) testkit.Reply {
			return shop.Admin.Put("/v1/admin/products/MUG", testkit.JSON{"name": "Mug", "price": i, "stock": 99}, "If-Match", productTag)
		},
	} {
		assert.Equal(t, map[string]int{"OK": 1, "version_conflict": 9}, testkit.Tally(racing.All(10, edit), testkit.Reply.Outcome))
	}

	shop.Admin.Put("/v1/admin/products/mug", testkit.JSON{"name": "Mug", "price": 1}).Refused(428, fault.IfMatchRequired)
	assert.Equal(t, 10, shop.Available("mug"), "an update never sets stock")
}

func TestTheNarrowestTaxZoneWins(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	shop.Admin.Put("/v1/admin/tax-rates/us", testkit.JSON{"rate_percent": "5"}).Require(http.StatusOK)
	shop.Admin.Put("/v1/admin/tax-rates/us-ny", testkit.JSON{"rate_percent": "8.875"}).Require(http.StatusOK)
	shop.Admin.Put("/v1/admin/shipping-methods/standard", testkit.JSON{"name": "Post", "price": 500, "free_from": 5000}).Require(http.StatusOK)
	buyer := shop.NewCustomer()
	totals := func(country, region string, mugs int) pricing.Totals {
		body := testkit.CartBody(testkit.Item("mug", mugs))
		body["shipping_address"].(testkit.JSON)["country"], body["shipping_address"].(testkit.JSON)["region"] = country, region
		return buyer.NewCart(body).PlaceOrder().Totals
	}

	assert.Equal(t, pricing.Totals{Subtotal: 2500, Shipping: 500, ShippingTax: 44, Tax: 266, Total: 3266}, totals("us", "ny", 1))
	assert.Equal(t, pricing.Totals{Subtotal: 5000, Tax: 250, Total: 5250}, totals("US", "OR", 2))
	assert.Equal(t, pricing.Totals{Subtotal: 2500, Shipping: 500, Total: 3000}, totals("DE", "", 1))
}

func TestIncludedTaxIsRoundedOncePerLine(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.Setting("PRICES_INCLUDE_TAX", "true"), testkit.Setting("CURRENCY", "jpy"))
	shop.AddProduct("pen", 999, 10)
	shop.Admin.Put("/v1/admin/tax-rates/US", testkit.JSON{"rate_percent": "20"}).Require(http.StatusOK)

	placed := shop.NewCustomer().CartWith("pen", 10).PlaceOrder()
	placed.Pay(testkit.Visa)

	assert.Equal(t, pricing.Totals{Subtotal: 9990, Tax: 1665, Total: 9990}, placed.Totals)
	assert.EqualValues(t, 9990, placed.Kept(), "yen are charged as they are counted")
}

func TestRealAddressesAreAccepted(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	basket := shop.NewCustomer().CartWith("mug", 1)
	deliver := func(email, country string) testkit.Reply {
		return basket.Owner.Put(basket.Path()+"/delivery", testkit.JSON{"email": email, "shipping_method": "STANDARD",
			"shipping_address": testkit.JSON{"name": " 李 O'Brien-عَلِي ", "line1": "№ 5 <b>", "city": "—", "country": country}})
	}

	for _, country := range []string{"QA", "hk", "AE", "IE"} {
		saved := testkit.Decode[checkout.Quote](deliver("a@shop.example", country), http.StatusOK)
		assert.Equal(t, "李 O'Brien-عَلِي", saved.ShippingAddress.Name)
	}
	deliver("o'x+tag@example.com", "IE").Require(http.StatusOK)

	problem := deliver("a@shop.example", "US").Refused(422, fault.ValidationFailed)
	require.Len(t, problem.Errors, 1)
	assert.Equal(t, "shipping_address.postal_code", problem.Errors[0].Field)
}

func TestAShippingMethodServesOnlyItsCountries(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	basket := shop.NewCustomer().CartWith("mug", 1)

	shop.Admin.Put("/v1/admin/shipping-methods/standard", testkit.JSON{"name": "Post", "price": 0, "countries": []string{"de"}}).Require(http.StatusOK)

	assert.Contains(t, basket.TryOrder().Refused(422, fault.ValidationFailed).Detail, "does not deliver to US")
}

func TestAnUntrackedProductNeverRunsOut(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	shop.Admin.Put("/v1/admin/products/ebook", testkit.JSON{"name": "E-book", "price": 100}).Require(http.StatusCreated)

	shop.NewCustomer().CartWith("ebook", 10_000).PlaceOrder()

	assert.Nil(t, testkit.Decode[catalog.Product](shop.As("").Get("/v1/products/ebook"), http.StatusOK).Available)
	const adjust = "/v1/admin/products/ebook/stock-adjustments"
	shop.Admin.Post(adjust, testkit.JSON{"delta": 5}).Refused(422, fault.ValidationFailed)
	shop.Admin.Post(adjust, testkit.JSON{"delta": 5, "start_tracking": true}).Require(http.StatusCreated)
	shop.Admin.Post(adjust, testkit.JSON{"delta": -6}).Refused(409, fault.OutOfStock)
	assert.Equal(t, 5, shop.Available("ebook"))
}

func TestListsArePagedWithoutGapsOrRepeats(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	buyer := shop.NewCustomer()
	for i := range 4 {
		shop.AddProduct(fmt.Sprint("p", i), 100, 1)
		shop.Admin.Put(fmt.Sprint("/v1/admin/shipping-methods/m", i), testkit.JSON{"name": "M", "price": i / 2}).Require(http.StatusOK)
		buyer.CartWith("mug", 1).PlaceOrder()
	}
	last := buyer.CartWith("mug", 1).PlaceOrder()

	for _, path := range []string{"/v1/products", "/v1/shipping-methods", "/v1/orders"} {
		var rows []testkit.JSON
		for cursor := new(""); cursor != nil; {
			page := testkit.Decode[database.List[testkit.JSON]](buyer.Get(path+"?limit=2&cursor="+*cursor), http.StatusOK)
			rows, cursor = append(rows, page.Data...), page.NextCursor
		}
		assert.Len(t, rows, 5, path)
		assert.Equal(t, testkit.Decode[database.List[testkit.JSON]](buyer.Get(path), http.StatusOK).Data, rows, path)
	}
	for query, want := range map[string]int{
		"q=" + last.Number: 1, "q=" + strings.ToUpper(last.ID.String()): 1, "q=SHOPPER@": 5, "q=%25": 0,
		"status=PAID&q=" + last.Number: 0, "status=PENDING_PAYMENT": 5,
	} {
		assert.Len(t, testkit.Decode[database.List[testkit.JSON]](shop.Admin.Get("/v1/admin/orders?"+query), http.StatusOK).Data, want, query)
	}
}

func TestAShopsOwnAccountIsOneCustomerUntilSignedOut(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.Instances(2))

	sessions := racing.All(10, func(int) customer.Session {
		return testkit.Decode[customer.Session](shop.Admin.Post("/v1/admin/customer-tokens", testkit.JSON{"external_id": "user 7"}), http.StatusCreated)
	})

	assert.Equal(t, 1, shop.Count("customers"))
	assert.Zero(t, shop.Count("customer_tokens WHERE position($1::bytea IN hash) > 0", []byte(sessions[0].AccessToken)))
	shop.As(sessions[0].AccessToken).Get("/v1/orders").Require(http.StatusOK)
	shop.Admin.Do(http.MethodDelete, fmt.Sprint("/v1/admin/customers/", sessions[9].ID, "/tokens"), nil).Require(http.StatusNoContent)
	shop.As(sessions[0].AccessToken).Get("/v1/orders").Refused(401, fault.Unauthorized)

	guest := shop.NewCustomer()
	shop.Exec(`UPDATE customer_tokens SET expires_at = now()`)
	guest.Get("/v1/orders").Refused(401, fault.Unauthorized)
}
