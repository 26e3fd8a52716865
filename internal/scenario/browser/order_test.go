package browser_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/oncecart/oncecart/internal/dev/browser"
	"github.com/oncecart/oncecart/internal/dev/testkit"
)

func TestTheReceiptsLinkOpensOneOrderAndNothingElse(t *testing.T) {
	t.Parallel()
	shop := newDemo(t)
	buyer := shop.visit()
	var orders []string
	for _, sku := range []string{"mug", "tote"} {
		buyer.readyToPay(sku).Click("#pay")
		buyer.seeThanks()
		orders = append(orders, buyer.orderID())
	}
	key := shop.receiptKey(orders[0])
	phone := shop.visit()

	phone.Open("/orders/" + orders[0] + "?key=" + key)
	phone.See("#lines", "Stoneware mug")
	assert.Empty(t, phone.Texts("main button"), "the link only reads")

	for _, path := range []string{"/orders/" + orders[0], "/orders/" + orders[1] + "?key=" + key} {
		phone.Open(path)
		phone.See("h1", "We cannot show this order")
	}
	phone.Inspect("order-missing")
	phone.Open("/orders")
	phone.See("main", "No orders")
}

func TestTheOrderPageFollowsTheParcelAndTheRefund(t *testing.T) {
	t.Parallel()
	shop := newDemo(t)
	buyer := shop.visit().readyToPay("mug")
	buyer.Click("#pay")
	buyer.seeThanks()

	buyer.Click("#resend")
	buyer.See("#resent", "on its way to shopper@example.com")
	buyer.Click("#resend")
	buyer.See("#resent", "less than a minute ago")
	buyer.Click("#message button")
	buyer.See("#text-error", "A message is required")
	buyer.Type("#text", "Please leave it by the door.")
	buyer.DoubleClick("#message button")
	buyer.See("#messages", "by the door")

	order := "/v1/admin/orders/" + buyer.orderID()
	shop.Admin.Post(order+"/ship", testkit.JSON{"carrier": "Pigeon Post", "tracking_number": "PP-1234"}).Require(http.StatusOK)
	shop.Admin.Post(order+"/refunds", testkit.JSON{"amount": 500}).Require(http.StatusCreated)
	buyer.Reload()

	buyer.See("h1", "on its way")
	buyer.See("#status", "Sent with Pigeon Post. Tracking number: PP-1234")
	buyer.See("#status", "$5.00")
	buyer.See("#messages", "by the door")
	assert.Len(t, buyer.Texts("#messages li"), 1)
	buyer.Inspect("order-shipped")
}

func TestAnInlineScriptDoesNotRun(t *testing.T) {
	t.Parallel()
	visitor := newDemo(t).visit()
	visitor.Open("/")

	ran := browser.Eval[bool](visitor.Page, `() => {
		document.body.append(Object.assign(document.createElement("script"), { text: "window.ran = true" }));
		return "ran" in window;
	}`)

	assert.False(t, ran)
	visitor.ExpectComplaint("Content Security Policy")
}

func TestMarkupStaysText(t *testing.T) {
	t.Parallel()
	const markup = `"><i class=parsed>x</i>`
	shop := newDemo(t)
	shop.Exec(`UPDATE products SET name = $1, description = $1 WHERE sku = 'mug'`, markup)
	shop.Exec(`UPDATE shipping_methods SET name = $1`, markup)
	buyer := shop.visit()
	seeAsText := func(selectors ...string) {
		for _, selector := range selectors {
			buyer.See(selector, markup)
		}
		assert.Zero(t, browser.Eval[int](buyer.Page, `() => document.querySelectorAll(".parsed").length`))
	}

	buyer.Open("/")
	buyer.Type("[name=q]", markup+"\r")
	seeAsText("h1", ".tile")
	buyer.add("mug")
	seeAsText("h1", "#added")
	buyer.Open("/cart")
	seeAsText("#lines")
	buyer.Open("/checkout")
	buyer.typeAddress(markup)
	buyer.See("#pay", mugPrice)
	seeAsText("#lines", "#shipping-methods")
	buyer.Click("#pay")
	buyer.Type("#text", markup)
	buyer.Click("#message button")
	seeAsText("#lines", "#facts", "#messages")
}
