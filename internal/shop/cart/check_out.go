package cart

import (
	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/platform/database"
)

// CheckOut moves a cart from ACTIVE to CHECKED_OUT, at most once.
//
// Two tabs send two keys and two checkout ids, so nothing else tells that they
// are one purchase. Here the WHERE clause does: one caller changes the row, and
// the other gets moved == false. The version makes sure that the cart is still
// the one that was priced. Two separate carts are two purchases.
func CheckOut(tx database.Tx, id uuid.UUID, pricedVersion int64, orderID uuid.UUID) (moved bool, err error) {
	return tx.Changed(`
		UPDATE carts SET status = 'CHECKED_OUT', order_id = $3, version = version + 1, updated_at = now()
		WHERE id = $1 AND status = 'ACTIVE' AND version = $2`, id, pricedVersion, orderID)
}

// OrderOf returns the id of the order that a cart became, or nil while it is active.
func OrderOf(tx database.Tx, id uuid.UUID) (*uuid.UUID, error) {
	return database.Maybe[uuid.UUID](tx.DB, `SELECT order_id FROM carts WHERE id = $1 AND status = 'CHECKED_OUT'`, id)
}
