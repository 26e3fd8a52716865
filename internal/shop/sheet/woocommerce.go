package sheet

import (
	"cmp"
	"html"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	colID        column = "id"
	colType      column = "type"
	colParent    column = "parent"
	colSummary   column = "summary"
	colInStock   column = "in_stock"
	colSalePrice column = "sale_price"
	colSaleStart column = "sale_start"
	colSaleEnd   column = "sale_end"
)

var wooFormat = format{
	name: "woocommerce",
	titles: map[column][]string{
		colID:          {"ID"},
		colType:        {"Type"},
		colSKU:         {"SKU"},
		colName:        {"Name"},
		colActive:      {"Published"},
		colSummary:     {"Short description"},
		colDescription: {"Description"},
		colSaleStart:   {"Date sale price starts"},
		colSaleEnd:     {"Date sale price ends"},
		colInStock:     {"In stock?"},
		colStock:       {"Stock"},
		colSalePrice:   {"Sale price"},
		colPrice:       {"Regular price"},
		colImage:       {"Images"},
		colParent:      {"Parent"},
		colOption1:     {"Attribute 1 value(s)"},
		colOption2:     {"Attribute 2 value(s)"},
		colOption3:     {"Attribute 3 value(s)"},
	},
	required: []column{colSKU, colName, colPrice},
	mark:     colPrice,
	start:    func(r *reader) rows { return &wooRows{reader: r, parents: map[string]*Product{}} },
}

// wooRows reads WooCommerce's export, where a variation names its parent by SKU
// or as "id:42", and may come before it.
type wooRows struct {
	*reader
	parents    map[string]*Product
	variations []variation
}

type variation struct {
	*draft
	parent, options string
}

func (w *wooRows) add(row row) {
	product := w.product(row)
	label := cmp.Or(product.SKU, product.Name)
	switch kind := wooType(row); {
	case kind == "variable":
		w.parents["id:"+whole(row.get(colID))] = &product
		w.parents[strings.ToLower(product.SKU)] = &product
		w.Skipped.add("The parent of variations, which are imported in its place", row.number, label)
	case kind == "grouped":
		w.Skipped.add("A grouped product", row.number, label)
	case kind == "external":
		w.Skipped.add("An external product", row.number, label)
	case kind != "simple" && kind != "variation":
		w.Skipped.add("A type from an extension, such as a subscription or a bundle", row.number, label)
	case row.get(colPrice) == "" && row.get(colSalePrice) == "":
		w.Skipped.add("It has no price", row.number, label)
	default:
		w.sell(row, product)
	}
}

// wooType picks the kind out of a list such as "simple, downloadable, virtual".
func wooType(row row) string {
	for word := range strings.SplitSeq(row.get(colType), ",") {
		if word = titleKey(word); !slices.Contains([]string{"", "downloadable", "virtual"}, word) {
			return word
		}
	}
	return "simple"
}

// whole undoes a tool that has saved 12 as 12.0.
func whole(cell string) string { return strings.TrimSuffix(cell, ".0") }

// The export writes a line break as \n, and those two characters as \\n.
var wooLineBreaks = strings.NewReplacer(`\\n`, `\n`, `\n`, "<br>", "\n", "<br>")

func (w *wooRows) product(row row) Product {
	markup := wooLineBreaks.Replace(cmp.Or(row.get(colDescription), row.get(colSummary)))
	image, _, _ := strings.Cut(strings.ReplaceAll(row.get(colImage), `\,`, "%2C"), ",")
	product := Product{
		Row:         row.number,
		SKU:         row.sku(),
		Name:        clean(html.UnescapeString(row.get(colName))),
		Description: row.given(w.describe(row, markup), colDescription, colSummary),
		ImageURL:    row.given(clean(image), colImage),
		Active:      new(false),
	}
	if status := whole(row.get(colActive)); status != "-1" && status != "2" { // a draft, and pending review
		product.Active = w.yes(row, colActive)
	}
	return product
}

func (w *wooRows) sell(row row, product Product) {
	if id := whole(row.get(colID)); product.SKU == "" && id != "" {
		product.SKU = "wc-" + id
		w.Notes.add("It has no SKU, so one was made from its ID", row.number, product.SKU)
	}
	d := &draft{Product: product, priceColumn: colPrice, stock: row.get(colStock)}
	if w.onSale(row) {
		d.priceColumn = colSalePrice
		w.Notes.add("Its sale price was taken, and stays until you change it", row.number, d.SKU)
	}
	d.price = row.get(d.priceColumn)
	switch {
	case strings.EqualFold(d.stock, "parent"):
		d.stock = "0" // the parent's count for each variation would oversell
		w.Notes.add("It shared its parent's stock, so its own starts at 0", row.number, d.SKU)
	case d.stock == "" && !strings.EqualFold(row.get(colInStock), "backorder"):
		if inStock := w.yes(row, colInStock); inStock != nil && !*inStock {
			d.stock = "0"
		}
	}
	w.drafts = append(w.drafts, d)
	if parent := row.get(colParent); parent != "" {
		w.variations = append(w.variations, variation{d, strings.ToLower(parent), options(row)})
	}
}

func (w *wooRows) onSale(row row) bool {
	if row.get(colSalePrice) == "" {
		return false
	}
	today := w.rules.Today.Format(time.DateOnly)
	return cmp.Or(w.day(row, colSaleStart), today) <= today && today <= cmp.Or(w.day(row, colSaleEnd), today)
}

// The export's own layout, and what spreadsheets turn it into.
var (
	dayLayouts = []string{"2006-1-2", "2006/1/2", "2.1.2006", "2/1/2006", "1/2/2006", "2 Jan 2006"}
	timeOfDay  = regexp.MustCompile(`[ T]\d+:.*`)
)

// day returns the date in a cell as 2030-12-31, which sorts as text.
func (w *wooRows) day(row row, c column) string {
	cell := row.get(c)
	var readings []string
	for _, layout := range dayLayouts {
		if day, err := time.Parse(layout, timeOfDay.ReplaceAllString(cell, "")); err == nil {
			readings = append(readings, day.Format(time.DateOnly))
		}
	}
	if readings = slices.Compact(readings); len(readings) == 1 {
		return readings[0]
	}
	if cell != "" {
		w.wrong(row.number, c, "%s is not one clear date: write it year first, such as 2030-12-31", quote(cell))
	}
	return ""
}

// finish gives each variation what it leaves to its parent.
func (w *wooRows) finish() {
	for _, v := range w.variations {
		parent, ok := w.parents[v.parent]
		if !ok {
			continue
		}
		if v.Name == "" || v.Name == parent.Name {
			v.Name = variantName(parent.Name, v.options)
		}
		if v.Description != nil && *v.Description == "" {
			v.Description = parent.Description
		}
		if v.ImageURL != nil && *v.ImageURL == "" {
			v.ImageURL = parent.ImageURL
		}
		if parent.Active != nil && !*parent.Active {
			v.Active = parent.Active
		}
	}
}
