package backoffice

import (
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/oncecart/oncecart/internal/platform/address"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/money"
	"github.com/oncecart/oncecart/internal/server/httpkit"
	"github.com/oncecart/oncecart/internal/shop/catalog"
	"github.com/oncecart/oncecart/internal/shop/coupon"
)

var shippingEditor = editor[catalog.ShippingMethod]{
	section: "shipping", noun: "shipping method", table: "shipping_methods",
	key: field{"code", "Code", "text", "A short name for the API, such as express."},
	fields: []field{
		{"name", "Name", "text", "What shoppers see."},
		{"price", "Price", "money", ""},
		{"free_from", "Free from", "money", "The subtotal, after any discount. Leave it empty for never."},
		{"countries", "Countries", "text", "Codes such as US, CA. Leave it empty for everywhere."},
		{"active", "Offered at checkout", "checkbox", ""},
	},
	defaults: url.Values{"active": {"on"}},
	get:      catalog.GetShippingMethod,
	values: func(m catalog.ShippingMethod, currency money.Currency) url.Values {
		return url.Values{
			"code": {m.Code}, "name": {m.Name}, "price": {currency.Decimal(m.Price)}, "active": {checkbox(m.Active)},
			"free_from": {optional(m.FreeFrom, currency.Decimal)}, "countries": {strings.Join(m.Countries, ", ")},
		}
	},
	save: func(tx database.Tx, f *form, code string, _ *catalog.ShippingMethod) error {
		countries := strings.Fields(strings.ReplaceAll(f.Get("countries"), ",", " "))
		for i := range countries {
			address.CheckCountry(&f.wrong, "countries", &countries[i])
		}
		_, err := catalog.PutShippingMethod(tx, catalog.ShippingMethod{
			Code: code, Name: f.Get("name"), Price: f.amount("price", 0), FreeFrom: f.optionalAmount("free_from", 0),
			Countries: countries, Active: f.checked("active"),
		})
		return err
	},
}

var taxEditor = editor[catalog.TaxRate]{
	section: "taxes", noun: "tax rate", table: "tax_rates",
	key:    field{"zone", "Zone", "text", "A country such as DE, or a region such as US-NY."},
	fields: []field{{"rate_percent", "Rate in percent", "text", "Such as 8.875."}},
	get:    catalog.GetTaxRate,
	values: func(t catalog.TaxRate, _ money.Currency) url.Values {
		return url.Values{"zone": {t.Zone}, "rate_percent": {t.RatePercent}}
	},
	save: func(tx database.Tx, f *form, zone string, _ *catalog.TaxRate) error {
		rate := strings.NewReplacer("%", "", ",", ".").Replace(f.Get("rate_percent"))
		_, err := catalog.PutTaxRate(tx, catalog.TaxRate{Zone: zone, RatePercent: rate})
		return err
	},
}

var couponEditor = editor[coupon.Coupon]{
	section: "coupons", noun: "coupon", table: "coupons",
	key: field{"code", "Code", "text", "What shoppers type, in any letter case."},
	fields: []field{
		{"percent_off", "Percent off", "number", "Fill in this or the amount."},
		{"amount_off", "Amount off", "money", ""},
		{"max_uses", "Most uses", "number", "Leave it empty for no limit."},
		{"expires_at", "Expiry", "datetime-local", "In UTC. A time in the past ends the coupon now."},
		{"once_per_customer", "Once per customer", "checkbox", "A guest can start afresh, so this binds only those who sign in."},
	},
	get: coupon.Get,
	values: func(c coupon.Coupon, currency money.Currency) url.Values {
		digits := func(n int64) string { return strconv.FormatInt(n, 10) }
		moment := func(t time.Time) string { return strings.TrimSuffix(t.UTC().Format(secondLayout), ":00") }
		return url.Values{
			"code": {c.Code}, "percent_off": {optional(c.PercentOff, digits)}, "amount_off": {optional(c.AmountOff, currency.Decimal)},
			"max_uses": {optional(c.MaxUses, digits)}, "expires_at": {optional(c.ExpiresAt, moment)},
			"once_per_customer": {checkbox(c.OncePerCustomer)},
		}
	},
	save: func(tx database.Tx, f *form, code string, _ *coupon.Coupon) error {
		terms := coupon.Terms{
			PercentOff: f.optionalNumber("percent_off"), AmountOff: f.optionalAmount("amount_off", 1),
			MaxUses: f.optionalNumber("max_uses"), ExpiresAt: f.optionalTime("expires_at"), OncePerCustomer: f.checked("once_per_customer"),
		}
		if (terms.PercentOff == nil) == (terms.AmountOff == nil) {
			f.wrong.Add("percent_off", "or an amount off is required, but not both")
		}
		_, err := coupon.Put(tx, code, terms)
		return err
	},
}

func (o *office) shippingMethods(c *gin.Context) (page, error) {
	list, err := catalog.ShippingMethods(o.read(c), true, pageOf(c))
	return page{"shipping", list}, err
}

func (o *office) taxRates(c *gin.Context) (page, error) {
	list, err := catalog.TaxRates(o.read(c), pageOf(c))
	return page{"taxes", gin.H{"Rates": list, "Included": o.shop.PricesIncludeTax}}, err
}

func (o *office) deleteTaxRate(c *gin.Context, f *form) (outcome, error) {
	zone := httpkit.Param(c, "key")
	return done(home+"/taxes", "Deleted the tax rate."), o.once(c, f, func(tx database.Tx) error { return catalog.DeleteTaxRate(tx, zone) })
}

func (o *office) coupons(c *gin.Context) (page, error) {
	list, err := coupon.List(o.read(c), pageOf(c))
	return page{"coupons", list}, err
}
