package backoffice_test

import (
	"bytes"
	"context"
	"mime/multipart"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/racing"
	"github.com/oncecart/oncecart/internal/dev/testkit"
	"github.com/oncecart/oncecart/internal/platform/database"
)

func TestTheOverviewAddsUpItsPeriod(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	recent, _ := paidOrder(shop, 2)
	recent.Refund(testkit.JSON{"amount": 300})
	older, _ := paidOrder(shop, 1)
	shop.Exec(`UPDATE payments SET settled_at = now() - interval '10 days' WHERE order_id = $1`, older.ID)
	shop.NewOrder().Pay(testkit.DeclinedCard)
	m := signedIn(shop)
	figures := func(s sight) []string {
		return []string{s.text("sales"), s.text("paid"), s.text("refunded"), s.text("to-ship")}
	}

	month := m.open("/admin")

	assert.Equal(t, []string{"$75.00", "2", "$3.00", "2"}, figures(month))
	assert.Equal(t, []string{"$50.00", "1", "$3.00", "2"}, figures(m.open("/admin?days=7")))
	assert.Contains(t, textOf(month.find("height", "62.50%")), "$50.00", "on a scale to $80")
	assert.Contains(t, textOf(month.find("height", "31.25%")), "$25.00")
}

func TestDuplicatesAreCountedAcrossInstancesAndRestarts(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.Instances(2))
	cart := shop.NewCustomer().CartWith("mug", 1)
	body := testkit.JSON{"cart_id": cart.ID}

	racing.All(9, func(int) testkit.Reply { return cart.Owner.PostKey("one-key", "/v1/orders", body) })
	racing.Until(t, "both instances have stored their counts", func() bool { return shop.Count("duplicates WHERE caught = 8") == 1 })
	leaving := shop.StartInstance(nil)
	leaving.StopWorkers()
	require.Equal(t, "cart-state", cart.Owner.On(leaving).Post("/v1/orders", body).Guard())
	assert.Equal(t, 1, shop.Count("duplicates"), "a duplicate writes nothing by itself")
	leaving.Close()

	overview := signedIn(shop).on(shop.StartInstance(nil)).open("/admin")
	assert.Equal(t, []string{"8", "1", "9"}, []string{overview.text("idempotency-key"), overview.text("cart-state"), overview.text("caught")})
}

// giveConcerns leaves one thing of each kind for a person. The shop must have no workers.
func giveConcerns(shop *testkit.Shop, sku, detail string) {
	shop.T.Helper()
	disputed := shop.NewCustomer().CartWith(sku, 1).PlaceOrder()
	_, err := shop.Sandbox.OpenDispute(string(disputed.Pay(testkit.Visa).ProviderID))
	require.NoError(shop.T, err)
	require.NoError(shop.T, shop.Sandbox.DrainWebhooks(context.Background()))

	unknown, waiting := shop.NewCustomer().CartWith(sku, 1).PlaceOrder(), shop.NewCustomer().CartWith(sku, 1).PlaceOrder()
	unknown.Pay(testkit.ThreeDSecureCard)
	waiting.Pay(testkit.ThreeDSecureCard) // for its shopper, which is no concern
	shop.Exec(`UPDATE payments SET created_at = now() - interval '5 minutes' WHERE status = 'PENDING'`)
	shop.Exec(`UPDATE payments SET redirect_url = NULL WHERE order_id = $1`, unknown.ID)

	shop.Exec(`INSERT INTO findings (id, kind, subject, order_id, detail) VALUES ($1, 'missing_charge', 'pi_1', $1, $2)`, disputed.ID, detail)
	shop.Exec(`INSERT INTO emails (id, order_id, kind, resend, recipient, status, tries, error, due_at)
		VALUES ($1, $1, 'receipt', true, 'shopper' || chr(64) || 'example.com', 'FAILED', 1, $2, NULL)`, disputed.ID, detail)
	shop.Exec(`INSERT INTO held_messages (id, consumer, message_id, subject, sequence, body, error, due_at)
		VALUES ($1, 'fulfilment', $1, $1, 1, '', $2, NULL)`, disputed.ID, detail)
}

func firstID(shop *testkit.Shop, from string) string {
	id, err := database.One[string](shop.DB.Read(shop.T.Context()), "SELECT id::text FROM "+from)
	require.NoError(shop.T, err)
	return id
}

func TestWhatNeedsAPersonIsListedUntilItIsDealtWith(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.NoWorkers())
	m := signedIn(shop)
	assert.Contains(t, m.open("/admin").text("main"), "Nothing needs you")
	giveConcerns(shop, "mug", "It broke.")

	overview := m.open("/admin")
	assert.Contains(t, overview.text("main"), "Unknown payments1Disputes1Findings1Parked messages1Failed mail1")

	id := firstID(shop, "held_messages")
	for _, action := range []string{
		"findings/" + id + "/resolve", "parked/" + id + "/retry", "mail/" + id + "/retry", "jobs/recover-payments/run",
		"findings/" + firstID(shop, "findings WHERE kind = 'dispute'") + "/resolve",
	} {
		assert.Equal(t, "/admin", overview.form("/admin/"+action).send().response.Request.URL.Path)
	}
	assert.Contains(t, m.open("/admin/attention").text("main"), "Nothing needs you")
	assert.Equal(t, 1, shop.Count("emails WHERE status = 'PENDING'"))
	assert.Equal(t, 1, shop.Count("held_messages WHERE due_at IS NOT NULL"))
}

func TestTheAuditNamesWhatIsBroken(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.Damaged(), testkit.NoWorkers())
	audit := signedIn(shop).fill("/admin/audit", "")
	assert.Equal(t, "Every rule holds.", audit.send().text("verdict"))

	shop.Exec(`UPDATE stock SET available = 99`)

	assert.Contains(t, audit.send().text("main"), shop.Audit().Violations[0].Detail)
}

func (f form) upload(action, sheet string) sight {
	var body bytes.Buffer
	parts := multipart.NewWriter(&body)
	for name := range f.values {
		if name != "sheet" {
			require.NoError(f.by.t, parts.WriteField(name, f.values.Get(name)))
		}
	}
	file, err := parts.CreateFormFile("sheet", "products.csv")
	require.NoError(f.by.t, err)
	_, _ = file.Write([]byte(sheet))
	require.NoError(f.by.t, parts.Close())
	return f.by.do(http.MethodPost, action, body.String(), "Content-Type", parts.FormDataContentType())
}

func TestAnUploadIsPreviewedAndThenImportedOnce(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.NoWorkers())
	f := signedIn(shop).fill("/admin/import", "/preview")
	const sheet = "sku,name,price,stock\nmug,A mug,30,99\ntea,Tea,4.50,\n"

	assert.Contains(t, f.upload("/admin/import", sheet+"jam,Jam,free,\nrye,,1,\n").text("result"), "row 5, name: is required")
	f = f.by.fill("/admin/import", "/preview")
	assert.Contains(t, f.upload("/admin/import/preview", sheet).text("result"), "Price $25.00 → $30.00")
	assert.Equal(t, 1, shop.Count("products"))

	assert.Contains(t, f.upload("/admin/import", sheet).text("result"), "The file is imported.")
	shop.SetPrice("tea", 500)
	assert.Contains(t, f.upload("/admin/import", sheet).text("result"), "not imported again", "a reload")
	assert.Equal(t, 2, shop.Count("products WHERE price IN (3000, 500)"))
}

func TestMarkupStaysTextOnEveryPage(t *testing.T) {
	t.Parallel()
	const markup = `"'><b x=1>`
	shop := testkit.NewShop(t, testkit.NoWorkers())
	m := signedIn(shop)
	giveConcerns(shop, "mug", markup)
	m.fill("/admin/products/mug", "").send("name", markup, "description", "</textarea>"+markup)
	paid := orderFor(shop, markup)
	paid.Pay(testkit.Visa)
	paid.Owner.Post(paid.Path()+"/messages", testkit.JSON{"text": "Hello " + markup}).Require(http.StatusCreated)
	page, wallet := "/admin/orders/"+paid.ID.String(), "/admin/wallets/"+paid.Owner.ID.String()

	sights := []sight{
		m.fill(page, "/ship").send("carrier", markup),
		m.fill(page, "/refund").send("by", "amount", "amount", markup),
		m.fill(wallet, "/credit").send("amount", "1", "reference", markup),
		m.fill("/admin/products/mug", "/stock").send("delta", "1", "reason", markup),
		m.fill("/admin/new/shipping", "").send("code", markup, "name", markup, "price", "1"),
		m.fill("/admin/new/coupons", "").send("code", markup, "percent_off", "1"),
		m.fill("/admin/import", "/preview").upload("/admin/import/preview", "sku,name,price,stock\nx,><b x=1>,1,\n"),
	}
	for _, path := range []string{"", "/attention", "/orders", "/products", "/wallets", "/orders?q=%3Cb+x=1%3E", "/mail/" + firstID(shop, "emails")} {
		sights = append(sights, m.open("/admin"+path))
	}

	for _, s := range sights {
		assert.Contains(t, s.text("main"), "<b x=1>", s.response.Request.URL)
		assert.NotContains(t, strings.ToLower(s.source), "<b x", s.response.Request.URL)
	}
	assert.Contains(t, m.open(page).text("messages"), "Hello "+markup)
}
