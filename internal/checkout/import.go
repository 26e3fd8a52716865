package checkout

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/oncecart/oncecart/internal/once/guard"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/shop/catalog"
	"github.com/oncecart/oncecart/internal/shop/inventory"
	"github.com/oncecart/oncecart/internal/shop/sheet"
)

const (
	// ImportTimeout covers a slow upload of the largest file and its loading. It is
	// also how long an import that was killed keeps the next one out.
	ImportTimeout = 5 * time.Minute
	// Few round trips, and still only a few megabytes of the longest descriptions.
	importBatch = 1000
)

// ImportOptions adjust an import.
type ImportOptions struct {
	// DryRun reports what would change, and changes nothing.
	DryRun bool
	// Progress, if set, is told how many products are done. It runs inside the
	// transaction, so it must not block.
	Progress func(done, total int)
}

// ImportProducts loads a CSV file into the catalogue: all of it, or none.
//
// The file is read to its end before the one transaction begins, so a slow
// upload holds no row. That transaction locks no stock that a shopper can see,
// so checkouts neither wait for it nor deadlock with it. Importing a file again
// changes nothing, which is why this needs no idempotency key.
func (s *Service) ImportProducts(ctx context.Context, file io.Reader, options ImportOptions) (report ImportReport, err error) {
	err = guard.Exclusive(ctx, guard.Postgres{DB: s.DB}, "import", ImportTimeout, func(ctx context.Context) error {
		read, err := sheet.Read(file, sheet.Rules{
			Currency: s.Currency, Check: checkImported, MaxDescription: catalog.MaxDescription, Today: time.Now(),
		})
		if _, refused := errors.AsType[*fault.Error](err); err != nil && !refused {
			return fault.New(fault.MalformedRequest, "Nothing was imported. The file could not be read to its end: %v.", err)
		}
		if err != nil {
			return err
		}
		return s.DB.InTx(ctx, func(tx database.Tx) error {
			report = newImportReport(read, options.DryRun, s.Currency)
			return importAll(ctx, tx, read.Products, options, &report)
		})
	})
	return report, err
}

func checkImported(row sheet.Product) error {
	var wrong fault.Fields
	wrong.Code("sku", &row.SKU)
	details := overlay(catalog.Details{}, row)
	details.Check(&wrong)
	if row.Stock != nil {
		wrong.Between("stock", *row.Stock, 0, inventory.MaxUnits)
	}
	return wrong.Err()
}

// overlay replaces the details that the row has, and leaves the others alone.
func overlay(details catalog.Details, row sheet.Product) catalog.Details {
	details.Name, details.Price = row.Name, row.Price
	if row.Description != nil {
		details.Description = *row.Description
	}
	if row.ImageURL != nil {
		details.ImageURL = *row.ImageURL
	}
	if row.Active != nil {
		details.Active = *row.Active
	}
	return details
}

func importAll(ctx context.Context, tx database.Tx, rows []sheet.Product, options ImportOptions, report *ImportReport) error {
	// A plan made while the catalogue was small scans the whole table, once for each
	// foreign key that is checked. As the table grew, the time would grow by its square.
	if err := tx.Exec(`SET LOCAL enable_seqscan = off; DISCARD PLANS`).Error; err != nil {
		return err
	}
	for batch := range slices.Chunk(rows, importBatch) {
		if err := ctx.Err(); err != nil {
			return err
		}
		plan, err := planImport(tx, batch, report)
		if err == nil && !options.DryRun {
			err = plan.apply(tx)
		}
		if err != nil {
			return err
		}
		if options.Progress != nil {
			options.Progress(report.Created+report.Updated+report.Unchanged, len(rows))
		}
	}
	if options.DryRun || report.Created < importBatch {
		return nil
	}
	// Other connections have such plans too. New statistics make them plan again.
	return tx.Exec(`ANALYZE (SKIP_LOCKED) products (id, active), stock`).Error
}

// importPlan is what one batch changes.
type importPlan struct {
	create, update []catalog.Product
	stock          []inventory.Adjustment
}

func planImport(tx database.Tx, rows []sheet.Product, report *ImportReport) (plan importPlan, err error) {
	known, err := knownProducts(tx, rows, report.DryRun)
	if err != nil {
		return plan, err
	}
	for i, row := range rows {
		product, exists := known[i]
		if !exists {
			plan.add(row)
			report.countNew(row)
			continue
		}
		// Stock stays: the file's count is older than the sales made since.
		details := overlay(product.Details, row)
		report.countKnown(row, product, details)
		if details != product.Details {
			plan.update = append(plan.update, catalog.Product{ID: product.ID, Details: details})
		}
	}
	return plan, nil
}

// knownProducts returns the products that exist, by their index in rows.
func knownProducts(tx database.Tx, rows []sheet.Product, dryRun bool) (map[int]catalog.Product, error) {
	skus := make([]string, len(rows))
	for i, row := range rows {
		skus[i] = row.SKU
	}
	matches, err := catalog.FindAll(tx, skus, !dryRun)
	known := make(map[int]catalog.Product, len(matches))
	for _, match := range matches {
		known[match.Index] = match.Product
	}
	return known, err
}

func (p *importPlan) add(row sheet.Product) {
	id := database.NewID()
	p.create = append(p.create, catalog.Product{ID: id, SKU: row.SKU, Details: overlay(catalog.Details{Active: true}, row)})
	if row.Stock != nil {
		p.stock = append(p.stock, inventory.Adjustment{ID: database.NewID(), ProductID: id, Delta: *row.Stock, Reason: "import"})
	}
}

func (p *importPlan) apply(tx database.Tx) error {
	created, err := catalog.CreateAll(tx, p.create)
	if err != nil {
		return err
	}
	if created < int64(len(p.create)) {
		return fault.New(fault.VersionConflict, "Nothing was imported: someone added one of the file's SKUs meanwhile. Import it again.")
	}
	if err := inventory.TrackAll(tx, p.stock); err != nil {
		return err
	}
	return catalog.UpdateAll(tx, p.update)
}
