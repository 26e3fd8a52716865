package backoffice_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/racing"
	"github.com/oncecart/oncecart/internal/dev/testkit"
	"github.com/oncecart/oncecart/internal/platform/database"
)

func TestAStaleFormSaysWhatChangedAndLosesNothing(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.NoWorkers())
	m := signedIn(shop)

	for _, story := range []struct {
		section, key          string
		created, theirs, mine []string
		told, table, stored   string
	}{
		{
			"products", "a%20%3Fb", []string{"sku", "a ?b", "name", "Bowl", "price", "8", "description", "One\r\nTwo"},
			[]string{"price", "9.50", "description", "Three"}, []string{"name", "Deep bowl"},
			"Price was 8.00 and is now 9.50", "products", "name = 'Deep bowl' AND price = 950 AND description = 'Three'",
		},
		{
			"shipping", "express", []string{"code", "Express", "name", "Fast", "price", "12", "countries", "us,ca"},
			[]string{"active", ""}, []string{"free_from", "100"},
			"Offered at checkout was on and is now off", "shipping_methods", `NOT active AND free_from = 10000 AND countries = '["CA", "US"]'`,
		},
		{
			"taxes", "US-NY", []string{"zone", "us-ny", "rate_percent", "8,875 %"},
			[]string{"rate_percent", "9"}, []string{"rate_percent", "4"},
			"Rate in percent was “8.875” and is now “9”", "tax_rates", "rate_percent = 4",
		},
		{
			"coupons", "TEN", []string{"code", "ten", "percent_off", "10", "expires_at", "2040-01-31T23:00"},
			[]string{"max_uses", "5"}, []string{"percent_off", "", "amount_off", "2.50"},
			"Most uses was empty and is now 5", "coupons", "max_uses = 5 AND amount_off = 250 AND expires_at = '2040-01-31T23:00Z'",
		},
	} {
		page, blank := "/admin/"+story.section+"/"+story.key, "/admin/new/"+story.section
		require.Contains(t, m.fill(blank, "").send(story.created...).text("notice"), "Added the")
		assert.Contains(t, m.fill(blank, "").send(story.created...).text("edit"), "is taken by another")

		stale := m.fill(page, "")
		require.Contains(t, m.fill(page, "").send(story.theirs...).text("notice"), "Saved the")
		warned := stale.send(story.mine...)
		assert.Equal(t, http.StatusPreconditionFailed, warned.status)
		assert.Contains(t, warned.text("problem"), story.told)
		assert.Zero(t, shop.Count(story.table+" WHERE "+story.stored))

		assert.Contains(t, warned.form(page).send().text("notice"), "Saved the")
		assert.Equal(t, 1, shop.Count(story.table+" WHERE "+story.stored), story.table)
	}

	stale := m.fill("/admin/taxes/US-NY", "")
	assert.Equal(t, "Deleted the tax rate.", m.fill("/admin/taxes/US-NY", "/delete").send().text("notice"))
	offered := stale.send("rate_percent", "5").form("/admin/new/taxes")
	assert.Equal(t, "Added the tax rate US-NY.", offered.send().text("notice"))
}

func TestASaveWaitsForAnEditThatHasNotCommitted(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.NoWorkers())
	opened := signedIn(shop).fill("/admin/shipping/standard", "")

	var saving <-chan sight
	require.NoError(t, shop.DB.InTx(t.Context(), func(tx database.Tx) error {
		err := tx.Exec(`UPDATE shipping_methods SET price = 700`).Error
		saving = racing.Go(func() sight { return opened.send("name", "Slow") })
		racing.UntilBlocked(t, shop.DB, 1)
		return err
	}))

	assert.Contains(t, (<-saving).text("problem"), "Price was 0.00 and is now 7.00")
}

func TestASaleDoesNotMakeAProductsFormStale(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	opened := signedIn(shop).fill("/admin/products/mug", "")
	shop.NewOrder()

	assert.Equal(t, "9 available", opened.send("price", "1,234.50").text("available"))
	assert.Equal(t, 1, shop.Count("products WHERE price = 123450"))
}

func TestEveryMistakeIsNamedBesideItsField(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.NoWorkers(), testkit.Setting("CURRENCY", "JPY"))
	m := signedIn(shop)

	refused := m.fill("/admin/new/products", "").send(
		"sku", "a/b", "price", "12.5", "image_url", "javascript:alert(1)", "stock", "many", "description", "Kept")

	for field, complaint := range map[string]string{
		"sku": `must not contain "/"`, "name": "Name is required.", "price": "is not a whole number",
		"image_url": "must be an http or https URL", "stock": "must be a whole number",
	} {
		assert.Contains(t, refused.text("edit-"+field+"-about"), complaint)
	}
	mended := refused.form("/admin/new/products").send("sku", "tea", "name", "Tea", "price", "1,200", "image_url", "", "stock", "")
	assert.Equal(t, "Added the product tea.", mended.text("notice"))
	assert.Equal(t, 1, shop.Count("products WHERE price = 1200 AND description = 'Kept'"))

	assert.Equal(t, "4 available", m.fill("/admin/products/tea", "/stock").send("delta", "4").text("available"))
	assert.Contains(t, m.fill("/admin/products/tea", "/stock").send("delta", "-5").text("stock-delta-about"), "less than none")
	assert.Equal(t, http.StatusBadRequest, m.fill("/admin/new/coupons", "").send("code", "a\x00").status)

	late := m.fill("/admin/products/tea", "/stock").send("delta", "2", "token", "no longer good")
	assert.Contains(t, late.text("problem"), "open for too long")
	assert.Equal(t, "6 available", late.form("/admin/products/tea/stock").send().text("available"))
}
