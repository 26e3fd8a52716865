// Package sheet reads a product list from CSV: a plain one, WooCommerce's export
// or Shopify's. It takes the file as people save it, and where a value could
// mean two things it refuses rather than guesses. It touches no database.
package sheet

import (
	"errors"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/platform/money"
)

const (
	// MaxBytes is the largest file. The products stay in memory, so it bounds that too.
	MaxBytes = 50 << 20
	// MaxRows keeps the one transaction that loads a file well under a minute.
	MaxRows = 200_000
)

// Product is one thing to sell. A nil field is one that the file says nothing about.
type Product struct {
	Row         int // as a spreadsheet numbers it
	SKU         string
	Name        string
	Price       int64
	Description *string
	ImageURL    *string
	Active      *bool
	Stock       *int64 // nil is untracked
}

// Sheet is a file that was read without a fault.
type Sheet struct {
	Format   string // "plain", "woocommerce" or "shopify"
	Products []Product
	Skipped  Remarks // rows that are nothing this shop can sell
	Notes    Remarks // what was adapted on the way in
}

// Rules are what the shop asks of a product.
type Rules struct {
	Currency money.Currency
	// Check is the catalogue's own validation. It names fields as the plain format does.
	Check func(Product) error
	// MaxDescription is where a description from another shop's export is cut.
	MaxDescription int
	// Today decides whether a dated sale price applies.
	Today time.Time
}

// draft is a product whose numbers are still text, because whether "1,250" is
// a thousand can depend on a row further down.
type draft struct {
	Product
	price, stock string
	priceColumn  column
}

// reader is the state of one Read.
type reader struct {
	Sheet
	rules    Rules
	header   header
	drafts   []*draft
	problems problems
}

// Read reads a whole file in one pass, keeping only the columns it uses.
// A refusal is a *fault.Error whose fields are named like "row 7, price".
func Read(file io.Reader, rules Rules) (*Sheet, error) {
	table, err := openTable(file, rules.Currency)
	if err != nil {
		return nil, err
	}
	r := &reader{rules: rules, header: table.header}
	r.Sheet = Sheet{Format: table.header.format.name, Skipped: Remarks{}, Notes: Remarks{}}
	rows := table.header.format.start(r)
	for !r.problems.full() {
		row, err := table.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if misread, ok := errors.AsType[*problem](err); ok {
			r.problems = append(r.problems, *misread)
			continue
		}
		if err != nil {
			return nil, err
		}
		rows.add(row)
	}
	rows.finish()
	table.remark(&r.Notes)
	return r.finish()
}

func (r *reader) finish() (*Sheet, error) {
	numbers := newNumbers(r.rules.Currency, r.drafts)
	rowOfSKU := make(map[string]int, len(r.drafts))
	r.Products = make([]Product, 0, len(r.drafts))
	for i, d := range r.drafts {
		if r.problems.full() {
			break
		}
		d.Name = strings.Join(strings.Fields(d.Name), " ") // a cell may wrap, but a name is one line
		r.readNumbers(d, numbers)
		r.checkSKU(d, rowOfSKU)
		if err := r.check(d); err != nil {
			return nil, err
		}
		r.Products, r.drafts[i] = append(r.Products, d.Product), nil
	}
	if len(r.problems) > 0 {
		return nil, r.problems.err()
	}
	if len(r.Products) == 0 && len(r.Skipped) == 0 {
		return nil, refuse("has a header but no products under it")
	}
	return &r.Sheet, nil
}

func (r *reader) readNumbers(d *draft, numbers numbers) {
	var err error
	if d.Price, err = numbers.price(d.price); err != nil {
		r.wrong(d.Row, d.priceColumn, "%s", err)
	}
	if d.stock == "" {
		return
	}
	stock, err := numbers.count(d.stock)
	if err != nil {
		r.wrong(d.Row, colStock, "%s", err)
	}
	if stock < 0 && r.header.format != &plainFormat {
		r.Notes.add("Stock below zero starts at 0", d.Row, d.SKU)
		stock = 0
	}
	d.Stock = &stock
}

// A spreadsheet shows a long number, such as a barcode, like this, and saves what it shows.
var rounded = regexp.MustCompile(`^\d([.,]\d+)?[Ee]\+\d+$`)

func (r *reader) checkSKU(d *draft, rowOfSKU map[string]int) {
	key := strings.ToLower(d.SKU)
	switch first, repeated := rowOfSKU[key]; {
	case rounded.MatchString(d.SKU):
		r.wrong(d.Row, colSKU, "%s is a number that a spreadsheet has rounded: format the column as text and enter it again", quote(d.SKU))
	case repeated && key != "":
		r.wrong(d.Row, colSKU, "%s is already the SKU of row %d", quote(d.SKU), first)
	default:
		rowOfSKU[key] = d.Row
	}
}

// check applies the catalogue's rules, and names the file's own column in what it finds.
func (r *reader) check(d *draft) error {
	err := r.rules.Check(d.Product)
	refusal, ok := errors.AsType[*fault.Error](err)
	if !ok || len(refusal.Fields) == 0 {
		return err
	}
	for _, field := range refusal.Fields {
		r.wrong(d.Row, column(field.Field), "%s", field.Message)
	}
	return nil
}
