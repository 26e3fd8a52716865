package catalog

import (
	"fmt"
	"slices"
	"strings"

	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/platform/address"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/platform/money"
)

// ShippingMethod is one way to deliver an order.
type ShippingMethod struct {
	Code     string `json:"code" gorm:"primaryKey"`
	Name     string `json:"name"`
	Price    int64  `json:"price"`
	FreeFrom *int64 `json:"free_from"`
	// Countries is empty for a method that goes everywhere.
	Countries []string `json:"countries" gorm:"serializer:json"`
	Active    bool     `json:"active"`
}

// Serves reports whether the method is offered for a country.
func (m ShippingMethod) Serves(country string) bool {
	return m.Active && (len(m.Countries) == 0 || slices.Contains(m.Countries, country))
}

// PutShippingMethod creates or replaces a method.
func PutShippingMethod(tx database.Tx, m ShippingMethod) (ShippingMethod, error) {
	var wrong fault.Fields
	wrong.Code("code", &m.Code)
	wrong.Required("name", &m.Name, 200)
	wrong.Between("price", m.Price, 0, money.Max)
	if m.FreeFrom != nil {
		wrong.Between("free_from", *m.FreeFrom, 0, money.Max)
	}
	countries := append([]string{}, m.Countries...)
	for i := range countries {
		address.CheckCountry(&wrong, fmt.Sprintf("countries[%d]", i), &countries[i])
	}
	if err := wrong.Err(); err != nil {
		return m, err
	}
	slices.Sort(countries)
	return database.One[ShippingMethod](tx.DB, `
		INSERT INTO shipping_methods (code, name, price, free_from, countries, active)
		VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (code) DO UPDATE SET name = $2, price = $3, free_from = $4, countries = $5, active = $6
		RETURNING *`, strings.ToLower(m.Code), m.Name, m.Price, m.FreeFrom, slices.Compact(countries), m.Active)
}

// GetShippingMethod returns a method, offered or not.
func GetShippingMethod(q *gorm.DB, code string) (ShippingMethod, error) {
	return database.FirstOr[ShippingMethod](q.Where("code = ?", strings.ToLower(code)), fault.Missing("shipping method"))
}

// ShippingMethods pages through the methods, cheapest first.
func ShippingMethods(q *gorm.DB, includeInactive bool, page database.Page) (database.List[ShippingMethod], error) {
	q = q.Order("price, code")
	if !includeInactive {
		q = q.Where("active")
	}
	if page.Cursor != "" {
		q = q.Where("(price, code) > (SELECT price, code FROM shipping_methods WHERE code = ?)", page.Cursor)
	}
	return database.Paginate(q, page, func(m ShippingMethod) string { return m.Code })
}
