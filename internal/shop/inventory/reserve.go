// Package inventory counts stock. Only an order's reservation and a merchant's
// adjustment change the count, and each leaves a row that accounts for it.
package inventory

import (
	"fmt"
	"strings"

	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
)

// Units is a quantity of one product.
type Units struct {
	ProductID uuid.UUID
	Quantity  int64
}

// Shortage says how many are left of a product that was wanted more often.
type Shortage struct {
	SKU       string `json:"sku"`
	Available int64  `json:"available"`
}

// Reserve takes an order's units out of stock, or refuses with out_of_stock.
//
// Two buyers who each read "1 left" would both get it. Here the check and the
// subtraction are one UPDATE, which PostgreSQL re-checks after waiting for the
// other buyer. Rows are locked by product id first, since two carts that locked
// the same products in opposite orders would deadlock. They stay locked until
// the commit, so call this last; and a refusal must roll the transaction back.
func Reserve(tx database.Tx, orderID uuid.UUID, wanted []Units) error {
	ids, quantities := columns(wanted)
	// (SELECT $2) hides the array's length, for which PostgreSQL would plan anew each time.
	short, err := database.All[Shortage](tx.DB, `
		WITH locked AS (
			SELECT product_id, available, ($3::bigint[])[array_position($2::uuid[], product_id)] AS quantity
			FROM stock WHERE product_id = ANY ((SELECT $2)::uuid[]) ORDER BY product_id FOR NO KEY UPDATE
		), taken AS (
			UPDATE stock SET available = stock.available - locked.quantity FROM locked
			WHERE stock.product_id = locked.product_id AND stock.available >= locked.quantity
			RETURNING locked.product_id, locked.quantity
		), recorded AS (
			INSERT INTO reservations (order_id, product_id, quantity, status)
			SELECT $1, product_id, quantity, 'RESERVED' FROM taken
		)
		SELECT (SELECT sku FROM products WHERE id = product_id), available FROM locked
		WHERE product_id NOT IN (SELECT product_id FROM taken)`, orderID, ids, quantities)
	if err != nil || len(short) == 0 {
		return err
	}
	return OutOfStock(short)
}

// OutOfStock is the refusal that names each shortage.
func OutOfStock(short []Shortage) error {
	left := make([]string, len(short))
	for i, shortage := range short {
		left[i] = fmt.Sprintf("%d left of %s", shortage.Available, shortage.SKU)
	}
	return fault.New(fault.OutOfStock, "There is not enough in stock: %s.", strings.Join(left, ", ")).With("items", short)
}

// MarkPaid moves an order's units from RESERVED to DEDUCTED. They left the count
// when they were reserved, so paying never waits for a hot stock row.
func MarkPaid(tx database.Tx, orderID uuid.UUID) error {
	return tx.Queue(`UPDATE reservations SET status = 'DEDUCTED' WHERE order_id = $1 AND status = 'RESERVED'`, orderID)
}

// MarkShipped moves an order's units from DEDUCTED to OCCUPIED.
func MarkShipped(tx database.Tx, orderID uuid.UUID) error {
	return tx.Exec(`UPDATE reservations SET status = 'OCCUPIED' WHERE order_id = $1 AND status = 'DEDUCTED'`, orderID).Error
}

// Restock puts units of an order back, but never more than it still holds, so a
// return followed by a cancel counts each unit once. The order must be locked.
func Restock(tx database.Tx, orderID uuid.UUID, returned []Units) error {
	ids, quantities := columns(returned)
	err := tx.Exec(`SELECT FROM stock WHERE product_id = ANY ($1::uuid[]) ORDER BY product_id FOR NO KEY UPDATE`, ids).Error
	if err != nil {
		return err
	}
	return tx.Exec(`
		WITH back AS (
			SELECT product_id, least(returned.units, quantity - restocked) AS units
			FROM reservations JOIN unnest($2::uuid[], $3::bigint[]) AS returned (product_id, units) USING (product_id)
			WHERE order_id = $1 AND status <> 'RELEASED'
		), recorded AS (
			UPDATE reservations
			SET restocked = restocked + units, status = CASE WHEN restocked + units = quantity THEN 'RELEASED' ELSE status END
			FROM back WHERE order_id = $1 AND reservations.product_id = back.product_id
		)
		UPDATE stock SET available = available + units FROM back WHERE stock.product_id = back.product_id`,
		orderID, ids, quantities).Error
}

func columns(units []Units) (ids []string, quantities []int64) {
	for _, u := range units {
		ids, quantities = append(ids, u.ProductID.String()), append(quantities, u.Quantity)
	}
	return ids, quantities
}
