package backoffice

import (
	"github.com/gin-gonic/gin"

	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/checkout/report"
	"github.com/oncecart/oncecart/internal/once"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/server/httpkit"
	"github.com/oncecart/oncecart/internal/shop/wallet"
)

// Enough to recognise the customer by.
const latestOrders = 10

func (o *office) wallets(c *gin.Context) (page, error) {
	list, err := report.Customers(o.read(c), c.Query("q"), pageOf(c))
	return page{"wallets", list}, err
}

func (o *office) wallet(c *gin.Context) (page, error) {
	customer, err := report.GetCustomer(o.read(c), httpkit.ID(c))
	if err != nil {
		return page{}, err
	}
	entries, err := wallet.Entries(o.read(c), customer.ID, pageOf(c))
	if err != nil {
		return page{}, err
	}
	orders, err := checkout.OwnOrders(o.read(c), customer.ID, database.Page{Limit: latestOrders})
	return page{"wallet", gin.H{"Customer": customer, "Entries": entries, "Orders": orders.Data}}, err
}

func (o *office) credit(c *gin.Context, f *form) (outcome, error) {
	id, amount := httpkit.ID(c), f.amount("amount", 1)
	result := done(rowPath("wallets", id.String()), "Credited %s.", o.shop.Currency.Format(amount))
	err := o.once(c, f, func(tx database.Tx) error {
		_, first, err := wallet.Credit(tx, id, f.Get("reference"), amount)
		if fault.Is(err, fault.ReferenceReused) {
			return fault.Field("reference", "was used for a credit of another amount")
		}
		if !first {
			result.caughtBy = once.BusinessKey
		}
		return err
	})
	return result, err
}
