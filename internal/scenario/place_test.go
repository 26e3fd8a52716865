package scenario

import (
	"net/http"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/dev/racing"
	"github.com/oncecart/oncecart/internal/dev/testkit"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/shop/cart"
	"github.com/oncecart/oncecart/internal/shop/payment"
)

func orderIDOf(reply testkit.Reply) uuid.UUID {
	return testkit.Decode[checkout.Order](reply, http.StatusCreated).ID
}

// holdOpen runs work in a transaction that stays open until commit is called.
func holdOpen(t *testing.T, shop *testkit.Shop, work func(database.Tx) error) (commit func()) {
	t.Helper()
	gate := racing.NewGate(t)
	done := racing.Go(func() error {
		return shop.DB.InTx(t.Context(), func(tx database.Tx) error {
			defer gate.Wait()
			return work(tx)
		})
	})
	<-gate.Reached
	return func() {
		gate.Open()
		require.NoError(t, <-done)
	}
}

func TestEachLayerAloneMakesOneOrderOfAHundredRequests(t *testing.T) {
	t.Parallel()
	same := uuid.NewString()
	for _, layer := range []struct {
		name string
		send func(testkit.Cart) testkit.Reply
	}{
		{"idempotency-key", func(c testkit.Cart) testkit.Reply {
			return c.Owner.PostKey(same, "/v1/orders", testkit.JSON{"cart_id": c.ID})
		}},
		{"checkout-id", func(c testkit.Cart) testkit.Reply {
			return c.Owner.Post("/v1/orders", testkit.JSON{"cart_id": c.ID, "checkout_id": same})
		}},
		{"business-key", func(c testkit.Cart) testkit.Reply {
			return c.Owner.Post("/v1/orders", testkit.JSON{"cart_id": c.ID, "reference": "PO-17"})
		}},
		{"cart-state", testkit.Cart.TryOrder},
	} {
		t.Run(layer.name, func(t *testing.T) {
			t.Parallel()
			shop := testkit.NewShop(t, testkit.Instances(2))
			basket := shop.NewCustomer().CartWith("mug", 1)

			replies := racing.All(100, func(int) testkit.Reply { return layer.send(basket) })

			assert.Len(t, testkit.Tally(replies, orderIDOf), 1)
			assert.Equal(t, map[string]int{"": 1, layer.name: 99}, testkit.Tally(replies, testkit.Reply.Guard))
			assert.Equal(t, map[string]int{"": 1, "true": 99},
				testkit.Tally(replies, func(r testkit.Reply) string { return r.Header.Get("Idempotent-Replayed") }))
			assert.Equal(t, 1, shop.Count("orders"))
			assert.Equal(t, 1, shop.Count("reservations"))
			assert.Equal(t, 9, shop.Available("mug"))
		})
	}
}

func TestASecondTabWaitsForTheFirstAndGetsItsOrder(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	basket := shop.NewCustomer().CartWith("mug", 1)
	var first checkout.Order
	commit := holdOpen(t, shop, func(tx database.Tx) (err error) {
		first, _, err = shop.Instances[0].Shop.PlaceOrder(tx,
			checkout.Placement{CustomerID: basket.Owner.ID, CartID: basket.ID, CheckoutID: uuid.New()})
		return err
	})

	second := racing.Go(basket.TryOrder)
	racing.UntilBlocked(t, shop.DB, 1)
	commit()

	assert.Equal(t, first.ID, orderIDOf(<-second))
}

func TestALostReplyIsRetriedWithTheSameKeyOrANewOne(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	basket := shop.NewCustomer().CartWith("mug", 1)
	body := testkit.JSON{"cart_id": basket.ID}
	lost := basket.Owner.PostKey("order-1", "/v1/orders", body)

	assert.Equal(t, lost.Body, basket.Owner.PostKey("order-1", "/v1/orders", body).Body)
	assert.JSONEq(t, string(lost.Body), string(basket.TryOrder().Body), "a duplicate looks like the success that it repeats")

	shop.Exec(`DELETE FROM idempotency_keys`)
	afterPruning := basket.Owner.PostKey("order-1", "/v1/orders", body)
	assert.Equal(t, orderIDOf(lost), orderIDOf(afterPruning))
	assert.Equal(t, "checkout-id", afterPruning.Guard())
}

func TestADuplicateGetsItsOrderWhateverHasChangedSince(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	basket := shop.NewCustomer().CartWith("mug", 10)
	placed := basket.PlaceOrder()
	shop.Exec(`UPDATE products SET price = 99999999, active = false`)
	shop.Exec(`UPDATE shipping_methods SET active = false`)

	for _, checkoutID := range []uuid.UUID{placed.CheckoutID, uuid.New()} {
		again := basket.Owner.Post("/v1/orders", testkit.JSON{"cart_id": basket.ID, "checkout_id": checkoutID, "expected_total": 25000})
		assert.Equal(t, placed.ID, orderIDOf(again))
	}
	assert.EqualValues(t, 25000, testkit.Decode[checkout.Quote](basket.Owner.Get(basket.Path()), http.StatusOK).Total)
}

func TestACheckoutIDOrReferenceBelongsToOneCart(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	buyer, stranger := shop.NewCustomer(), shop.NewCustomer()
	checkoutID := uuid.New()
	first := orderIDOf(buyer.Post("/v1/orders", testkit.JSON{"cart_id": buyer.CartWith("mug", 1).ID, "checkout_id": checkoutID, "reference": "PO-1"}))
	second, theirs := buyer.CartWith("mug", 1), stranger.CartWith("mug", 1)

	buyer.Post("/v1/orders", testkit.JSON{"cart_id": second.ID, "checkout_id": checkoutID}).Refused(422, fault.CheckoutIDReused)
	buyer.Post("/v1/orders", testkit.JSON{"cart_id": second.ID, "reference": " PO-1 "}).Refused(422, fault.ReferenceReused)
	taken := stranger.Post("/v1/orders", testkit.JSON{"cart_id": theirs.ID, "checkout_id": checkoutID})
	taken.Refused(409, fault.CheckoutIDTaken)
	assert.NotContains(t, string(taken.Body), first.String())

	assert.NotEqual(t, first, orderIDOf(stranger.Post("/v1/orders", testkit.JSON{"cart_id": theirs.ID, "reference": "PO-1"})))
}

func TestStockIsNeverSoldTwice(t *testing.T) {
	t.Parallel()
	for _, race := range []struct {
		name                            string
		stock, buyers, each, sold, left int
	}{
		{"two carts of three", 5, 2, 3, 1, 2},
		{"fifty carts of one", 5, 50, 1, 5, 0},
		{"the last one", 1, 2, 1, 1, 0},
	} {
		t.Run(race.name, func(t *testing.T) {
			t.Parallel()
			shop := testkit.NewShop(t, testkit.Instances(2))
			shop.AddProduct("print", 2500, int64(race.stock))
			carts := racing.All(race.buyers, func(int) testkit.Cart { return shop.NewCustomer().CartWith("print", race.each) })

			replies := racing.All(race.buyers, func(i int) testkit.Reply { return carts[i].TryOrder() })

			assert.Equal(t, map[string]int{"Created": race.sold, "out_of_stock": race.buyers - race.sold},
				testkit.Tally(replies, testkit.Reply.Outcome))
			assert.Equal(t, race.left, shop.Available("print"))
			assert.Empty(t, shop.Sandbox.Ledger(), "the refusal comes before any charge")
		})
	}
}

func TestOneShortLineRefusesTheWholeOrderAndNamesIt(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	shop.AddProduct("print", 900, 2)
	basket := shop.NewCustomer().NewCart(testkit.CartBody(testkit.Item("mug", 1), testkit.Item("print", 3)))

	refusal := testkit.Decode[testkit.JSON](basket.TryOrder(), http.StatusConflict)

	assert.Equal(t, []any{testkit.JSON{"sku": "print", "available": 2.0}}, refusal["items"])
	assert.Equal(t, 10, shop.Available("mug"))
	basket.Owner.Put(basket.Path()+"/items/print", testkit.JSON{"quantity": 2}).Require(http.StatusOK)
	assert.EqualValues(t, 4300, basket.PlaceOrder().Total)
}

func TestCartsWithTheSameProductsInOppositeOrdersDoNotDeadlock(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.Instances(2))
	items := []testkit.JSON{testkit.Item("a", 1), testkit.Item("b", 1), testkit.Item("c", 1)}
	for _, sku := range []string{"a", "b", "c"} {
		shop.AddProduct(sku, 100, 100)
	}
	carts := racing.All(40, func(i int) testkit.Cart {
		return shop.NewCustomer().NewCart(testkit.CartBody(items[i%3], items[1+i%2], items[(i+2)%3]))
	})

	racing.All(len(carts), func(i int) testkit.Reply {
		placed := carts[i].PlaceOrder()
		return placed.Owner.Post(placed.Path()+"/cancel", nil).Require(http.StatusOK)
	})

	assert.Equal(t, 100, shop.Available("b"))
}

func TestAnItemAddedDuringCheckoutIsInTheOrder(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	basket := shop.NewCustomer().CartWith("mug", 1)
	commit := holdOpen(t, shop, func(tx database.Tx) error {
		if err := cart.BeginEdit(tx, basket.Owner.ID, basket.ID, nil); err != nil {
			return err
		}
		return cart.SetQuantity(tx, basket.ID, basket.Items[0].ProductID, 3)
	})

	placing := racing.Go(basket.PlaceOrder) // prices one mug, and then waits for the edit
	racing.UntilBlocked(t, shop.DB, 1)
	commit()

	assert.EqualValues(t, 7500, (<-placing).Total)
	assert.Equal(t, 7, shop.Available("mug"))
}

func TestAnItemAddedBehindTheOrderIsRefused(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	basket := shop.NewCustomer().CartWith("mug", 1)
	commit := holdOpen(t, shop, func(tx database.Tx) error {
		_, _, err := shop.Instances[0].Shop.PlaceOrder(tx,
			checkout.Placement{CustomerID: basket.Owner.ID, CartID: basket.ID, CheckoutID: uuid.New()})
		return err
	})

	adding := racing.Go(func() testkit.Reply { return basket.Owner.Put(basket.Path()+"/items/mug", testkit.JSON{"quantity": 3}) })
	racing.UntilBlocked(t, shop.DB, 1)
	commit()

	(<-adding).Refused(409, fault.CartCheckedOut)
}

func TestAPriceRiseAfterTheOrderIsNotCharged(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	placed := shop.NewOrder()

	shop.SetPrice("mug", 3000)
	placed.Pay(testkit.Visa)

	assert.EqualValues(t, 2500, placed.Kept())
	assert.EqualValues(t, 2500, placed.Now().Items[0].UnitPrice)
}

func TestAPriceRiseBeforeTheOrderIsRefused(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	basket := shop.NewCustomer().CartWith("mug", 1)

	shop.SetPrice("mug", 3000)
	reply := basket.Owner.Post("/v1/orders", testkit.JSON{"cart_id": basket.ID, "expected_total": basket.Total})

	reply.Refused(409, fault.TotalChanged)
	assert.EqualValues(t, 3000, testkit.Decode[testkit.JSON](reply, 409)["total"])
	assert.Zero(t, shop.Count("orders"))
	assert.Equal(t, 10, shop.Available("mug"))
}

func TestAHundredPayRequestsMakeOneCharge(t *testing.T) {
	t.Parallel()
	for guard, key := range map[string]func() string{"idempotency-key": func() string { return "pay" }, "payment-record": uuid.NewString} {
		t.Run(guard, func(t *testing.T) {
			t.Parallel()
			shop := testkit.NewShop(t, testkit.Instances(2), testkit.Setting("PAYMENT_WAIT", "1m"))
			placed := shop.NewOrder()

			replies := racing.All(100, func(int) testkit.Reply {
				return placed.Owner.PostKey(key(), placed.Path()+"/payments", testkit.ByCard(testkit.Visa))
			})

			assert.Equal(t, 1, placed.Charges())
			caught := testkit.Tally(replies, testkit.Reply.Guard)
			// The counts are exact, but for a request that was sent again: its own key may catch it.
			resent := float64(testkit.Tally(replies, func(r testkit.Reply) bool { return r.Resent })[true])
			assert.LessOrEqual(t, caught[""], 1)
			assert.InDelta(t, 1, caught[""], resent)
			assert.InDelta(t, 99, caught[guard], resent)
			assert.Positive(t, caught[guard])
			assert.Equal(t, map[payment.Status]int{payment.Succeeded: 100}, testkit.Tally(replies,
				func(r testkit.Reply) payment.Status {
					return testkit.Decode[payment.Payment](r, http.StatusCreated).Status
				}))
		})
	}
}
