package checkout

import (
	"errors"

	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/shop/catalog"
	"github.com/oncecart/oncecart/internal/shop/inventory"
)

// ErrProductExists refuses to create a product whose SKU is taken.
var ErrProductExists = errors.New("the product exists")

// CreateProduct adds a product. Without a stock, it is not tracked.
func CreateProduct(tx database.Tx, sku string, details catalog.Details, stock *int64) (catalog.Product, error) {
	var wrong fault.Fields
	wrong.Code("sku", &sku)
	details.Check(&wrong)
	if stock != nil {
		wrong.Between("stock", *stock, 0, inventory.MaxUnits)
	}
	if err := wrong.Err(); err != nil {
		return catalog.Product{}, err
	}

	id := database.NewID()
	created, err := catalog.Create(tx, id, sku, details)
	if err == nil && !created {
		err = ErrProductExists
	}
	if err == nil && stock != nil {
		if err = inventory.Track(tx, id); err == nil {
			_, err = inventory.Adjust(tx, id, *stock, "opening stock")
		}
	}
	if err != nil {
		return catalog.Product{}, err
	}
	return catalog.Get(tx.DB, sku)
}

// UpdateProduct replaces a product's details, if it is still at version. It never
// sets stock: that number was read before any number of sales.
func UpdateProduct(tx database.Tx, sku string, version int64, details catalog.Details) (catalog.Product, error) {
	var wrong fault.Fields
	if details.Check(&wrong); wrong != nil {
		return catalog.Product{}, wrong.Err()
	}
	if err := catalog.Update(tx, sku, version, details); err != nil {
		return catalog.Product{}, err
	}
	return catalog.Get(tx.DB, sku)
}

// StockChange asks for units to be added to a product's stock, or taken from it.
type StockChange struct {
	Delta  int64  `json:"delta"`
	Reason string `json:"reason"`
	// StartTracking allows the change for a product whose stock was not counted so far.
	StartTracking bool `json:"start_tracking"`
}

// Adjusted is an adjustment, and the stock that it left.
type Adjusted struct {
	inventory.Adjustment
	SKU       string `json:"sku"`
	Available int64  `json:"available"`
}

// AdjustStock applies a change of stock.
func AdjustStock(tx database.Tx, sku string, change StockChange) (Adjusted, error) {
	product, err := catalog.Get(tx.DB, sku)
	if err != nil {
		return Adjusted{}, err
	}
	var wrong fault.Fields
	wrong.Between("delta", change.Delta, -inventory.MaxUnits, inventory.MaxUnits)
	wrong.Optional("reason", &change.Reason, 200)
	if change.Delta == 0 && !change.StartTracking {
		wrong.Add("delta", "must not be 0")
	}
	if product.Available == nil && !change.StartTracking {
		wrong.Add("start_tracking", "must be true, since this product's stock is not tracked yet")
	}
	if err := wrong.Err(); err != nil {
		return Adjusted{}, err
	}

	if err := inventory.Track(tx, product.ID); err != nil {
		return Adjusted{}, err
	}
	adjustment, err := inventory.Adjust(tx, product.ID, change.Delta, change.Reason)
	if err != nil {
		return Adjusted{}, err
	}
	if product, err = catalog.Get(tx.DB, sku); err != nil {
		return Adjusted{}, err
	}
	if adjustment == nil {
		return Adjusted{}, inventory.OutOfStock([]inventory.Shortage{{SKU: product.SKU, Available: *product.Available}})
	}
	return Adjusted{*adjustment, product.SKU, *product.Available}, nil
}
