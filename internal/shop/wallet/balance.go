package wallet

import (
	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
)

var errInsufficientFunds = fault.New(fault.InsufficientFunds, "The wallet does not hold that much.")

// Pay takes a payment's amount from a wallet, or refuses with insufficient_funds.
//
// Two payments that each read 2700 and write 200 would spend 5000 of it. Here
// one statement checks and subtracts, and the second sees what the first left.
// That works when the whole rule fits in one row's WHERE clause.
func Pay(tx database.Tx, customerID, paymentID uuid.UUID, amount int64) error {
	paid, err := tx.Changed(`
		UPDATE wallets SET balance = balance - $2 WHERE customer_id = $1 AND balance >= $2`, customerID, amount)
	if err != nil {
		return err
	}
	if !paid {
		return errInsufficientFunds
	}
	movement := Movement{Kind: kindPayment, CustomerID: customerID, Reference: database.NullText(paymentID.String()), Amount: amount}
	_, err = record(tx, movement, &customerID, nil)
	return err
}

// Refund puts a refund's amount into a wallet.
func Refund(tx database.Tx, customerID, refundID uuid.UUID, amount int64) error {
	_, err := deposit(tx, Movement{Kind: kindRefund, CustomerID: customerID, Reference: database.NullText(refundID.String()), Amount: amount})
	return err
}

// Balance returns what a customer's wallet holds.
func Balance(q *gorm.DB, customerID uuid.UUID) (int64, error) {
	return database.OneOr[int64](q, nil, `SELECT balance FROM wallets WHERE customer_id = $1`, customerID)
}

// deposit moves money from the shop into a wallet, unless its reference is known.
func deposit(tx database.Tx, m Movement) (*Movement, error) {
	recorded, err := record(tx, m, nil, &m.CustomerID)
	if err != nil || recorded == nil {
		return nil, err
	}
	return recorded, tx.Exec(`
		INSERT INTO wallets (customer_id, balance) VALUES ($1, $2)
		ON CONFLICT (customer_id) DO UPDATE SET balance = wallets.balance + $2`, m.CustomerID, m.Amount).Error
}
