package backoffice_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/browser"
	"github.com/oncecart/oncecart/internal/dev/racing"
	"github.com/oncecart/oncecart/internal/dev/sample"
	"github.com/oncecart/oncecart/internal/dev/testkit"
)

func signIn(page *browser.Page) {
	page.Open("/admin")
	page.Type("#sign-in-key", testkit.AdminKey)
	page.Click("#sign-in button")
	page.See("h1", "Overview")
}

func preview(t *testing.T, page *browser.Page, sheet string) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "products.csv")
	require.NoError(t, os.WriteFile(file, []byte(sheet), 0o600))
	page.Upload("#sheet", file)
	page.Click("#preview")
}

func TestAMerchantsDay(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.Demo())
	office, shopper := browser.New(t, shop.Instances[0].URL), browser.New(t, shop.Instances[0].URL)

	signIn(office)
	office.Click("#menu [href='/admin/import']")
	preview(t, office, "SKU;Name;Price;Stock\r\nteapot;Teapot;32,50;5\r\n")
	office.See("#created", "1")
	assert.Equal(t, 1, shop.Count("products"), "a preview adds nothing")
	office.DoubleClick("#confirm")
	office.See("#result", "The file is imported.")

	shopper.Open("/products/teapot")
	shopper.Type("form[data-sku] [name=quantity]", "2")
	shopper.Click("form[data-sku] button")
	shopper.Click("#added a[href='/checkout']")
	shopper.Click("#sample-address")
	shopper.See("#pay", "Pay $65.00")
	shopper.Click("#pay")
	shopper.See("h1", "Thank you for your order")
	orderID := strings.TrimPrefix(shopper.Path(), "/orders/")

	office.Click("#menu [href='/admin/orders']")
	office.Click(".rows [href='/admin/orders/" + orderID + "']")
	office.Type("#ship-tracking_number", "RR123")
	office.Click("#ship button")
	office.See("#heading", "Shipped")

	office.Click("#refund summary")
	office.Type("#refund-units-0", "1")
	office.Click("#refund-restock")
	office.DoubleClick("#refund button")
	office.See("#totals", "−$32.50")
	office.Reload()

	refunds := shop.Sandbox.Refunds(orderID)
	require.Len(t, refunds, 1)
	assert.EqualValues(t, 3250, refunds[0].Amount)
	assert.Equal(t, 4, shop.Available("teapot"))

	office.Resize(browser.Phone, 800)
	office.Click("[popovertarget=menu]")
	office.Click("#menu button")
	office.See("#notice", "You are signed out.")
}

// busyShop has the sample catalogue, and orders in every status over some weeks.
func busyShop(t *testing.T) (shop *testkit.Shop, paid testkit.Order) {
	t.Helper()
	shop = testkit.NewShop(t, testkit.Empty(), testkit.NoWorkers())
	require.NoError(t, sample.Seed(t.Context(), shop.DB, "USD"))
	for i := range 20 {
		cart := shop.NewCustomer().NewCart(testkit.CartBody(testkit.Item("mug", 1+i*i%3), testkit.Item("kettle", 1+i%7/3)))
		orders := racing.All(2, func(int) testkit.Reply {
			return cart.Owner.PostKey("again", "/v1/orders", testkit.JSON{"cart_id": cart.ID})
		})
		orders[0].Require(http.StatusCreated)
		paid = cart.PlaceOrder()
		paid.Pay(testkit.Visa)
		shop.Exec(`UPDATE payments SET settled_at = now() - $2::int * interval '1 day' WHERE order_id = $1`, paid.ID, (19-i)*(19-i)/13)
		for _, step := range [][]string{{"/ship", "/complete"}, {"/ship"}, {"/ship", "/complete"}, {"/cancel"}, {}}[i%5] {
			shop.Admin.Post(paid.AdminPath()+step, nil).Require(http.StatusOK)
		}
	}
	paid.Refund(testkit.JSON{"items": []testkit.JSON{testkit.Item("mug", 1)}, "to": "wallet"})
	paid.Owner.Post(paid.Path()+"/messages", testkit.JSON{"text": "One mug is enough.\nPlease leave it at the door."}).Require(http.StatusCreated)
	shop.RunJob("reconcile")
	giveConcerns(shop, "mug", "The other side did not answer as expected.")
	return shop, paid
}

func TestEveryPageIsAccessibleOnAPhoneAndADesktop(t *testing.T) {
	t.Parallel()
	shop, paid := busyShop(t)
	page := browser.New(t, shop.Instances[0].URL)
	page.Open("/admin")
	page.Inspect("admin-sign-in")
	signIn(page)

	// Where a route has a parameter, the row to show. A new route fails here until it has one.
	rows := map[string]string{
		"orders": paid.ID.String(), "wallets": paid.Owner.ID.String(), "mail": firstID(shop, "emails"),
		"products": "mug", "shipping": "standard", "taxes": "US-NY", "coupons": "WELCOME10",
	}
	for _, route := range routesUnder(shop, "/admin", "one") {
		if route.Method != http.MethodGet || strings.HasSuffix(route.Path, ".csv") {
			continue
		}
		path := route.Path
		if section, ofOneRow := strings.CutSuffix(path, "/one"); ofOneRow {
			path = section + "/" + rows[strings.TrimPrefix(section, "/admin/")]
		}
		page.Open(path)
		require.NotContains(t, page.Text("main"), "Go to the overview", "%s is an error page", path)
		page.Inspect(strings.ReplaceAll(route.Path[1:], "/", "-"))
	}

	page.Open("/admin/orders/" + paid.ID.String())
	page.Click("#refund summary")
	page.Click("#refund button")
	page.See(".field-error", "needs a number of units")
	page.Click("#cancel summary")
	page.Inspect("admin-refused")

	page.Open("/admin/products/mug")
	shop.SetPrice("mug", 2600)
	page.Click("#edit button")
	page.See("#problem", "24.00")
	page.Inspect("admin-stale")

	page.Open("/admin/import")
	preview(t, page, "sku,name,price,stock\nmug,Stoneware mug,28,3\nteapot,Teapot,32.50,5\n")
	page.See("#updated", "1")
	page.Inspect("admin-preview")

	page.Open("/admin/orders/none")
	page.Inspect("admin-error")
}
