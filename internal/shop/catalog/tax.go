package catalog

import (
	"strings"

	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/platform/address"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/shop/pricing"
)

// TaxRate is the tax in a country, such as DE, or in one of its regions, such as US-NY.
type TaxRate struct {
	Zone        string `json:"zone"`
	RatePercent string `json:"rate_percent"`
}

// PutTaxRate creates or replaces a zone's rate.
func PutTaxRate(tx database.Tx, t TaxRate) (TaxRate, error) {
	var wrong fault.Fields
	wrong.Code("zone", &t.Zone)
	country, region, hasRegion := strings.Cut(t.Zone, "-")
	address.CheckCountry(&wrong, "zone", &country)
	if hasRegion {
		wrong.Required("zone", &region, 64)
		country += "-" + region
	}
	rate, err := pricing.ParseRate(t.RatePercent)
	if err != nil {
		wrong.Add("rate_percent", "%s", err)
	}
	if err := wrong.Err(); err != nil {
		return t, err
	}
	return database.One[TaxRate](tx.DB, `
		INSERT INTO tax_rates (zone, rate_percent) VALUES (upper($1), $2)
		ON CONFLICT (zone) DO UPDATE SET rate_percent = $2 RETURNING *`, country, rate.String())
}

// DeleteTaxRate removes a zone's rate, so that its country's applies again.
func DeleteTaxRate(tx database.Tx, zone string) error {
	return tx.Exec(`DELETE FROM tax_rates WHERE zone = upper($1)`, zone).Error
}

// GetTaxRate returns the rate that is set for exactly this zone.
func GetTaxRate(q *gorm.DB, zone string) (TaxRate, error) {
	parts := strings.SplitN(zone, "-", 2)
	for i := range parts { // as PutTaxRate does
		parts[i] = strings.TrimSpace(parts[i])
	}
	return database.FirstOr[TaxRate](q.Where("zone = upper(?)", strings.Join(parts, "-")), fault.Missing("tax rate"))
}

// TaxRates pages through the rates, by zone.
func TaxRates(q *gorm.DB, page database.Page) (database.List[TaxRate], error) {
	return database.Paginate(q.Where("zone > ?", page.Cursor).Order("zone"), page,
		func(t TaxRate) string { return t.Zone })
}
