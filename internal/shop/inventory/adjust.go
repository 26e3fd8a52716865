package inventory

import (
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/platform/database"
)

// MaxUnits is the most that one adjustment may add or remove.
const MaxUnits = 1_000_000_000

// Adjustment is a change of stock by the merchant.
type Adjustment struct {
	ID        uuid.UUID `json:"id"`
	ProductID uuid.UUID `json:"product_id"`
	Delta     int64     `json:"delta"`
	Reason    string    `json:"reason"`
	CreatedAt time.Time `json:"created_at"`
}

// TableName implements GORM's Tabler.
func (Adjustment) TableName() string { return "stock_adjustments" }

// Track starts counting a product's stock, from zero.
func Track(tx database.Tx, productID uuid.UUID) error {
	return tx.Exec(`INSERT INTO stock (product_id, available) VALUES ($1, 0) ON CONFLICT DO NOTHING`, productID).Error
}

// TrackAll starts counting the stock of many new products, each from its first adjustment.
func TrackAll(tx database.Tx, first []Adjustment) error {
	return tx.Exec(`
		WITH first AS (
			SELECT * FROM json_populate_recordset(NULL::stock_adjustments, $1)
		), tracked AS (
			INSERT INTO stock (product_id, available) SELECT product_id, delta FROM first
		)
		INSERT INTO stock_adjustments (id, product_id, delta, reason)
		SELECT id, product_id, delta, reason FROM first WHERE delta <> 0`, first).Error
}

// Adjust adds delta to a tracked product's stock, unless that leaves less than
// none. It takes a difference, since a new count would erase any sale made
// while the merchant was typing.
func Adjust(tx database.Tx, productID uuid.UUID, delta int64, reason string) (*Adjustment, error) {
	return database.Maybe[Adjustment](tx.DB, `
		WITH changed AS (
			UPDATE stock SET available = available + $3 WHERE product_id = $2 AND available + $3 >= 0
			RETURNING product_id
		)
		INSERT INTO stock_adjustments (id, product_id, delta, reason)
		SELECT $1, product_id, $3, $4 FROM changed RETURNING *`, database.NewID(), productID, delta, reason)
}

// Adjustments pages through a product's adjustments, newest first.
func Adjustments(q *gorm.DB, productID uuid.UUID, page database.Page) (database.List[Adjustment], error) {
	return database.NewestFirst(q.Where("product_id = ?", productID), page, func(a Adjustment) uuid.UUID { return a.ID })
}
