package browser_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/browser"
	"github.com/oncecart/oncecart/internal/dev/testkit"
)

func TestARealShopSellsThroughTheHostedPage(t *testing.T) {
	t.Parallel()
	shop := newShop(t)
	buyer := shop.visit()

	buyer.Open("/")
	buyer.Type("[name=q]", "coffee\r")
	buyer.See("h1", "Results for “coffee”")
	buyer.Click("[data-sku=kettle] button")
	buyer.See("#added", "Gooseneck kettle")
	buyer.Inspect("search")
	buyer.add("mug")
	buyer.Click("#added a[href='/cart']")
	buyer.Click("#more-mug")
	buyer.See("#totals", "$116.00")
	buyer.See("#cart-count", "3")
	buyer.Inspect("cart")
	buyer.Click("#remove-kettle")
	buyer.See("#totals", "$48.00")
	buyer.Click("#fewer-mug")
	buyer.See("#totals", "$24.00")
	buyer.Click("a[href='/checkout']")
	buyer.typeAddress("Ада Example")
	buyer.See("#pay", mugPrice)
	buyer.Inspect("checkout")
	buyer.Click("#pay")
	buyer.See("a#cancel", "Back to the shop")
	buyer.Click("#pay")

	buyer.seeThanks()
	buyer.See("#facts", "Ада Example")
	buyer.Inspect("order-paid")
	shop.hasOneOrderAndOneCharge(mugTotal)
	buyer.Click("nav a[href='/orders']")
	buyer.See("#orders", mugPrice)
	buyer.Inspect("orders")
}

func TestPagesWithNothingInThemAreAccessible(t *testing.T) {
	t.Parallel()
	visitor := newDemo(t).visit()

	for _, page := range []struct{ name, path, text string }{
		{"products", "/", "Only 3 left"},
		{"product", "/products/lamp", "$129.00"},
		{"cart-empty", "/cart", "Your cart is empty"},
		{"orders-empty", "/orders", "No orders"},
		{"not-found", "/no/such/page", "no such page"},
	} {
		visitor.Open(page.path)
		visitor.See("main", page.text)
		visitor.Inspect(page.name)
	}
}

func TestErrorsStandBesideTheirFieldsAndKeepWhatWasTyped(t *testing.T) {
	t.Parallel()
	shop := newDemo(t)
	buyer := shop.visit()
	buyer.add("mug")
	buyer.Open("/checkout")
	buyer.Type("#email", "not an address")
	buyer.Type("#name", "Sample Shopper")
	buyer.Type("#line1", "1 Example Street")

	buyer.Click("#pay")

	buyer.See("#email-error", "name@example.com")
	assert.Equal(t, []string{"City is required.", "State is required.", "ZIP code is required."}, buyer.Texts(".fields .field-error"))
	assert.Equal(t, "email", buyer.focused())
	buyer.Inspect("checkout-errors")
	buyer.Reload()
	assert.Equal(t, "not an address", buyer.Value("#email"))

	// Ireland needs neither a region nor a postal code, and only the courier goes there.
	buyer.Type("#email", "a@shop.example")
	buyer.Select("#country", "IE")
	buyer.Type("#city", "Cork")
	buyer.See("#pay", "$43.00")
	assert.Len(t, buyer.Texts("#shipping-methods label"), 1)
	buyer.Click("#pay")
	buyer.seeThanks()
	shop.hasOneOrderAndOneCharge(4300)
}

func TestAChangedPriceIsExplainedBeforeAnyCharge(t *testing.T) {
	t.Parallel()
	shop := newDemo(t)
	buyer := shop.visit().readyToPay("mug")
	shop.Exec(`UPDATE products SET price = 3000 WHERE sku = 'mug'`)

	buyer.DoubleClick("#pay")

	buyer.See("#pay-notice", "Stoneware mug is now $30.00. It was $24.00.")
	buyer.Inspect("checkout-price-changed")
	assert.Zero(t, shop.Count("orders"))
	buyer.See("#pay", "$38.10")
	buyer.Click("#pay")
	buyer.seeThanks()
	shop.hasOneOrderAndOneCharge(3810)
}

func TestASoldOutItemIsTakenOutAndTheRestIsBought(t *testing.T) {
	t.Parallel()
	shop := newDemo(t)
	buyer := shop.visit()
	buyer.add("radio")
	buyer.readyToPay("mug")
	shop.setStock("radio", 0)

	buyer.Click("#pay")

	buyer.See("#pay-notice", "Walnut radio has sold out.")
	assert.Zero(t, shop.Count("orders"))
	cartTab := buyer.NewTab()
	cartTab.Open("/cart")
	cartTab.See("#lines", "Walnut radio has sold out.")
	cartTab.Inspect("cart-sold-out")
	buyer.Click("#pay-notice button")
	buyer.See("#pay-notice", mugPrice)
	buyer.Click("#pay")
	buyer.seeThanks()
	shop.hasOneOrderAndOneCharge(mugTotal)
}

func TestACouponThatSomeoneElseUsedUpChargesNothingUnasked(t *testing.T) {
	t.Parallel()
	shop := newDemo(t)
	quick, slow := shop.visit(), shop.visit()
	for _, buyer := range []shopper{quick, slow} {
		buyer.readyToPay("mug").Click("[data-coupon=ONLYONE]")
		buyer.See("#pay", "$18.51")
	}
	quick.Click("#pay")
	quick.seeThanks()

	slow.Click("#pay")

	slow.See("#pay-notice", "has been used up")
	slow.Click("#pay-notice button")
	slow.See("#pay", mugPrice)
	shop.hasOneOrderAndOneCharge(1851)
}

func TestYenWithTaxIncludedOnAPhone(t *testing.T) {
	t.Parallel()
	shop := newShop(t, testkit.Demo(), testkit.Setting("CURRENCY", "JPY"), testkit.Setting("PRICES_INCLUDE_TAX", "true"))
	buyer := shop.visit()
	buyer.Resize(browser.Phone, 700)
	buyer.add("mug")
	buyer.Click("#added a[href='/checkout']")
	buyer.Click("#sample-address")

	buyer.See("#summary-total", "¥2,900")
	assert.Empty(t, buyer.Texts("#totals"), "the summary starts folded, so that the form is in view")
	buyer.Click("#summary summary")
	buyer.See("#totals", "Including tax of\n¥237")
	buyer.Click("#pay")

	buyer.seeThanks()
	shop.hasOneOrderAndOneCharge(2900)
}

func TestCheckoutByKeyboardAlone(t *testing.T) {
	t.Parallel()
	shop := newDemo(t)
	buyer := shop.visit()
	tabTo := func(selector string) {
		buyer.See(selector, "")
		for tabs := 0; !browser.Eval[bool](buyer.Page, `(s) => document.activeElement.matches(s)`, selector); tabs++ {
			require.Less(t, tabs, 40, "Tab never reaches %s", selector)
			buyer.Press(kb.Tab)
		}
	}

	buyer.Open("/")
	tabTo("[data-sku=mug] button")
	buyer.Press(kb.Enter)
	tabTo("#added a[href='/checkout']")
	buyer.Press(kb.Enter)
	tabTo("#email")
	// Past the country, and the second line of the address.
	buyer.Press("a@b.example\t\tSam\t1 Elm St\t\tTroy\t")
	buyer.Press(strings.Repeat("N", 6) + "\t12180") // New York is the sixth state in N
	tabTo("[name=shipping_method]")
	buyer.Press(kb.ArrowDown)
	buyer.See("#pay", "$42.46")
	tabTo("#pay")
	buyer.Press(kb.Enter)

	buyer.seeThanks()
	buyer.See("#facts", "Express")
	shop.hasOneOrderAndOneCharge(4246)
}
