package checkout

import (
	"cmp"
	"errors"

	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/once"
	"github.com/oncecart/oncecart/internal/once/optimistic"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/shop/cart"
	"github.com/oncecart/oncecart/internal/shop/coupon"
	"github.com/oncecart/oncecart/internal/shop/inventory"
	"github.com/oncecart/oncecart/internal/shop/order"
)

// Placement asks for a cart to become an order.
type Placement struct {
	CustomerID, CartID, CheckoutID uuid.UUID
	Reference                      string
	// ExpectedTotal is the total that the shopper agreed to, if the caller says.
	ExpectedTotal *int64
}

// PlaceOrder turns a cart into an order, once.
//
// The page's button (layer 1) and the idempotency key (layer 2) come before it.
// Layers 3 and 4 are here. A duplicate gets the order that it repeats, and the
// name of the layer that caught it.
func (s *Service) PlaceOrder(tx database.Tx, request Placement) (placed Order, caughtBy once.Layer, err error) {
	var wrong fault.Fields
	if wrong.Optional("reference", &request.Reference, 100); wrong != nil {
		return Order{}, "", wrong.Err()
	}
	// If another tab edits the cart between our pricing and our write, price again.
	err = optimistic.Retry(tx.Statement.Context, func() error {
		placed, caughtBy, err = s.place(tx, request)
		return err
	})
	if errors.Is(err, optimistic.ErrStale) {
		err = fault.New(fault.CartChanged, "The cart keeps changing. Look at it again, then place the order.")
	}
	return placed, caughtBy, err
}

var errCartMoved = errors.New("the cart is not as it was priced")

func (s *Service) place(tx database.Tx, request Placement) (Order, once.Layer, error) {
	quote, err := s.quote(tx.DB, request.CustomerID, request.CartID)
	if err := cmp.Or(err, quote.requireComplete()); err != nil {
		return Order{}, "", err
	}
	draft := draftOrder(request, quote)

	err = tx.Savepoint(func() error {
		// Layer 3: the unique checkout id.
		if err := order.Insert(tx, &draft.Order, draft.Items, s.OrderHold); err != nil {
			return err
		}
		// Layer 4: the cart's one move.
		moved, err := cart.CheckOut(tx, quote.ID, quote.Version, draft.ID)
		if err == nil && !moved {
			return errCartMoved
		}
		return err
	})
	switch {
	case errors.Is(err, order.ErrDuplicate):
		return sameCheckout(tx, draft.Order)
	case errors.Is(err, errCartMoved):
		return sameCart(tx, quote.ID)
	case err != nil:
		return Order{}, "", err
	}

	// Only now may a price, a coupon or the stock refuse. A duplicate has left
	// above, with its order, whatever has become of those since.
	if err := requireStillOnOffer(quote, request.ExpectedTotal); err != nil {
		return Order{}, "", err
	}
	if err := takeCouponAndStock(tx, draft); err != nil {
		return Order{}, "", err
	}
	if draft.Total == 0 {
		err = markPaid(tx, &draft.Order, byShopper)
	}
	return draft, "", err
}

// sameCheckout answers a duplicate that layer 3 caught.
func sameCheckout(tx database.Tx, draft order.Order) (Order, once.Layer, error) {
	earlier, err := order.Duplicated(tx.DB, draft)
	if err != nil {
		return Order{}, "", err
	}
	caughtBy := once.CheckoutID
	otherCart := fault.New(fault.CheckoutIDReused, "This checkout_id belongs to the order of another cart.")
	if earlier.CheckoutID != draft.CheckoutID {
		caughtBy = once.BusinessKey
		otherCart = fault.New(fault.ReferenceReused, "This reference belongs to the order of another cart.")
	}
	if earlier.CustomerID != draft.CustomerID {
		return Order{}, "", fault.New(fault.CheckoutIDTaken, "This checkout_id is taken. Use a new random UUID.")
	}
	if earlier.CartID != draft.CartID {
		return Order{}, "", otherCart
	}
	placed, err := GetOrder(tx.DB, earlier.ID)
	return placed, caughtBy, err
}

// sameCart answers a duplicate that layer 4 caught, unless the cart was merely edited.
func sameCart(tx database.Tx, cartID uuid.UUID) (Order, once.Layer, error) {
	orderID, err := cart.OrderOf(tx, cartID)
	if err != nil || orderID == nil {
		return Order{}, "", cmp.Or(err, optimistic.ErrStale)
	}
	placed, err := GetOrder(tx.DB, *orderID)
	return placed, once.CartState, err
}

func requireStillOnOffer(quote Quote, expectedTotal *int64) error {
	var withdrawn []inventory.Shortage
	for _, item := range quote.Items {
		if !item.Active {
			withdrawn = append(withdrawn, inventory.Shortage{SKU: item.SKU})
		}
	}
	if withdrawn != nil {
		return inventory.OutOfStock(withdrawn)
	}
	if expectedTotal != nil && *expectedTotal != quote.Total {
		return fault.New(fault.TotalChanged, "The total is now %s.", quote.Currency.Format(quote.Total)).
			With("total", quote.Total)
	}
	return cmp.Or(quote.requireDeliverable(), quote.requireWithinLimits())
}

// takeCouponAndStock locks the rows that other shoppers want too. They stay
// locked until the commit, so everything else is done first.
func takeCouponAndStock(tx database.Tx, placed Order) error {
	if err := emit(tx, OrderPlaced, eventOf(placed.Order)); err != nil {
		return err
	}
	if placed.CouponCode != "" {
		if err := coupon.Redeem(tx, string(placed.CouponCode), placed.ID, placed.CustomerID); err != nil {
			return err
		}
	}
	return inventory.Reserve(tx, placed.ID, unitsOf(placed.Items))
}

func draftOrder(request Placement, quote Quote) Order {
	return newOrder(order.Order{
		ID:               database.NewID(),
		CheckoutID:       request.CheckoutID,
		Reference:        database.NullText(request.Reference),
		CustomerID:       request.CustomerID,
		CartID:           quote.ID,
		Email:            string(quote.Email),
		ShippingAddress:  *quote.ShippingAddress,
		ShippingMethod:   string(quote.ShippingMethod),
		CouponCode:       quote.CouponCode,
		Currency:         quote.Currency,
		PricesIncludeTax: quote.PricesIncludeTax,
		Totals:           quote.Totals,
	}, quote.lines())
}

func unitsOf(lines []order.Line) []inventory.Units {
	units := make([]inventory.Units, len(lines))
	for i, line := range lines {
		units[i] = inventory.Units{ProductID: line.ProductID, Quantity: line.Quantity}
	}
	return units
}
