package scenario

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/dev/racing"
	"github.com/oncecart/oncecart/internal/dev/testkit"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/shop/order"
)

// shopWithCoupon has one coupon, SAVE.
func shopWithCoupon(t *testing.T, terms testkit.JSON) *testkit.Shop {
	t.Helper()
	shop := testkit.NewShop(t, testkit.Instances(2))
	shop.Admin.Put("/v1/admin/coupons/SAVE", terms).Require(http.StatusOK)
	return shop
}

func cartWithCoupon(customer testkit.Customer, skus ...string) testkit.Cart {
	var items []testkit.JSON
	for _, sku := range skus {
		items = append(items, testkit.Item(sku, 1))
	}
	body := testkit.CartBody(items...)
	body["coupon_code"] = " save "
	return customer.NewCart(body)
}

func TestAOneUseCouponGoesToOneOfTenBuyers(t *testing.T) {
	t.Parallel()
	shop := shopWithCoupon(t, testkit.JSON{"amount_off": 500, "max_uses": 1})
	carts := make([]testkit.Cart, 10)
	for i := range carts {
		carts[i] = cartWithCoupon(shop.NewCustomer(), "mug")
	}

	replies := behindLock(shop, `SELECT FROM coupons FOR UPDATE`, 10, func(i int) testkit.Reply { return carts[i].TryOrder() })

	require.Equal(t, map[string]int{"Created": 1, "coupon_unavailable": 9}, testkit.Tally(replies, testkit.Reply.Outcome))
	assert.Equal(t, 1, shop.Count("orders"), "nobody got an order at the full price")
	assert.Equal(t, 9, shop.Available("mug"))
	for i, reply := range replies {
		if reply.Status == http.StatusCreated {
			won := carts[i].PlaceOrder() // a duplicate gets its order, though the coupon is used up
			won.Pay(testkit.Visa)
			assert.EqualValues(t, 2000, won.Kept())
		}
	}
}

func TestAOncePerCustomerCouponHoldsOnUnpaidOrders(t *testing.T) {
	t.Parallel()
	shop := shopWithCoupon(t, testkit.JSON{"amount_off": 500, "once_per_customer": true})
	buyer := shop.NewCustomer()
	carts := []testkit.Cart{cartWithCoupon(buyer, "mug"), cartWithCoupon(buyer, "mug"), cartWithCoupon(buyer, "mug")}

	replies := behindLock(shop, `SELECT FROM coupons FOR UPDATE`, 2, func(i int) testkit.Reply { return carts[i].TryOrder() })

	assert.Equal(t, map[string]int{"Created": 1, "coupon_unavailable": 1}, testkit.Tally(replies, testkit.Reply.Outcome))
	assert.Contains(t, carts[2].TryOrder().Refused(http.StatusConflict, fault.CouponUnavailable).Detail, "once per customer")
	cartWithCoupon(shop.NewCustomer(), "mug").PlaceOrder()
}

func TestADiscountIsTheSameInCartOrderAndCharge(t *testing.T) {
	t.Parallel()
	shop := shopWithCoupon(t, testkit.JSON{"percent_off": 25})
	shop.AddProduct("book", 1999, 1)
	cart := cartWithCoupon(shop.NewCustomer(), "book")

	placed := cart.PlaceOrder()
	placed.Pay(testkit.Visa)

	assert.Equal(t, []int64{500, 500}, []int64{cart.Discount, placed.Discount})
	assert.Equal(t, []int64{1499, 1499, 1499}, []int64{cart.Total, placed.Total, placed.Kept()})
}

func TestAReturnedLineIsRefundedWhatItCost(t *testing.T) {
	t.Parallel()
	shop := shopWithCoupon(t, testkit.JSON{"percent_off": 10})
	shop.AddProduct("lamp", 3000, 1)
	shop.AddProduct("book", 2000, 1)
	placed := cartWithCoupon(shop.NewCustomer(), "lamp", "book").PlaceOrder()
	placed.Pay(testkit.Visa)

	assert.EqualValues(t, 2700, placed.Refund(testkit.JSON{"items": []testkit.JSON{testkit.Item("lamp", 1)}}).Amount)
	assert.EqualValues(t, 1800, placed.Refund(testkit.JSON{"items": []testkit.JSON{testkit.Item("book", 1)}}).Amount)
	assert.Zero(t, placed.Kept())
}

func TestATotalOfZeroIsPaidWithoutTheProvider(t *testing.T) {
	t.Parallel()
	shop := shopWithCoupon(t, testkit.JSON{"amount_off": 2000})
	shop.Admin.Put("/v1/admin/tax-rates/US-NY", testkit.JSON{"rate_percent": "8.875"}).Require(http.StatusOK)
	for sku, price := range map[string]int64{"a": 333, "b": 333, "c": 334} {
		shop.AddProduct(sku, price, 1)
	}

	placed := cartWithCoupon(shop.NewCustomer(), "a", "b", "c").PlaceOrder()

	assert.Equal(t, order.Paid, placed.Status)
	assert.Equal(t, []int64{1000, 0, 0}, []int64{placed.Discount, placed.Tax, placed.Total})
	placed.TryPay(testkit.ByCard(testkit.Visa)).Refused(http.StatusConflict, fault.InvalidTransition)
	shop.Admin.Post(placed.AdminPath()+"/cancel", nil).Require(http.StatusOK)
	assert.Empty(t, shop.Sandbox.Calls())
}

func TestACouponIsGivenBackOnce(t *testing.T) {
	t.Parallel()
	shop := shopWithCoupon(t, testkit.JSON{"amount_off": 500, "max_uses": 2, "once_per_customer": true})
	cartWithCoupon(shop.NewCustomer(), "mug").PlaceOrder().Pay(testkit.Visa) // so that a second give-back would show
	buyer := shop.NewCustomer()

	for _, ways := range [][]string{{"shopper", "shopper"}, {"expiry"}, {"shopper", "admin", "expiry"}} {
		placed := cartWithCoupon(buyer, "mug").PlaceOrder()
		cartWithCoupon(shop.NewCustomer(), "mug").TryOrder().Refused(http.StatusConflict, fault.CouponUnavailable)
		shop.Exec(`UPDATE orders SET expires_at = now() - interval '1s'`)
		end := map[string]func() testkit.Reply{
			"shopper": func() testkit.Reply { return buyer.Post(placed.Path()+"/cancel", nil) },
			"admin":   func() testkit.Reply { return shop.Admin.Post(placed.AdminPath()+"/cancel", nil) },
			"expiry":  func() testkit.Reply { return shop.Admin.Post("/v1/admin/jobs/expire-orders/run", nil) },
		}

		replies := racing.All(len(ways), func(i int) testkit.Reply { return end[ways[i]]() })

		assert.Equal(t, map[string]int{"OK": len(ways)}, testkit.Tally(replies, testkit.Reply.Outcome))
		assert.Equal(t, order.Cancelled, placed.Now().Status)
		assert.Equal(t, 1, shop.Count("coupons WHERE uses = 1"), ways)
	}
}

func TestAnOrderThatIsRefusedUsesNoCoupon(t *testing.T) {
	t.Parallel()
	shop := shopWithCoupon(t, testkit.JSON{"amount_off": 500, "max_uses": 1})
	shop.AddProduct("lamp", 3000, 1)
	late := cartWithCoupon(shop.NewCustomer(), "lamp")
	shop.NewCustomer().CartWith("lamp", 1).PlaceOrder()

	late.TryOrder().Refused(http.StatusConflict, fault.OutOfStock)

	assert.EqualValues(t, 2000, cartWithCoupon(shop.NewCustomer(), "mug").PlaceOrder().Total)
}

func TestAnUnknownOrExpiredCouponIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	shop := shopWithCoupon(t, testkit.JSON{"percent_off": 10})
	cart := cartWithCoupon(shop.NewCustomer(), "mug")
	apply := func(code string) testkit.Reply {
		return cart.Owner.Put(cart.Path()+"/coupon", testkit.JSON{"code": code})
	}
	cause := func(reply testkit.Reply) string {
		return reply.Refused(http.StatusConflict, fault.CouponUnavailable).Detail
	}

	assert.Contains(t, cause(apply("nothing")), "does not exist")
	assert.EqualValues(t, 2250, testkit.Decode[checkout.Quote](cart.Owner.Get(cart.Path()), http.StatusOK).Total)

	shop.Exec(`UPDATE coupons SET expires_at = now()`)
	assert.Contains(t, cause(apply("save")), "expired")
	assert.Contains(t, cause(cart.TryOrder()), "expired")

	cart.Owner.Do(http.MethodDelete, cart.Path()+"/coupon", nil).Require(http.StatusNoContent)
	assert.EqualValues(t, 2500, cart.PlaceOrder().Total)
}

func TestBadCouponTermsAreRefusedByField(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)

	for terms, field := range map[string]string{
		`{"percent_off": 101}`:                  "percent_off",
		`{"percent_off": 0}`:                    "percent_off",
		`{"percent_off": 10, "amount_off": 10}`: "percent_off",
		`{}`:                                    "percent_off",
		`{"amount_off": -1}`:                    "amount_off",
		`{"amount_off": 99999999999999999999}`:  "amount_off",
		`{"amount_off": 1, "max_uses": -1}`:     "max_uses",
	} {
		problem := shop.Admin.Put("/v1/admin/coupons/SAVE", terms).Refused(http.StatusUnprocessableEntity, fault.ValidationFailed)
		assert.Equal(t, field, problem.Errors[0].Field, terms)
	}
	assert.Zero(t, shop.Count("coupons"))
}
