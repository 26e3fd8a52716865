package checkout

import (
	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/once/outbox"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/money"
	"github.com/oncecart/oncecart/internal/shop/order"
	"github.com/oncecart/oncecart/internal/shop/payment"
	"github.com/oncecart/oncecart/internal/shop/shipment"
)

// The types of event. Each commits with the change that it tells of.
const (
	OrderPlaced     = "oncecart.order.placed"
	OrderPaid       = "oncecart.order.paid"
	OrderShipped    = "oncecart.order.shipped"
	OrderCompleted  = "oncecart.order.completed"
	OrderCancelled  = "oncecart.order.cancelled"
	PaymentFailed   = "oncecart.payment.failed"
	RefundSucceeded = "oncecart.refund.succeeded"
	RefundFailed    = "oncecart.refund.failed"
)

// Consumers are the shop's own subscribers to those events.
func Consumers() []outbox.Consumer { return []outbox.Consumer{fulfilment, notifications} }

// EventData is the order as the change left it. It has no name or address, so
// that none ends up in a broker's log.
type EventData struct {
	OrderID    uuid.UUID         `json:"order_id"`
	Number     string            `json:"number"`
	Reference  database.NullText `json:"reference"`
	CustomerID uuid.UUID         `json:"customer_id"`
	Status     order.Status      `json:"status"`
	Total      int64             `json:"total"`
	Currency   money.Currency    `json:"currency"`

	Payment  *payment.Payment   `json:"payment,omitempty"`
	Refund   *payment.Refund    `json:"refund,omitempty"`
	Shipment *shipment.Shipment `json:"shipment,omitempty"`
}

func eventOf(o order.Order) EventData {
	return EventData{
		OrderID: o.ID, Number: o.Number, Reference: o.Reference, CustomerID: o.CustomerID,
		Status: o.Status, Total: o.Total, Currency: o.Currency,
	}
}

func emit(tx database.Tx, eventType string, data EventData) error {
	return outbox.Add(tx, data.OrderID, eventType, data)
}
