package backoffice_test

import (
	"encoding/csv"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/racing"
	"github.com/oncecart/oncecart/internal/dev/testkit"
	"github.com/oncecart/oncecart/internal/shop/order"
)

const alreadyDone = "Already done. This had been sent before, so nothing happened twice."

// race sends one form from several connections to all instances, and counts the notices.
func race(shop *testkit.Shop, f form, typed ...string) map[string]int {
	address, err := url.Parse(f.by.base + "/admin")
	require.NoError(shop.T, err)
	session := f.by.client.Jar.Cookies(address)
	answers := racing.All(6, func(i int) sight {
		twin := stranger(shop.T, shop.Instances[i%len(shop.Instances)]) // with a jar of its own, for its own notice
		twin.client.Jar.SetCookies(address.JoinPath("x"), session)
		return form{twin, f.action, f.values}.send(typed...)
	})
	return testkit.Tally(answers, func(s sight) string { return s.text("notice") })
}

func TestAFormThatIsSentManyTimesActsOnce(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.Instances(2))
	paid, page := paidOrder(shop, 3)
	m := signedIn(shop)
	onceThen := func(notice string) map[string]int { return map[string]int{notice: 1, alreadyDone: 5} }

	assert.Equal(t, onceThen("Refunded $25.00."), race(shop, m.fill(page, "/refund"), "units-0", "1", "restock", "on"))
	assert.Len(t, shop.Sandbox.Refunds(paid.ID.String()), 1)
	assert.Equal(t, "Pack 2 × A mug", m.open(page).text("to-pack"))

	assert.Equal(t, onceThen("Stock changed by +5, to 13."), race(shop, m.fill("/admin/products/mug", "/stock"), "delta", "5"))

	wallet := "/admin/wallets/" + paid.Owner.ID.String()
	assert.Equal(t, onceThen("Credited $12.50."), race(shop, m.fill(wallet, "/credit"), "amount", "12,5", "reference", "ticket 7"))
	assert.Equal(t, alreadyDone, m.fill(wallet, "/credit").send("amount", "$12.50", "reference", "ticket 7").text("notice"))
	assert.Equal(t, "$12.50", m.open(wallet).text("balance"))

	assert.Equal(t, onceThen("The order is cancelled."), race(shop, m.fill(page, "/cancel")))
	assert.Zero(t, paid.Kept())
	assert.Equal(t, 15, shop.Available("mug"))
}

func TestAnOrderIsShippedAndCompleted(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	paid, page := paidOrder(shop, 1)
	m := signedIn(shop)
	otherTab := m.open(page)

	shipped := m.fill(page, "/ship").send("carrier", "Post", "tracking_number", "RR123")
	assert.Contains(t, shipped.text("parcel"), "with Post, tracking number RR123")
	assert.Equal(t, alreadyDone, otherTab.form(page+"/ship").send("carrier", "Pigeon").text("notice"))
	assert.Equal(t, "An order that is shipped cannot be cancelled.", otherTab.form(page+"/cancel").send().text("problem"))

	assert.Contains(t, shipped.form(page+"/complete").send().text("timeline"), "Order completed")
	assert.Equal(t, order.Completed, paid.Now().Status)
}

func TestARefundGoesByAmountOrInFullAndToTheWallet(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	paid, page := paidOrder(shop, 2)
	m := signedIn(shop)

	for _, mistake := range []struct{ by, field, typed, complaint string }{
		{"amount", "amount", "fifty", `"fifty" is not a number`},
		{"amount", "amount", "50.01", "must be at most $50.00"},
		{"amount", "amount", "0", "must be at least $0.01"},
		{"amount", "amount", "-5", "is negative"},
		{"amount", "amount", "1.005", "is ambiguous"},
		{"items", "units-0", "3", "from 0 to 2"},
		{"items", "units-0", "1.5", "must be a whole number"},
		{"items", "units-0", "", "needs a number of units"},
	} {
		refused := m.fill(page, "/refund").send("by", mistake.by, mistake.field, mistake.typed, "to_wallet", "on")
		assert.Equal(t, http.StatusUnprocessableEntity, refused.status)
		assert.Contains(t, refused.text("refund-"+mistake.field+"-about"), mistake.complaint)
		kept := refused.form(page + "/refund").values
		assert.Equal(t, []string{mistake.by, mistake.typed, "on"}, []string{kept.Get("by"), kept.Get(mistake.field), kept.Get("to_wallet")})
	}
	require.Zero(t, shop.Count("refunds"))

	assert.Equal(t, "Refunded $7.50.", m.fill(page, "/refund").send("by", "amount", "amount", "7.5", "to_wallet", "on").text("notice"))
	assert.Equal(t, "Refunded $42.50.", m.fill(page, "/refund").send("by", "full", "restock", "on").text("notice"))
	assert.EqualValues(t, 750, paid.Kept())
	assert.Equal(t, 1, shop.Count("wallets WHERE balance = 750"))
	assert.Equal(t, 10, shop.Available("mug"))
}

func TestAPageFromBeforeMoneyMovedMovesNone(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	placed := shop.NewCustomer().CartWith("mug", 2).PlaceOrder()
	m, page := signedIn(shop), "/admin/orders/"+placed.ID.String()

	whileUnpaid := m.fill(page, "/cancel")
	placed.Pay(testkit.Visa)
	assert.Contains(t, whileUnpaid.send().text("problem"), "was paid while this page was open")

	otherTab := m.fill(page, "/refund")
	m.fill(page, "/refund").send("units-0", "1")
	warned := otherTab.send("units-0", "1")
	assert.Contains(t, warned.text("problem"), "$25.00 is now left")
	assert.EqualValues(t, 2500, placed.Kept())

	assert.Equal(t, "Refunded $25.00.", warned.form(page+"/refund").send().text("notice"))
}

func orderFor(shop *testkit.Shop, name string) testkit.Order {
	shop.T.Helper()
	body := testkit.CartBody(testkit.Item("mug", 1))
	body["shipping_address"].(testkit.JSON)["name"] = name
	return shop.NewCustomer().NewCart(body).PlaceOrder()
}

// exported returns one column of the export.
func exported(m merchant, query, column string) (cells []string) {
	m.t.Helper()
	file := m.open("/admin/orders.csv?" + query)
	require.Equal(m.t, http.StatusOK, file.status)
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(file.source, "\ufeff"))).ReadAll()
	require.NoError(m.t, err)
	for at, title := range rows[0] {
		for _, row := range rows[1:] {
			if title == column {
				cells = append(cells, row[at])
			}
		}
	}
	return cells
}

func TestTheExportKeepsFormulasAsText(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	for _, name := range []string{"=1+1", "+1", "-1", "@SUM(A1)", "a;=1+1", `Zoë "Z" O'Neil-Smith, Jr.`} {
		orderFor(shop, name)
	}
	m := signedIn(shop)

	assert.Equal(t, []string{`Zoë "Z" O'Neil-Smith, Jr.`, "a;'=1+1", "'@SUM(A1)", "'-1", "'+1", "'=1+1"}, exported(m, "", "name"))
	assert.Equal(t, []string{"25.00"}, exported(m, "q=neil", "total"))
}

func TestTheListAndTheExportFollowTheFilter(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	orderFor(shop, "First").Pay(testkit.Visa)
	second := orderFor(shop, "Second")
	m := signedIn(shop)
	day := func(later int) string { return second.CreatedAt.AddDate(0, 0, later).Format(time.DateOnly) }

	for query, names := range map[string][]string{
		"":                        {"Second", "First"},
		"status=PAID":             {"First"},
		"q=%23" + second.Number:   {"Second"},
		"q=" + second.Number:      {"Second"},
		"q=" + second.ID.String(): {"Second"},
		"q=sec&status=PAID":       nil,
		"q=second&from=" + day(0) + "&to=" + day(0): {"Second"},
		"from=" + day(1): nil,
		"to=" + day(-2):  nil,
	} {
		assert.Equal(t, names, exported(m, query, "name"), query)
		assert.Equal(t, len(names), strings.Count(m.open("/admin/orders?"+query).text("main"), "$25.00"), query)
	}
	assert.Contains(t, m.open("/admin/orders?from=yesterday").text("main"), "must be a date")
}

func TestTheExportHasEveryOrderOfSeveralBatches(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.Damaged(), testkit.NoWorkers())
	shop.NewOrder()
	shop.Exec(`
		INSERT INTO orders SELECT (jsonb_populate_record(orders, jsonb_build_object(
			'id', gen_random_uuid(), 'checkout_id', gen_random_uuid(), 'number', 'copy ' || n))).*
		FROM orders, generate_series(1, 1100) n`)

	numbers := exported(signedIn(shop), "", "number")

	assert.Len(t, numbers, 1101)
	assert.Len(t, testkit.Tally(numbers, strings.Clone), 1101)
}
