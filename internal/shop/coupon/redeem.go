package coupon

import (
	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/platform/database"
)

// Redeem takes one use of a coupon for an order, or refuses.
//
// Ten buyers who each read "1 use left" would all get the discount. Here the
// UPDATE counts and checks in one step, and a unique index allows a customer one
// redemption. A guest can start afresh as a new customer, so that second rule
// binds only those who sign in.
func Redeem(tx database.Tx, code string, orderID, customerID uuid.UUID) error {
	redeemed, err := tx.Changed(`
		WITH used AS (
			UPDATE coupons SET uses = uses + 1
			WHERE code = $1 AND (max_uses IS NULL OR uses < max_uses) AND (expires_at IS NULL OR expires_at > now())
			RETURNING code, once_per_customer
		)
		INSERT INTO coupon_redemptions (order_id, code, customer_id, once_per_customer)
		SELECT $2, code, $3, once_per_customer FROM used`, code, orderID, customerID)
	if database.Violates(err, "uk_coupon_redemptions_customer") {
		return unavailable(code, "is good once per customer, and you have used it")
	}
	if err != nil || redeemed {
		return err
	}
	if err := RequireCurrent(tx.DB, code); err != nil {
		return err
	}
	return unavailable(code, "has been used up")
}

// GiveBack returns the use that an order took. A repeat finds no redemption, and
// changes nothing.
func GiveBack(tx database.Tx, orderID uuid.UUID) error {
	// The coupon before its redemption, as in Redeem, or the two could deadlock.
	err := tx.Exec(`
		SELECT FROM coupons WHERE code = (SELECT code FROM coupon_redemptions WHERE order_id = $1)
		FOR NO KEY UPDATE`, orderID).Error
	if err != nil {
		return err
	}
	return tx.Exec(`
		WITH returned AS (DELETE FROM coupon_redemptions WHERE order_id = $1 RETURNING code)
		UPDATE coupons SET uses = uses - 1 FROM returned WHERE coupons.code = returned.code`, orderID).Error
}
