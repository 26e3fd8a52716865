package wallet

import (
	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/platform/money"
)

// Credit gives a customer store credit, once per reference.
//
// An idempotency key knows one request, for a while. A support ticket handled
// twice, or a batch run again next month, brings new keys. The reference names
// the reason for the credit, and its unique constraint never expires. It is only
// as good as the reference: one made up anew for each try guards nothing.
func Credit(tx database.Tx, customerID uuid.UUID, reference string, amount int64) (credit Movement, first bool, err error) {
	var wrong fault.Fields
	wrong.Between("amount", amount, 1, money.Max)
	wrong.Required("reference", &reference, 100)
	if err := wrong.Err(); err != nil {
		return credit, false, err
	}

	recorded, err := deposit(tx, Movement{Kind: kindCredit, CustomerID: customerID, Reference: database.NullText(reference), Amount: amount})
	switch {
	case database.Violates(err, "ledger_movements_customer_id_fkey"):
		return credit, false, fault.Missing("customer")
	case err != nil:
		return credit, false, err
	case recorded != nil:
		return *recorded, true, nil
	}

	credit, err = database.One[Movement](tx.DB,
		`SELECT * FROM ledger_movements WHERE customer_id = $1 AND kind = 'credit' AND reference = $2`, customerID, reference)
	if err == nil && credit.Amount != amount {
		err = fault.New(fault.ReferenceReused, "This customer was credited under this reference before, with another amount.")
	}
	return credit, false, err
}
