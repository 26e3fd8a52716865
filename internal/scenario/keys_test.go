package scenario

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/oncecart/oncecart/internal/dev/racing"
	"github.com/oncecart/oncecart/internal/dev/testkit"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
)

func TestAKeyReplaysOnlyTheSameRequest(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.Instances(2))
	buyer := shop.NewCustomer()
	const body = `{"items":[{"sku":"mug","quantity":1}]}`
	first := buyer.PostKey("k", "/v1/carts", body).Require(http.StatusCreated)

	again := buyer.PostKey(`"k"`, "/v1/carts", ` { "items": [ {"quantity": 1, "sku": "mug"} ] }`).Require(http.StatusCreated)

	assert.Equal(t, first.Body, again.Body)
	assert.Equal(t, "true", again.Header.Get("Idempotent-Replayed"))
	assert.Empty(t, first.Header.Get("Idempotent-Replayed"))
	buyer.PostKey("k", "/v1/carts", `{"items":[{"sku":"mug","quantity":2}]}`).Refused(422, fault.IdempotencyKeyReused)
	buyer.PostKey("k", "/v1/orders", body).Refused(422, fault.IdempotencyKeyReused)
	buyer.Do(http.MethodPost, "/v1/carts", body).Refused(400, fault.IdempotencyKeyRequired)
	buyer.PostKey(strings.Repeat("k", 101), "/v1/carts", body).Refused(400, fault.IdempotencyKeyInvalid)
	assert.Equal(t, 1, shop.Count("carts"))
}

func TestAKeyIsNotSharedBetweenOrdersOfOneRoute(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	buyer := shop.NewCustomer()
	first, second := buyer.CartWith("mug", 1).PlaceOrder(), buyer.CartWith("mug", 1).PlaceOrder()

	buyer.PostKey("pay", first.Path()+"/payments", testkit.ByCard(testkit.Visa)).Require(http.StatusCreated)

	buyer.PostKey("pay", second.Path()+"/payments", testkit.ByCard(testkit.Visa)).Refused(422, fault.IdempotencyKeyReused)
}

func TestARefusedRequestLeavesItsKeyFree(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	basket := shop.NewCustomer().CartWith("mug", 11)
	body := testkit.JSON{"cart_id": basket.ID}
	basket.Owner.PostKey("k", "/v1/orders", body).Refused(409, fault.OutOfStock)

	racing.All(10, func(int) testkit.Reply {
		return shop.Admin.PostKey("delivery", "/v1/admin/products/mug/stock-adjustments", testkit.JSON{"delta": 1}).Require(http.StatusCreated)
	})

	assert.Empty(t, basket.Owner.PostKey("k", "/v1/orders", body).Require(http.StatusCreated).Guard())
	assert.Zero(t, shop.Available("mug"), "ten copies of the adjustment added one")
}

func TestATwinGivesUpOnARequestThatIsStuck(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	basket := shop.NewCustomer().CartWith("mug", 1)
	send := func() testkit.Reply {
		return basket.Owner.PostKey("k", "/v1/orders", testkit.JSON{"cart_id": basket.ID})
	}
	commit := holdOpen(t, shop, func(tx database.Tx) error {
		return tx.Exec(`SET LOCAL idle_in_transaction_session_timeout = 0; SELECT FROM stock FOR UPDATE`).Error
	})
	first := racing.Go(send)
	racing.UntilBlocked(t, shop.DB, 1)

	twin := send()
	commit()

	twin.Refused(409, fault.RequestInProgress)
	assert.NotEmpty(t, twin.Header.Get("Retry-After"))
	assert.Equal(t, orderIDOf(<-first), orderIDOf(send()))
}

func TestNobodyReachesAnotherCustomersThings(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	owner, stranger := shop.NewCustomer(), shop.NewCustomer()
	basket, placed := owner.CartWith("mug", 1), owner.CartWith("mug", 1).PlaceOrder()
	attempt := fmt.Sprint("/v1/payments/", placed.Pay(testkit.ThreeDSecureCard).ID)
	delivery := testkit.JSON{"email": "x@example.com", "shipping_address": testkit.Address(), "shipping_method": "standard"}
	before := owner.Get(basket.Path()).Body

	for _, try := range []func(*testkit.Client) testkit.Reply{
		func(c *testkit.Client) testkit.Reply { return c.Get(basket.Path()) },
		func(c *testkit.Client) testkit.Reply {
			return c.Put(basket.Path()+"/items/mug", testkit.JSON{"quantity": 5})
		},
		func(c *testkit.Client) testkit.Reply { return c.Do(http.MethodDelete, basket.Path()+"/items/mug", nil) },
		func(c *testkit.Client) testkit.Reply { return c.Put(basket.Path()+"/delivery", delivery) },
		func(c *testkit.Client) testkit.Reply {
			return c.Put(basket.Path()+"/coupon", testkit.JSON{"code": "X"})
		},
		func(c *testkit.Client) testkit.Reply { return c.Do(http.MethodDelete, basket.Path()+"/coupon", nil) },
		func(c *testkit.Client) testkit.Reply { return c.Post("/v1/orders", testkit.JSON{"cart_id": basket.ID}) },
		func(c *testkit.Client) testkit.Reply {
			return c.Post("/v1/orders", testkit.JSON{"cart_id": placed.CartID, "checkout_id": placed.CheckoutID})
		},
		func(c *testkit.Client) testkit.Reply { return c.Get(placed.Path()) },
		func(c *testkit.Client) testkit.Reply { return c.Post(placed.Path()+"/cancel", nil) },
		func(c *testkit.Client) testkit.Reply {
			return c.Post(placed.Path()+"/payments", testkit.ByCard(testkit.Visa))
		},
		func(c *testkit.Client) testkit.Reply { return c.Get(attempt) },
		func(c *testkit.Client) testkit.Reply { return c.Post(attempt+"/cancel", nil) },
	} {
		try(stranger.Client).Refused(404, fault.NotFound)
		try(shop.As("")).Refused(401, fault.Unauthorized)
		try(shop.Admin).Refused(401, fault.Unauthorized)
	}

	assert.Equal(t, before, owner.Get(basket.Path()).Body)
	assert.NotContains(t, string(stranger.Get("/v1/orders").Require(http.StatusOK).Body), placed.ID.String())
	stranger.Get(placed.AdminPath()).Refused(401, fault.Unauthorized)
	stranger.Get(placed.Path(), "Order-Key", "guess").Refused(404, fault.NotFound)
}

func TestAKeyBelongsToItsCaller(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	owner, stranger := shop.NewCustomer(), shop.NewCustomer()
	body := testkit.JSON{"cart_id": owner.CartWith("mug", 1).ID}
	owner.PostKey("order-1", "/v1/orders", body).Require(http.StatusCreated)

	stranger.PostKey("order-1", "/v1/orders", body).Refused(404, fault.NotFound)
	own := stranger.PostKey("order-1", "/v1/orders", testkit.JSON{"cart_id": stranger.CartWith("mug", 1).ID})

	assert.Empty(t, own.Require(http.StatusCreated).Guard())
}
