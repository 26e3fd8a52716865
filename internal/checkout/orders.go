package checkout

import (
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/shop/order"
	"github.com/oncecart/oncecart/internal/shop/payment"
	"github.com/oncecart/oncecart/internal/shop/shipment"
)

// Order is an order with all that belongs to it.
type Order struct {
	order.Order
	Items []order.Line `json:"items" gorm:"serializer:json"`
	// Refunded adds up the refunds that have succeeded.
	Refunded int64 `json:"refunded"`
	// Refundable is what was paid, less the refunds that succeeded or still may.
	Refundable int64               `json:"refundable"`
	Payments   []payment.Payment   `json:"payments" gorm:"serializer:json"`
	Refunds    []payment.Refund    `json:"refunds" gorm:"serializer:json"`
	Shipments  []shipment.Shipment `json:"shipments" gorm:"serializer:json"`
}

func newOrder(o order.Order, lines []order.Line) Order {
	return Order{
		Order: o, Items: lines,
		Payments: []payment.Payment{}, Refunds: []payment.Refund{}, Shipments: []shipment.Shipment{},
	}
}

// One statement is one snapshot, so an order never shows as unpaid beside its
// successful payment.
const wholeOrder = `orders.*,
	(SELECT json_agg(l ORDER BY position) FROM order_lines l WHERE order_id = orders.id) AS items,
	(SELECT coalesce(json_agg(p ORDER BY attempt), '[]') FROM payments p WHERE order_id = orders.id) AS payments,
	(SELECT coalesce(json_agg(s), '[]') FROM shipments s WHERE order_id = orders.id) AS shipments,
	(SELECT coalesce(json_agg(r ORDER BY id), '[]') FROM (
		SELECT *, destination AS to FROM refunds WHERE order_id = orders.id AND origin <> 'surplus') r) AS refunds,
	(SELECT coalesce(sum(amount), 0) FROM refunds
		WHERE order_id = orders.id AND origin <> 'surplus' AND status = 'SUCCEEDED') AS refunded,
	greatest(0,
		(SELECT amount FROM payments WHERE order_id = orders.id AND status = 'SUCCEEDED') -
		(SELECT coalesce(sum(amount), 0) FROM refunds
			WHERE order_id = orders.id AND origin <> 'surplus' AND status <> 'FAILED')) AS refundable`

// GetOrder returns any order.
func GetOrder(q *gorm.DB, id uuid.UUID) (Order, error) {
	return database.OneOr[Order](q, order.ErrNoOrder, `SELECT `+wholeOrder+` FROM orders WHERE id = $1`, id)
}

// GetOwnOrder returns one of a customer's orders.
func GetOwnOrder(q *gorm.DB, customerID, id uuid.UUID) (Order, error) {
	return database.OneOr[Order](q, order.ErrNoOrder,
		`SELECT `+wholeOrder+` FROM orders WHERE id = $1 AND customer_id = $2`, id, customerID)
}

// OwnOrders pages through a customer's orders, newest first.
func OwnOrders(q *gorm.DB, customerID uuid.UUID, page database.Page) (database.List[Order], error) {
	return listOrders(q.Where("customer_id = ?", customerID), page)
}

// OrderFilter narrows the list of all orders. An empty field does not.
type OrderFilter struct {
	Status order.Status
	// Search is an order's number or one of its ids, or part of its reference, e-mail or name.
	// With # in front it is a number only, which is found without reading every order.
	Search string
	// From and Before bound the time of placing.
	From, Before time.Time
}

// FindOrders pages through all orders, newest first.
func FindOrders(q *gorm.DB, filter OrderFilter, page database.Page) (database.List[Order], error) {
	if status := order.Status(strings.ToUpper(string(filter.Status))); status != "" {
		if !slices.Contains(order.Statuses, status) {
			return database.List[Order]{}, fault.Field("status", "must be one of %v", order.Statuses)
		}
		q = q.Where("status = ?", status)
	}
	// The bounds on the id let the primary key skip to the right days. The slack is for an instance's clock.
	if from := filter.From; !from.IsZero() {
		q = q.Where("created_at >= ? AND id >= ?", from, database.FirstIDAt(from.Add(-time.Hour)))
	}
	if before := filter.Before; !before.IsZero() {
		q = q.Where("created_at < ? AND id < ?", before, database.FirstIDAt(before.Add(time.Hour)))
	}
	search := strings.TrimSpace(filter.Search)
	if id, err := uuid.Parse(search); err == nil {
		q = q.Where("? IN (id, checkout_id, cart_id, customer_id) OR reference = ?", id, search)
	} else if number, marked := strings.CutPrefix(search, "#"); marked {
		q = q.Where("number = ?", number)
	} else if search != "" {
		q = q.Where("number = ? OR strpos(lower(concat_ws(' ', reference, email, shipping_address->>'name')), lower(?)) > 0", search, search)
	}
	return listOrders(q, page)
}

func listOrders(q *gorm.DB, page database.Page) (database.List[Order], error) {
	return database.NewestFirst(q.Select(wholeOrder), page, func(o Order) uuid.UUID { return o.ID })
}

const orderLinkPurpose = "order link"

// OrderLink is the address that shows one order, and nothing else, to whoever has it.
func (s *Service) OrderLink(id uuid.UUID) string {
	return s.orderPage(id) + "?key=" + s.LinkKey.Sign(orderLinkPurpose, id.String())
}

// OpensOrder reports whether key is the one from that order's link.
func (s *Service) OpensOrder(key string, id uuid.UUID) bool {
	return s.LinkKey.Verify(orderLinkPurpose, id.String(), key)
}

func (s *Service) orderPage(id uuid.UUID) string { return s.PublicURL + "/orders/" + id.String() }
