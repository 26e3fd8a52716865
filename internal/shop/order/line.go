package order

import (
	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/shop/pricing"
)

// Line is some units of one product, and what they came to.
type Line struct {
	ProductID      uuid.UUID `json:"product_id"`
	SKU            string    `json:"sku"`
	Name           string    `json:"name"`
	Quantity       int64     `json:"quantity"`
	UnitPrice      int64     `json:"unit_price"`
	Discount       int64     `json:"discount"`
	TaxRatePercent string    `json:"tax_rate_percent"`
	Tax            int64     `json:"tax"`
	Total          int64     `json:"total"`
	// What refunds by item have claimed, pending ones included.
	RefundedQuantity int64 `json:"refunded_quantity"`
	RefundedAmount   int64 `json:"refunded_amount"`
}

// RefundFor returns what refunding more units is worth. It tops the refunded
// amount up to its share of the total, so the last unit makes it exact.
func (l Line) RefundFor(units int64) int64 {
	return max(0, pricing.Share(l.Total, l.RefundedQuantity+units, l.Quantity)-l.RefundedAmount)
}

// Lines returns an order's lines.
func Lines(q *gorm.DB, id uuid.UUID) ([]Line, error) {
	return database.All[Line](q, `SELECT * FROM order_lines WHERE order_id = $1 ORDER BY position`, id)
}

// CountRefunded adds to what is refunded of a line. A failed refund adds the negative.
func CountRefunded(tx database.Tx, id, productID uuid.UUID, units, amount int64) error {
	return tx.Exec(`
		UPDATE order_lines SET refunded_quantity = refunded_quantity + $3, refunded_amount = refunded_amount + $4
		WHERE order_id = $1 AND product_id = $2`, id, productID, units, amount).Error
}
