package scenario

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/oncecart/oncecart/internal/dev/testkit"
	"github.com/oncecart/oncecart/internal/shop/order"
	"github.com/oncecart/oncecart/internal/shop/payment"
)

func TestAnOrderGoesFromCartToCompleted(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.Instances(2))
	placed := shop.NewCustomer().CartWith("mug", 2).PlaceOrder()

	assert.Equal(t, payment.Failed, placed.Pay(testkit.DeclinedCard).Status)
	assert.Equal(t, payment.Succeeded, placed.Pay(testkit.Visa).Status)
	shop.Admin.Post(placed.AdminPath()+"/ship", testkit.JSON{"carrier": "Post"}).Require(http.StatusOK)
	placed.Refund(testkit.JSON{"items": []testkit.JSON{testkit.Item("mug", 1)}, "restock": true})
	shop.Admin.Post(placed.AdminPath()+"/complete", nil).Require(http.StatusOK)
	for _, job := range []string{"recover-payments", "expire-orders", "reconcile", "prune"} {
		shop.RunJob(job)
	}

	final := placed.Now()
	assert.Equal(t, order.Completed, final.Status)
	assert.EqualValues(t, 2500, final.Refunded)
	assert.EqualValues(t, 2500, placed.Kept())
	assert.Equal(t, 9, shop.Available("mug"))
	assert.Zero(t, shop.Count("findings"))
}
