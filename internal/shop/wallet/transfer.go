package wallet

import (
	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/platform/money"
)

// Transfer moves money between two customers' wallets.
//
// If each transfer locked its sender first, A to B and B to A would each hold
// the row that the other needs. Locking in id order makes one of them wait at
// the first row instead. It holds only while all code keeps to that order.
func Transfer(tx database.Tx, from, to uuid.UUID, amount int64) (Movement, error) {
	var wrong fault.Fields
	wrong.Between("amount", amount, 1, money.Max)
	if from == to {
		wrong.Add("to_customer_id", "must be someone else")
	}
	if err := wrong.Err(); err != nil {
		return Movement{}, err
	}

	// A row that does not exist cannot be locked.
	err := tx.Exec(`
		INSERT INTO wallets (customer_id, balance) SELECT id, 0 FROM customers WHERE id IN ($1, $2) ORDER BY id
		ON CONFLICT DO NOTHING`, from, to).Error
	if err != nil {
		return Movement{}, err
	}
	locked, err := database.All[uuid.UUID](tx.DB, `
		SELECT customer_id FROM wallets WHERE customer_id IN ($1, $2) ORDER BY customer_id FOR UPDATE`, from, to)
	if err != nil {
		return Movement{}, err
	}
	if len(locked) < 2 {
		return Movement{}, fault.Field("to_customer_id", "is not a customer of this shop")
	}

	err = tx.Exec(`
		UPDATE wallets SET balance = balance + CASE customer_id WHEN $1 THEN -$3::bigint ELSE $3 END
		WHERE customer_id IN ($1, $2)`, from, to, amount).Error
	if database.Violates(err, "ck_wallets_not_negative") {
		return Movement{}, errInsufficientFunds
	}
	if err != nil {
		return Movement{}, err
	}
	recorded, err := record(tx, Movement{Kind: kindTransfer, CustomerID: from, Amount: amount}, &from, &to)
	if err != nil {
		return Movement{}, err
	}
	return *recorded, nil // it has no reference, so it met no conflict
}
