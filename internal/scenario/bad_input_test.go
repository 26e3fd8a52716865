package scenario

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/oncecart/oncecart/internal/dev/testkit"
	"github.com/oncecart/oncecart/internal/platform/fault"
)

func TestBadInputIsRefusedWithItsCauseAndChangesNothing(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	shop.AddProduct("yacht", 99_999_999, 10)
	buyer := shop.NewCustomer()
	basket, empty, placed := buyer.CartWith("mug", 1), buyer.NewCart(testkit.CartBody()), buyer.CartWith("mug", 1).PlaceOrder()
	before := buyer.Get(basket.Path()).Body
	item, pay := "PUT "+basket.Path()+"/items/mug", "POST "+placed.Path()+"/payments"
	line := `{"sku":"mug","quantity":1}`

	for _, bad := range []struct {
		route, body string
		status      int
		cause       string
	}{
		{"POST /v1/carts", `{"items":`, 400, "not valid JSON"},
		{"POST /v1/carts", `[]`, 400, "JSON object"},
		{"POST /v1/carts", `{} {}`, 400, "goes on after"},
		{"POST /v1/carts", "{\"email\":\"\xff\"}", 400, "UTF-8"},
		{"POST /v1/carts", `{"items":` + strings.Repeat("[", 100_000), 400, "depth"},
		{"POST /v1/carts", `{"email":"` + strings.Repeat("a", 1<<20) + `"}`, 413, "1 MiB"},
		{"POST /v1/carts", `{"email":7}`, 422, "email must be a string"},
		{"POST /v1/carts", `{"emial":"a@b.c"}`, 422, "emial is not a known field"},
		{"POST /v1/carts", `{"email":"Name <a@b.c>"}`, 422, "email must be an e-mail address"},
		{"POST /v1/carts", `{"shipping_address":{"name":"a\u0000b"}}`, 422, "shipping_address.name must not contain control"},
		{"POST /v1/carts", `{"shipping_address":{"country":"UK"}}`, 422, "two-letter country code"},
		{"POST /v1/carts", `{"shipping_method":"pigeon"}`, 422, "shipping_method is not one"},
		{"POST /v1/carts", `{"items":[{"sku":"ghost","quantity":1}]}`, 422, `items[0].sku "ghost" is not for sale`},
		{"POST /v1/carts", `{"items":[{"sku":"a\u0000","quantity":1}]}`, 422, "items[0].sku must not contain control"},
		{"POST /v1/carts", `{"items":[null]}`, 422, "items[0].sku is required"},
		{"POST /v1/carts", `{"items":[{"sku":"mug","quantity":10000},` + line + `]}`, 422, "from 1 to 10000"},
		{"POST /v1/carts", `{"items":[` + strings.Repeat(line+",", 200) + line + `]}`, 422, "at most 200"},
		{"POST /v1/carts", `{"items":[{"sku":"yacht","quantity":10000}]}`, 422, "total must be at most $999,999.99"},
		{item, `{"quantity":0}`, 422, "quantity must be a whole number"},
		{item, `{"quantity":-1}`, 422, "quantity must be a whole number"},
		{item, `{"quantity":1.5}`, 422, "quantity must be a whole number"},
		{item, `{"quantity":1e18}`, 422, "quantity must be a whole number"},
		{item, `{"quantity":1000000000000000000}`, 422, "quantity must be a whole number"},
		{item, `{"quantity":"2"}`, 422, "quantity must be a whole number"},
		{"PUT " + basket.Path() + "/items/yacht", `{"quantity":1}`, 422, "total must be at most"},
		{"PUT " + basket.Path() + "/items/ghost", `{"quantity":1}`, 404, "no such product"},
		{"PUT " + basket.Path() + "/items/a%00b", `{"quantity":1}`, 400, "NUL"},
		{"PUT " + basket.Path() + "/delivery", `{}`, 422, "shipping_address is required"},
		{"POST /v1/orders", `{}`, 422, "cart_id must be a UUID"},
		{"POST /v1/orders", fmt.Sprintf(`{"cart_id":%q}`, empty.ID), 422, "items is empty"},
		{"POST /v1/orders", fmt.Sprintf(`{"cart_id":%q,"checkout_id":"x"}`, basket.ID), 422, "checkout_id must be a UUID"},
		{"POST /v1/orders", fmt.Sprintf(`{"cart_id":%q,"reference":"\u0000"}`, basket.ID), 422, "reference must not contain control"},
		{pay, `{"method":"cash"}`, 422, "method must be"},
		{pay, `{"method":"card","payment_method":"4242424242424242"}`, 422, "never a card number"},
		{"GET /v1/orders/not-an-id", "", 404, "no such order"},
		{"GET /v1/orders?limit=101", "", 422, "limit must be"},
		{"GET /v1/orders?cursor=x", "", 422, "cursor must be"},
		{"GET /v1/products?q=%ff", "", 400, "UTF-8"},
		{"PATCH /v1/orders", "", 405, "GET"},
		{"GET /v1/nothing", "", 404, "no such route"},
		{"GET /v1/admin/orders?status=lost", "", 422, "status must be one of"},
		{"PUT /v1/admin/products/new", `{"name":"New"}`, 422, "price must be"},
		{"PUT /v1/admin/products/new", `{"name":"New","price":1,"stock":-1}`, 422, "stock must be"},
		{"PUT /v1/admin/products/new", `{"name":"New","price":1,"image_url":"javascript:alert(1)"}`, 422, "image_url must be"},
		{"PUT /v1/admin/products/new", `{"name":"New","price":1,"image_url":"//elsewhere.example/a.png"}`, 422, "image_url must be"},
		{"PUT /v1/admin/tax-rates/DE", `{"rate_percent":"100.01"}`, 422, "rate_percent must be"},
		{"PUT /v1/admin/tax-rates/Germany", `{"rate_percent":"19"}`, 422, "zone must be"},
		{"PUT /v1/admin/shipping-methods/x", `{"name":"X"}`, 422, "price must be"},
		{"POST /v1/admin/products/mug/stock-adjustments", `{"delta":0}`, 422, "delta must not be 0"},
	} {
		method, path, _ := strings.Cut(bad.route, " ")
		client := buyer.Client
		if strings.HasPrefix(path, "/v1/admin") {
			client = shop.Admin
		}
		reply := client.Do(method, path, bad.body, "Idempotency-Key", "the same, as none is kept")
		name := bad.route + " " + cmp.Or(bad.body[:min(len(bad.body), 60)], "-")
		if assert.Equal(t, bad.status, reply.Status, name) {
			assert.Contains(t, testkit.Decode[testkit.Problem](reply, bad.status).Detail, bad.cause, name)
		}
	}

	assert.Equal(t, before, buyer.Get(basket.Path()).Body)
	assert.Equal(t, []int{3, 1, 0, 2}, []int{shop.Count("carts"), shop.Count("orders"), shop.Count("payments"), shop.Count("products")})
}

func TestWithTheDatabaseDownTheAnswerIs503UntilItIsBack(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.NoWorkers())
	link := testkit.NewLink(t, shop.Environment["DATABASE_URL"])
	instance := shop.StartInstance(map[string]string{"DATABASE_URL": link.URL})
	basket := shop.NewCustomer().CartWith("mug", 1)
	buyer := basket.Owner.On(instance)
	place := func() testkit.Reply { return buyer.PostKey("k", "/v1/orders", testkit.JSON{"cart_id": basket.ID}) }
	buyer.Get("/readyz").Require(http.StatusOK)

	link.SetDown(true)
	for _, reply := range []testkit.Reply{place(), buyer.Get("/v1/products"), buyer.Post("/v1/customers", nil), buyer.Get("/readyz")} {
		reply.Refused(503, fault.Unavailable)
		assert.NotEmpty(t, reply.Header.Get("Retry-After"))
	}
	buyer.Get("/healthz").Require(http.StatusOK)

	link.SetDown(false)
	place().Require(http.StatusCreated)
}
