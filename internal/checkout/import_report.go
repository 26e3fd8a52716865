package checkout

import (
	"strconv"

	"github.com/oncecart/oncecart/internal/platform/money"
	"github.com/oncecart/oncecart/internal/shop/catalog"
	"github.com/oncecart/oncecart/internal/shop/sheet"
)

// Enough to see that a file was understood. The counts cover the rest.
const maxListedChanges = 100

// ImportReport is what an import did, or in a dry run what it would do.
type ImportReport struct {
	DryRun    bool   `json:"dry_run"`
	Format    string `json:"format"`
	Created   int    `json:"created"`
	Updated   int    `json:"updated"`
	Unchanged int    `json:"unchanged"`
	Skipped   int    `json:"skipped"`
	// StockKept counts the known products whose stock differs from the file's.
	StockKept   int            `json:"stock_kept"`
	Changes     []ImportChange `json:"changes"` // the first few
	SkippedRows sheet.Remarks  `json:"skipped_rows"`
	Notes       sheet.Remarks  `json:"notes"`

	currency money.Currency
}

// ImportChange is one product that is created or updated.
type ImportChange struct {
	Row    int           `json:"row"`
	SKU    string        `json:"sku"`
	Action string        `json:"action"` // "create" or "update"
	Fields []FieldChange `json:"fields"`
}

// FieldChange is one value before and after, written for people.
type FieldChange struct {
	Field string `json:"field"`
	From  string `json:"from"`
	To    string `json:"to"`
}

func newImportReport(read *sheet.Sheet, dryRun bool, currency money.Currency) ImportReport {
	return ImportReport{
		DryRun: dryRun, Format: read.Format, Skipped: read.Skipped.Rows(),
		Changes: []ImportChange{}, SkippedRows: read.Skipped, Notes: read.Notes, currency: currency,
	}
}

func (r *ImportReport) countNew(row sheet.Product) {
	if r.Created++; len(r.Changes) == maxListedChanges {
		return
	}
	fields := []FieldChange{{Field: "name", To: row.Name}, {Field: "price", To: r.currency.Format(row.Price)}, {Field: "stock", To: stockText(row.Stock)}}
	if row.Active != nil && !*row.Active {
		fields = append(fields, FieldChange{Field: "active", To: "false"})
	}
	r.Changes = append(r.Changes, ImportChange{Row: row.Row, SKU: row.SKU, Action: "create", Fields: fields})
}

func (r *ImportReport) countKnown(row sheet.Product, before catalog.Product, after catalog.Details) {
	if row.Stock != nil && stockText(row.Stock) != stockText(before.Available) {
		r.StockKept++
	}
	if after == before.Details {
		r.Unchanged++
		return
	}
	if r.Updated++; len(r.Changes) == maxListedChanges {
		return
	}
	change := ImportChange{Row: row.Row, SKU: before.SKU, Action: "update"}
	for _, field := range []FieldChange{
		{"name", before.Name, after.Name},
		{"price", r.currency.Format(before.Price), r.currency.Format(after.Price)},
		{"description", before.Description, after.Description},
		{"image_url", before.ImageURL, after.ImageURL},
		{"active", strconv.FormatBool(before.Active), strconv.FormatBool(after.Active)},
	} {
		if field.From != field.To {
			change.Fields = append(change.Fields, field)
		}
	}
	r.Changes = append(r.Changes, change)
}

func stockText(stock *int64) string {
	if stock == nil {
		return "untracked"
	}
	return strconv.FormatInt(*stock, 10)
}
