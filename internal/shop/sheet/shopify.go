package sheet

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode"
)

const (
	colHandle       column = "handle"
	colStatus       column = "status"
	colTracker      column = "tracker"
	colVariantImage column = "variant_image"
	colGiftCard     column = "gift_card"
)

// Shopify has renamed most columns. Each has its older title first, then the newer.
var shopifyFormat = format{
	name: "shopify",
	titles: map[column][]string{
		colHandle:       {"Handle", "URL handle"},
		colName:         {"Title"},
		colDescription:  {"Body (HTML)", "Description"},
		colActive:       {"Published", "Published on online store"},
		colStatus:       {"Status"},
		colOption1:      {"Option1 Value"},
		colOption2:      {"Option2 Value"},
		colOption3:      {"Option3 Value"},
		colSKU:          {"Variant SKU", "SKU"},
		colPrice:        {"Variant Price", "Price"},
		colTracker:      {"Variant Inventory Tracker", "Inventory tracker"},
		colStock:        {"Variant Inventory Qty", "Inventory quantity"},
		colImage:        {"Image Src", "Product image URL"},
		colVariantImage: {"Variant Image", "Variant image URL"},
		colGiftCard:     {"Gift Card"},
	},
	required: []column{colHandle, colName, colPrice},
	mark:     colHandle,
	start:    func(r *reader) rows { return &shopifyRows{reader: r, listings: map[string]*listing{}} },
}

// shopifyRows reads Shopify's export. Rows with one handle are the variants and
// images of one listing, and only one of them, normally the first, has its title.
type shopifyRows struct {
	*reader
	listings map[string]*listing
	variants []variant
}

type listing struct {
	Product
	giftCard bool
}

type variant struct {
	*draft
	listing *listing
	options string
}

func (s *shopifyRows) add(row row) {
	handle := strings.ToLower(cmp.Or(row.get(colHandle), row.get(colName)))
	l, seen := s.listings[handle]
	if !seen {
		l = &listing{}
		s.listings[handle] = l
	}
	if l.Name == "" && row.get(colName) != "" {
		*l = s.listing(row)
	} else if row.get(colPrice)+row.get(colSKU)+row.get(colOption1) == "" && row.get(colImage) != "" {
		s.Skipped.add("A further image of a product", row.number, handle)
		return
	}
	d := &draft{
		Product:     Product{Row: row.number, SKU: row.sku(), ImageURL: row.given(row.get(colVariantImage), colVariantImage)},
		price:       row.get(colPrice),
		priceColumn: colPrice,
	}
	if d.SKU == "" && handle != "" {
		d.SKU = madeUpSKU(handle + " " + options(row))
		s.Notes.add("It has no SKU, so one was made from its handle and options", row.number, d.SKU)
	}
	d.stock = s.stock(row, d.SKU)
	s.variants = append(s.variants, variant{d, l, options(row)})
}

func (s *shopifyRows) listing(row row) listing {
	giftCard := s.yes(row, colGiftCard)
	l := listing{giftCard: giftCard != nil && *giftCard, Product: Product{
		Name:        row.get(colName),
		Description: row.given(s.describe(row, row.get(colDescription)), colDescription),
		ImageURL:    row.given(row.get(colImage), colImage),
		Active:      s.yes(row, colActive),
	}}
	if status := row.get(colStatus); status != "" && (l.Active == nil || *l.Active) {
		l.Active = new(strings.EqualFold(status, "active"))
	}
	return l
}

func (s *shopifyRows) stock(row row, sku string) string {
	tracked := row.get(colTracker) != ""
	switch {
	case s.header.has(colTracker) && !tracked:
		return ""
	case tracked && row.get(colStock) == "": // as from a store with several locations
		s.Notes.add("Its stock is tracked but not in the file, so it starts at 0", row.number, sku)
		return "0"
	}
	return row.get(colStock)
}

// madeUpSKU gives the same variant the same SKU on every import.
func madeUpSKU(name string) string {
	const limit = 50 // with the hash, still short enough for a SKU
	apart := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	sku := []rune(strings.Join(strings.FieldsFunc(strings.ToLower(name), apart), "-"))
	if len(sku) <= limit {
		return string(sku)
	}
	hash := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s-%x", string(sku[:limit]), hash[:4])
}

func (s *shopifyRows) finish() {
	for _, v := range s.variants {
		if v.listing.giftCard {
			s.Skipped.add("A gift card", v.Row, v.SKU)
			continue
		}
		v.Name, v.Description, v.Active = variantName(v.listing.Name, v.options), v.listing.Description, v.listing.Active
		if v.ImageURL == nil || *v.ImageURL == "" {
			v.ImageURL = v.listing.ImageURL
		}
		s.drafts = append(s.drafts, v.draft)
	}
}
