package checkout

import (
	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/platform/money"
	"github.com/oncecart/oncecart/internal/shop/cart"
	"github.com/oncecart/oncecart/internal/shop/catalog"
	"github.com/oncecart/oncecart/internal/shop/order"
	"github.com/oncecart/oncecart/internal/shop/pricing"
)

// Quote is a cart at today's prices: the order that it would become.
type Quote struct {
	cart.Cart
	Items            []QuoteLine    `json:"items" gorm:"serializer:json"`
	Currency         money.Currency `json:"currency"`
	PricesIncludeTax bool           `json:"prices_include_tax"`
	pricing.Totals

	Method *catalog.ShippingMethod `json:"-" gorm:"serializer:json"`
}

// QuoteLine is a line, with what a cart page shows beside it.
type QuoteLine struct {
	order.Line
	ImageURL string `json:"image_url"`
	Active   bool   `json:"active"`
	// Available is nil where stock is not tracked.
	Available *int64 `json:"available"`
}

// quote reads a cart and all that its price depends on in one statement. That is
// one snapshot, so the items are exactly those of the version that it returns.
func (s *Service) quote(q *gorm.DB, customerID, cartID uuid.UUID) (Quote, error) {
	row, err := database.OneOr[struct {
		Quote
		PercentOff, AmountOff int64
		TaxRate               string
	}](q, cart.ErrNoCart, `
		SELECT carts.*, percent_off, amount_off,
			(SELECT coalesce(json_agg(line), '[]') FROM (
				SELECT product_id, sku, name, image_url, active, quantity, price AS unit_price,
					(SELECT available FROM stock WHERE stock.product_id = products.id)
				FROM cart_items JOIN products ON products.id = product_id
				WHERE cart_id = carts.id ORDER BY position) line) AS items,
			(SELECT to_json(m) FROM shipping_methods m WHERE m.code = shipping_method) AS method,
			coalesce((
				SELECT rate_percent::text FROM tax_rates
				WHERE zone IN (shipping_address->>'country',
					upper(concat(shipping_address->>'country', '-', shipping_address->>'region')))
				ORDER BY length(zone) DESC LIMIT 1), '0') AS tax_rate
		FROM carts LEFT JOIN coupons ON coupons.code = coupon_code
		WHERE carts.id = $1 AND customer_id = $2`, cartID, customerID)
	if err != nil {
		return Quote{}, err
	}
	rate, err := pricing.ParseRate(row.TaxRate)
	if err != nil {
		return Quote{}, err
	}
	row.Currency, row.PricesIncludeTax = s.Currency, s.PricesIncludeTax
	row.price(pricing.Basket{
		PercentOff: row.PercentOff, AmountOff: row.AmountOff, TaxRate: rate, PricesIncludeTax: s.PricesIncludeTax,
	})
	return row.Quote, nil
}

func (q *Quote) price(basket pricing.Basket) {
	if q.Method != nil {
		basket.Shipping, basket.FreeShippingFrom = q.Method.Price, q.Method.FreeFrom
	}
	for _, item := range q.Items {
		basket.Items = append(basket.Items, pricing.Item{Quantity: item.Quantity, UnitPrice: item.UnitPrice})
	}
	lines, totals := basket.Price()
	for i, line := range lines {
		item := &q.Items[i]
		item.Discount, item.Tax, item.Total = line.Discount, line.Tax, line.Total
		item.TaxRatePercent = basket.TaxRate.String()
	}
	q.Totals = totals
}

func (q *Quote) lines() []order.Line {
	lines := make([]order.Line, len(q.Items))
	for i, item := range q.Items {
		lines[i] = item.Line
	}
	return lines
}

func (q *Quote) requireWithinLimits() error {
	if len(q.Items) > cart.MaxLines {
		return fault.Field("items", "must be at most %d different products", cart.MaxLines)
	}
	if q.Total > money.Max {
		return fault.Field("total", "must be at most %s", q.Currency.Format(money.Max))
	}
	return nil
}

func (q *Quote) requireDeliverable() error {
	switch {
	case q.ShippingMethod == "":
		return nil
	case q.Method == nil || !q.Method.Active:
		return fault.Field("shipping_method", "is not one that this shop offers")
	case q.ShippingAddress != nil && !q.Method.Serves(q.ShippingAddress.Country):
		return fault.Field("shipping_method", "does not deliver to %s", q.ShippingAddress.Country)
	}
	return nil
}

func (q *Quote) requireComplete() error {
	var missing fault.Fields
	if len(q.Items) == 0 {
		missing.Add("items", "is empty")
	}
	if q.Email == "" {
		missing.Add("email", "is missing")
	}
	if q.ShippingAddress == nil {
		missing.Add("shipping_address", "is missing")
	}
	if q.ShippingMethod == "" {
		missing.Add("shipping_method", "is missing")
	}
	if err := missing.Err(); err != nil {
		return &fault.Error{Code: fault.CartIncomplete, Message: "The cart is not ready: " + err.Error(), Fields: missing}
	}
	return nil
}
