package testkit

import (
	"net/http"

	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/shop/customer"
	"github.com/oncecart/oncecart/internal/shop/payment"
)

// The provider's test cards.
const (
	Visa              = "pm_card_visa"
	DeclinedCard      = "pm_card_visa_chargeDeclined"
	EmptyCard         = "pm_card_visa_chargeDeclinedInsufficientFunds"
	ThreeDSecureCard  = "pm_card_threeDSecure2Required"
	PendingRefundCard = "pm_card_pendingRefund"
	FailingRefundCard = "pm_card_refundFail"
)

// Customer is a guest, and a client with their token.
type Customer struct {
	*Client
	ID uuid.UUID
}

// NewCustomer makes a guest.
func (s *Shop) NewCustomer() Customer {
	s.T.Helper()
	session := Decode[customer.Session](s.As("").Do(http.MethodPost, "/v1/customers", nil), http.StatusCreated)
	return Customer{Client: s.As(session.AccessToken), ID: session.ID}
}

// Address is a valid address in New York.
func Address() JSON {
	return JSON{"name": "Test Shopper", "line1": "1 Example Street", "city": "New York", "region": "NY", "postal_code": "10001", "country": "US"}
}

// Item is one line of a request.
func Item(sku string, quantity int) JSON { return JSON{"sku": sku, "quantity": quantity} }

// CartBody asks for a cart that is ready to be ordered.
func CartBody(items ...JSON) JSON {
	return JSON{"items": append([]JSON{}, items...), "email": "shopper@example.com", "shipping_address": Address(), "shipping_method": "standard"}
}

// Cart is a cart as it was created, and its owner.
type Cart struct {
	checkout.Quote
	Owner Customer
}

// CartWith makes a cart of one product that is ready to be ordered.
func (c Customer) CartWith(sku string, quantity int) Cart {
	c.shop.T.Helper()
	return c.NewCart(CartBody(Item(sku, quantity)))
}

// NewCart makes any cart.
func (c Customer) NewCart(body JSON) Cart {
	c.shop.T.Helper()
	return Cart{Quote: Decode[checkout.Quote](c.Post("/v1/carts", body), http.StatusCreated), Owner: c}
}

// Path is the cart's route.
func (c Cart) Path() string { return "/v1/carts/" + c.ID.String() }

// TryOrder asks for the cart to be ordered, under a new key.
func (c Cart) TryOrder() Reply {
	c.Owner.shop.T.Helper()
	return c.Owner.Post("/v1/orders", JSON{"cart_id": c.ID})
}

// PlaceOrder orders the cart.
func (c Cart) PlaceOrder() Order {
	c.Owner.shop.T.Helper()
	return Order{Order: Decode[checkout.Order](c.TryOrder(), http.StatusCreated), Owner: c.Owner}
}

// Order is an order as it was last read, and its owner.
type Order struct {
	checkout.Order
	Owner Customer
}

// NewOrder has a new customer order one mug.
func (s *Shop) NewOrder() Order {
	s.T.Helper()
	return s.NewCustomer().CartWith("mug", 1).PlaceOrder()
}

// Path is the order's route for its owner.
func (o Order) Path() string { return "/v1/orders/" + o.ID.String() }

// AdminPath is the order's route for the admin.
func (o Order) AdminPath() string { return "/v1/admin/orders/" + o.ID.String() }

// Now reads the order again.
func (o Order) Now() Order {
	o.Owner.shop.T.Helper()
	return Order{Order: Decode[checkout.Order](o.Owner.Get(o.Path()), http.StatusOK), Owner: o.Owner}
}

// ByCard is the body of a card payment.
func ByCard(card string) JSON { return JSON{"method": "card", "payment_method": card} }

// TryPay asks for a payment, under a new key.
func (o Order) TryPay(body JSON) Reply {
	o.Owner.shop.T.Helper()
	return o.Owner.Post(o.Path()+"/payments", body)
}

// Pay starts a card payment, and returns it as the shop answered.
func (o Order) Pay(card string) payment.Payment {
	o.Owner.shop.T.Helper()
	return Decode[payment.Payment](o.TryPay(ByCard(card)), http.StatusCreated)
}

// TryRefund has the admin ask for a refund, under a new key.
func (o Order) TryRefund(body JSON) Reply {
	o.Owner.shop.T.Helper()
	return o.Owner.shop.Admin.Post(o.AdminPath()+"/refunds", body)
}

// Refund starts a refund, and returns it as the shop answered.
func (o Order) Refund(body JSON) payment.Refund {
	o.Owner.shop.T.Helper()
	return Decode[payment.Refund](o.TryRefund(body), http.StatusCreated)
}

// Charges counts the order's successful charges, at the provider.
func (o Order) Charges() int { return len(o.Owner.shop.Sandbox.Charges(o.ID.String())) }

// Kept is the money that the provider holds for the order, less its refunds.
func (o Order) Kept() (kept int64) {
	for _, charge := range o.Owner.shop.Sandbox.Charges(o.ID.String()) {
		kept += charge.Kept()
	}
	return kept
}
