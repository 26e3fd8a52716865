package checkout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/platform/address"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/shop/cart"
	"github.com/oncecart/oncecart/internal/shop/catalog"
	"github.com/oncecart/oncecart/internal/shop/coupon"
)

// NewCart is what a cart starts with. All of it is optional.
type NewCart struct {
	Items []Item `json:"items"`
	cart.Delivery
	CouponCode string `json:"coupon_code"`
}

// Item is some units of a product, as a request names them.
type Item struct {
	SKU      string `json:"sku"`
	Quantity int64  `json:"quantity"`
}

// CreateCart makes a cart, and prices it.
func (s *Service) CreateCart(tx database.Tx, customerID uuid.UUID, request NewCart) (Quote, error) {
	var wrong fault.Fields
	checkItems(&wrong, request.Items)
	checkDelivery(&wrong, &request.Delivery)
	wrong.Optional("coupon_code", &request.CouponCode, 64)
	if err := wrong.Err(); err != nil {
		return Quote{}, err
	}
	productIDs, quantities, err := resolveItems(tx, request.Items)
	if err != nil {
		return Quote{}, err
	}
	code, err := currentCoupon(tx, request.CouponCode)
	if err != nil {
		return Quote{}, err
	}

	created := cart.Cart{ID: database.NewID(), CustomerID: customerID, Delivery: request.Delivery, CouponCode: code}
	if err := cart.Create(tx, created, productIDs, quantities); err != nil {
		return Quote{}, err
	}
	quote, err := s.quote(tx.DB, customerID, created.ID)
	return quote, cmp.Or(err, quote.requireWithinLimits(), quote.requireDeliverable())
}

// Cart returns a customer's cart. One that is checked out shows its order's amounts.
func (s *Service) Cart(ctx context.Context, customerID, id uuid.UUID) (Quote, error) {
	quote, err := s.quote(s.DB.Read(ctx), customerID, id)
	if err != nil || quote.OrderID == nil {
		return quote, err
	}
	placed, err := GetOrder(s.DB.Read(ctx), *quote.OrderID)
	for i, line := range placed.Items {
		quote.Items[i].Line = line
	}
	quote.Totals, quote.PricesIncludeTax = placed.Totals, placed.PricesIncludeTax
	return quote, err
}

// CartEdit names the cart that is to change.
type CartEdit struct {
	CustomerID, CartID uuid.UUID
	// IfMatch is the version that the caller saw, or nil for whichever is current.
	IfMatch *int64
}

// SetItem sets how many of a product the cart holds.
func (s *Service) SetItem(ctx context.Context, edit CartEdit, item Item) (Quote, error) {
	var wrong fault.Fields
	if wrong.Between("quantity", item.Quantity, 1, cart.MaxQuantity); wrong != nil {
		return Quote{}, wrong.Err()
	}
	return s.editCart(ctx, edit, func(tx database.Tx) error {
		product, err := catalog.Get(tx.DB, item.SKU)
		if err != nil {
			return err
		}
		if !product.Active {
			return catalog.ErrNoProduct
		}
		return cart.SetQuantity(tx, edit.CartID, product.ID, item.Quantity)
	}, (*Quote).requireWithinLimits)
}

// RemoveItem takes a product out of the cart, if it is there.
func (s *Service) RemoveItem(ctx context.Context, edit CartEdit, sku string) (Quote, error) {
	return s.editCart(ctx, edit, func(tx database.Tx) error {
		product, err := catalog.Get(tx.DB, sku)
		if errors.Is(err, catalog.ErrNoProduct) {
			return nil
		}
		if err != nil {
			return err
		}
		return cart.Remove(tx, edit.CartID, product.ID)
	})
}

// SetDelivery replaces the e-mail, the address and the shipping method.
func (s *Service) SetDelivery(ctx context.Context, edit CartEdit, delivery cart.Delivery) (Quote, error) {
	var wrong fault.Fields
	checkDelivery(&wrong, &delivery)
	if delivery.Email == "" {
		wrong.Add("email", "is required")
	}
	if delivery.ShippingAddress == nil {
		wrong.Add("shipping_address", "is required")
	}
	if delivery.ShippingMethod == "" {
		wrong.Add("shipping_method", "is required")
	}
	if err := wrong.Err(); err != nil {
		return Quote{}, err
	}
	return s.editCart(ctx, edit, func(tx database.Tx) error { return cart.SetDelivery(tx, edit.CartID, delivery) },
		(*Quote).requireDeliverable, (*Quote).requireWithinLimits)
}

// SetCoupon puts a coupon on the cart. It is redeemed when the order is placed.
func (s *Service) SetCoupon(ctx context.Context, edit CartEdit, typed string) (Quote, error) {
	var wrong fault.Fields
	if wrong.Required("code", &typed, 64); wrong != nil {
		return Quote{}, wrong.Err()
	}
	return s.editCart(ctx, edit, func(tx database.Tx) error {
		code, err := currentCoupon(tx, typed)
		if err != nil {
			return err
		}
		return cart.SetCoupon(tx, edit.CartID, code)
	})
}

// RemoveCoupon takes the coupon off the cart, if it has one.
func (s *Service) RemoveCoupon(ctx context.Context, edit CartEdit) (Quote, error) {
	return s.editCart(ctx, edit, func(tx database.Tx) error { return cart.SetCoupon(tx, edit.CartID, "") })
}

// editCart applies a change, and undoes it if the result breaks one of the rules.
// A removal has none, so there is always a way out of a cart that prices outgrew.
func (s *Service) editCart(ctx context.Context, edit CartEdit, change func(database.Tx) error, rules ...func(*Quote) error) (Quote, error) {
	return database.Returning(ctx, s.DB, func(tx database.Tx) (Quote, error) {
		if err := cart.BeginEdit(tx, edit.CustomerID, edit.CartID, edit.IfMatch); err != nil {
			return Quote{}, err
		}
		if err := change(tx); err != nil {
			return Quote{}, err
		}
		quote, err := s.quote(tx.DB, edit.CustomerID, edit.CartID)
		for _, rule := range rules {
			err = cmp.Or(err, rule(&quote))
		}
		return quote, err
	})
}

func checkItems(wrong *fault.Fields, items []Item) {
	if len(items) > cart.MaxLines {
		wrong.Add("items", "must be at most %d lines", cart.MaxLines)
		return
	}
	for i := range items {
		wrong.Required(fmt.Sprintf("items[%d].sku", i), &items[i].SKU, 64)
		wrong.Between(fmt.Sprintf("items[%d].quantity", i), items[i].Quantity, 1, cart.MaxQuantity)
	}
}

// checkDelivery tidies and checks the parts that are there.
func checkDelivery(wrong *fault.Fields, delivery *cart.Delivery) {
	email, method := strings.TrimSpace(string(delivery.Email)), strings.ToLower(string(delivery.ShippingMethod))
	if email != "" {
		address.CheckEmail(wrong, "email", &email)
	}
	if delivery.ShippingAddress != nil {
		delivery.ShippingAddress.Check(wrong, "shipping_address")
	}
	wrong.Optional("shipping_method", &method, 64)
	delivery.Email, delivery.ShippingMethod = database.NullText(email), database.NullText(method)
}

// resolveItems finds the products, and adds up the lines that name the same one.
func resolveItems(tx database.Tx, items []Item) (productIDs []string, quantities []int64, err error) {
	skus := make([]string, len(items))
	for i, item := range items {
		skus[i] = item.SKU
	}
	found, err := catalog.ForSale(tx.DB, skus)
	if err != nil {
		return nil, nil, err
	}
	var wrong fault.Fields
	for i, id := range found {
		earlier := slices.Index(productIDs, id.String())
		switch {
		case id == uuid.Nil:
			wrong.Add(fmt.Sprintf("items[%d].sku", i), "%q is not for sale here", skus[i])
		case earlier >= 0:
			quantities[earlier] += items[i].Quantity
			wrong.Between(fmt.Sprintf("items[%d].quantity", i), quantities[earlier], 1, cart.MaxQuantity)
		default:
			productIDs, quantities = append(productIDs, id.String()), append(quantities, items[i].Quantity)
		}
	}
	return productIDs, quantities, wrong.Err()
}

func currentCoupon(tx database.Tx, typed string) (database.NullText, error) {
	if typed == "" {
		return "", nil
	}
	code := strings.ToUpper(typed)
	return database.NullText(code), coupon.RequireCurrent(tx.DB, code)
}
