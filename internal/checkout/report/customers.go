package report

import (
	"strings"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
)

// Customer is a customer with their wallet. Name and Email are from their latest order.
type Customer struct {
	ID         uuid.UUID
	ExternalID database.NullText
	Name       database.NullText
	Email      database.NullText
	Balance    int64
}

const customers = `(
	SELECT customers.id, external_id, name, email, coalesce(balance, 0) AS balance, balance IS NOT NULL AS has_wallet
	FROM customers LEFT JOIN wallets ON customer_id = customers.id LEFT JOIN LATERAL (
		SELECT shipping_address->>'name' AS name, email FROM orders
		WHERE customer_id = customers.id ORDER BY created_at DESC LIMIT 1) latest ON true
) AS customers`

// GetCustomer returns one customer.
func GetCustomer(q *gorm.DB, id uuid.UUID) (Customer, error) {
	return database.OneOr[Customer](q, fault.Missing("customer"), `SELECT * FROM `+customers+` WHERE id = $1`, id)
}

// Customers pages through those who have a wallet. With a search, it finds
// anyone by their id, their account's id, or one of the newest orders that match.
func Customers(q *gorm.DB, search string, page database.Page) (database.List[Customer], error) {
	idOf := func(c Customer) uuid.UUID { return c.ID }
	if search = strings.TrimSpace(search); search == "" {
		return database.NewestFirst(q.Table(customers).Where("has_wallet"), page, idOf)
	}
	orders, err := checkout.FindOrders(q, checkout.OrderFilter{Search: search}, database.Page{Limit: page.Limit})
	if err != nil {
		return database.List[Customer]{}, err
	}
	id, _ := uuid.Parse(search) // no customer has the nil id
	ids := []uuid.UUID{id}
	for _, o := range orders.Data {
		ids = append(ids, o.CustomerID)
	}
	return database.NewestFirst(q.Table(customers).Where("id IN ? OR external_id = ?", ids, search), page, idOf)
}
