// Package coupon holds discounts, and counts their uses.
package coupon

import (
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/platform/money"
)

// Coupon is a code with its terms, and the number of orders that hold it.
type Coupon struct {
	Code string `json:"code"`
	Terms
	Uses int64 `json:"uses"`
}

// Terms is the part of a coupon that a merchant sets.
type Terms struct {
	PercentOff      *int64     `json:"percent_off"`
	AmountOff       *int64     `json:"amount_off"`
	MaxUses         *int64     `json:"max_uses"`
	OncePerCustomer bool       `json:"once_per_customer"`
	ExpiresAt       *time.Time `json:"expires_at"`
}

// Put creates a coupon or replaces its terms. Its count of uses stays.
func Put(tx database.Tx, code string, t Terms) (Coupon, error) {
	var wrong fault.Fields
	wrong.Code("code", &code)
	switch {
	case (t.PercentOff == nil) == (t.AmountOff == nil):
		wrong.Add("percent_off", "or amount_off is required, but not both")
	case t.PercentOff != nil:
		wrong.Between("percent_off", *t.PercentOff, 1, 100)
	default:
		wrong.Between("amount_off", *t.AmountOff, 1, money.Max)
	}
	if t.MaxUses != nil {
		wrong.Between("max_uses", *t.MaxUses, 1, 1_000_000_000)
	}
	if t.ExpiresAt != nil && (t.ExpiresAt.UTC().Year() < 2000 || t.ExpiresAt.UTC().Year() > 9999) {
		wrong.Add("expires_at", "must be in the years 2000 to 9999")
	}
	if err := wrong.Err(); err != nil {
		return Coupon{}, err
	}
	saved, err := database.One[Coupon](tx.DB, `
		INSERT INTO coupons (code, percent_off, amount_off, max_uses, once_per_customer, expires_at)
		VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (code) DO UPDATE
		SET percent_off = $2, amount_off = $3, max_uses = $4, once_per_customer = $5, expires_at = $6
		RETURNING *`, strings.ToUpper(code), t.PercentOff, t.AmountOff, t.MaxUses, t.OncePerCustomer, t.ExpiresAt)
	if database.Violates(err, "ck_coupons_uses") {
		return saved, fault.Field("max_uses", "must not be below the number of uses so far")
	}
	return saved, err
}

// Get returns a coupon.
func Get(q *gorm.DB, code string) (Coupon, error) {
	return database.FirstOr[Coupon](q.Where("code = ?", strings.ToUpper(code)), fault.Missing("coupon"))
}

// List pages through the coupons, by code.
func List(q *gorm.DB, page database.Page) (database.List[Coupon], error) {
	return database.Paginate(q.Where("code > ?", page.Cursor).Order("code"), page, func(c Coupon) string { return c.Code })
}

// RequireCurrent refuses a code that is unknown or has expired. Whether a use is
// left only Redeem can tell, since uses are taken and given back all the time.
func RequireCurrent(q *gorm.DB, code string) error {
	expired, err := database.OneOr[bool](q, unavailable(code, "does not exist"),
		`SELECT coalesce(expires_at <= now(), false) FROM coupons WHERE code = $1`, code)
	if expired {
		return unavailable(code, "has expired")
	}
	return err
}

func unavailable(code, why string) error {
	return fault.New(fault.CouponUnavailable, "The coupon %s %s.", code, why)
}
