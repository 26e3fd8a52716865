package backoffice

import (
	"errors"
	"net/url"

	"github.com/gin-gonic/gin"

	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/platform/money"
	"github.com/oncecart/oncecart/internal/server/httpkit"
	"github.com/oncecart/oncecart/internal/shop/catalog"
	"github.com/oncecart/oncecart/internal/shop/inventory"
)

var productEditor = editor[catalog.Product]{
	section: "products", noun: "product", table: "products",
	key: field{"sku", "SKU", "text", "It cannot be changed later."},
	fields: []field{
		{"name", "Name", "text", ""},
		{"price", "Price", "money", ""},
		{"description", "Description", "paragraphs", ""},
		{"image_url", "Picture's URL", "url", ""},
		{"active", "Shown in the shop", "checkbox", ""},
	},
	firstFields: []field{{"stock", "Stock", "number", "Leave it empty if you do not count this product."}},
	defaults:    url.Values{"active": {"on"}},
	get:         catalog.Get,
	values: func(p catalog.Product, currency money.Currency) url.Values {
		return url.Values{
			"sku": {p.SKU}, "name": {p.Name}, "price": {currency.Decimal(p.Price)},
			"description": {lineFeeds(p.Description)}, "image_url": {p.ImageURL}, "active": {checkbox(p.Active)},
		}
	},
	save: saveProduct,
	page: func(o *office, c *gin.Context, p catalog.Product, shown editing) (page, error) {
		adjustments, err := inventory.Adjustments(o.read(c), p.ID, pageOf(c))
		return page{"product", gin.H{"Product": p, "Editing": shown, "Adjustments": adjustments}}, err
	},
}

func saveProduct(tx database.Tx, f *form, sku string, current *catalog.Product) (err error) {
	details := catalog.Details{
		Name: f.Get("name"), Price: f.amount("price", 0), Description: f.Get("description"),
		ImageURL: f.Get("image_url"), Active: f.checked("active"),
	}
	if current != nil {
		_, err = checkout.UpdateProduct(tx, sku, current.Version, details)
		return err
	}
	_, err = checkout.CreateProduct(tx, sku, details, f.optionalNumber("stock"))
	if errors.Is(err, checkout.ErrProductExists) {
		return fault.Field("sku", "is taken by another product")
	}
	return err
}

func (o *office) products(c *gin.Context) (page, error) {
	list, err := catalog.List(o.read(c), catalog.Filter{Search: c.Query("q"), IncludeInactive: true}, pageOf(c))
	return page{"products", list}, err
}

func (o *office) adjustStock(c *gin.Context, f *form) (outcome, error) {
	sku := httpkit.Param(c, "key")
	change := checkout.StockChange{Delta: f.number("delta"), Reason: f.Get("reason"), StartTracking: f.checked("start_tracking")}
	var adjusted checkout.Adjusted
	err := o.once(c, f, func(tx database.Tx) (err error) {
		adjusted, err = checkout.AdjustStock(tx, sku, change)
		if fault.Is(err, fault.OutOfStock) {
			return fault.Field("delta", "would leave less than none in stock")
		}
		return err
	})
	return done(rowPath("products", sku), "Stock changed by %+d, to %d.", change.Delta, adjusted.Available), err
}
