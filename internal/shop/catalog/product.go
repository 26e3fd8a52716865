// Package catalog holds what the shop offers: products, shipping methods and tax rates.
package catalog

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/platform/money"
)

// MaxDescription is the longest description, in characters: about two pages.
const MaxDescription = 5000

// ErrNoProduct refuses a SKU that the catalogue lacks.
var ErrNoProduct = fault.Missing("product")

// Product is one thing for sale.
type Product struct {
	ID  uuid.UUID `json:"id"`
	SKU string    `json:"sku"`
	Details
	Currency money.Currency `json:"currency"`
	// Available is nil where stock is not tracked.
	Available *int64 `json:"available"`
	// Version counts edits. Sales do not change it, so they never make a form stale.
	Version int64 `json:"version"`
}

// Details is the part of a product that a merchant edits.
type Details struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	ImageURL    string `json:"image_url"`
	Price       int64  `json:"price"`
	Active      bool   `json:"active"`
}

// Check tidies the details, and records their faults.
func (d *Details) Check(wrong *fault.Fields) {
	wrong.Required("name", &d.Name, 200)
	wrong.Paragraphs("description", &d.Description, MaxDescription)
	wrong.Between("price", d.Price, 0, money.Max)
	wrong.Optional("image_url", &d.ImageURL, 2000)
	if d.ImageURL != "" && !isImageURL(d.ImageURL) {
		wrong.Add("image_url", "must be an http or https URL, or a path that starts with one slash")
	}
}

func isImageURL(text string) bool {
	link, err := url.Parse(text)
	if err != nil || strings.Contains(text, `\`) { // browsers read a backslash as a slash
		return false
	}
	if link.Scheme == "" {
		return strings.HasPrefix(text, "/") && !strings.HasPrefix(text, "//")
	}
	return (link.Scheme == "http" || link.Scheme == "https") && link.Host != ""
}

func products(q *gorm.DB) *gorm.DB {
	return q.Table("products").Select("products.*, stock.available, (SELECT currency FROM shop) AS currency").
		Joins("LEFT JOIN stock ON stock.product_id = products.id")
}

// Get returns a product, active or not, by its SKU in any letter case.
func Get(q *gorm.DB, sku string) (Product, error) {
	return database.FirstOr[Product](products(q).Where("lower(sku) = lower(?)", sku), ErrNoProduct)
}

// Filter narrows a list of products.
type Filter struct {
	// Search is words that must each occur in the SKU, name or description.
	Search          string
	IncludeInactive bool
}

// List pages through products, in the order in which they were added.
func List(q *gorm.DB, filter Filter, page database.Page) (database.List[Product], error) {
	q = products(q).Order("products.id")
	if !filter.IncludeInactive {
		q = q.Where("active")
	}
	for word := range strings.FieldsSeq(filter.Search) {
		q = q.Where("strpos(lower(sku || ' ' || name || ' ' || description), lower(?)) > 0", word)
	}
	if page.Cursor != "" {
		after, err := uuid.Parse(page.Cursor)
		if err != nil {
			return database.List[Product]{}, database.ErrBadCursor
		}
		q = q.Where("products.id > ?", after)
	}
	return database.Paginate(q, page, func(p Product) string { return p.ID.String() })
}

// ForSale returns the id of each SKU, or uuid.Nil for one that is not on sale.
func ForSale(q *gorm.DB, skus []string) ([]uuid.UUID, error) {
	// (SELECT $1) hides the array's length, for which PostgreSQL would plan anew each time.
	return database.All[uuid.UUID](q, `
		SELECT coalesce((SELECT id FROM products WHERE lower(sku) = lower(wanted.sku) AND active), $2)
		FROM unnest((SELECT $1::text[])) WITH ORDINALITY AS wanted (sku, position) ORDER BY position`, skus, uuid.Nil)
}

// Create adds a product, unless its SKU is taken.
func Create(tx database.Tx, id uuid.UUID, sku string, d Details) (created bool, err error) {
	return tx.Changed(`
		INSERT INTO products (id, sku, name, description, image_url, price, active)
		VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING`,
		id, sku, d.Name, d.Description, d.ImageURL, d.Price, d.Active)
}

// Update replaces a product's details, if it still has the version that was read.
//
// Two merchants with the same form open would each save over the other. Here the
// second changes no row and is told so. The check is in the WHERE clause, since
// one made beforehand could be out of date by the time of the write.
func Update(tx database.Tx, sku string, version int64, d Details) error {
	saved, err := tx.Changed(`
		UPDATE products
		SET name = $3, description = $4, image_url = $5, price = $6, active = $7, version = version + 1
		WHERE lower(sku) = lower($1) AND version = $2`,
		sku, version, d.Name, d.Description, d.ImageURL, d.Price, d.Active)
	if err == nil && !saved {
		return fault.New(fault.VersionConflict, "The product has changed since it was read. Read it again.")
	}
	return err
}

// UseCurrency records the shop's currency, and refuses any other from then on:
// the stored prices would silently change their meaning.
func UseCurrency(tx database.Tx, currency money.Currency) error {
	if err := tx.Exec(`INSERT INTO shop (currency) VALUES ($1) ON CONFLICT DO NOTHING`, currency).Error; err != nil {
		return err
	}
	return RequireCurrency(tx, currency)
}

// RequireCurrency refuses a currency other than the recorded one, and records none.
func RequireCurrency(tx database.Tx, currency money.Currency) error {
	stored, err := database.OneOr[string](tx.DB, nil, `SELECT currency FROM shop`)
	if stored != "" && stored != string(currency) {
		return fmt.Errorf("CURRENCY is %s, but this database holds a shop in %s: set CURRENCY=%[2]s or use a new database",
			currency, stored)
	}
	return err
}
