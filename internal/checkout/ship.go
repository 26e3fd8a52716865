package checkout

import (
	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/once"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/shop/inventory"
	"github.com/oncecart/oncecart/internal/shop/order"
	"github.com/oncecart/oncecart/internal/shop/payment"
	"github.com/oncecart/oncecart/internal/shop/shipment"
)

// Ship sends the units of a paid order that have not been refunded. A repeat
// changes nothing, not even the tracking number.
func Ship(tx database.Tx, id uuid.UUID, tracking shipment.Tracking) (once.Layer, error) {
	var wrong fault.Fields
	wrong.Optional("carrier", (*string)(&tracking.Carrier), 100)
	wrong.Optional("tracking_number", (*string)(&tracking.TrackingNumber), 100)
	if err := wrong.Err(); err != nil {
		return "", err
	}
	o, err := order.Lock(tx, id)
	if err != nil {
		return "", err
	}
	if o.Status == order.Shipped || o.Status == order.Completed {
		return once.StateMachine, nil
	}
	if err := move(tx, &o, order.Paid, order.Shipped, byAdmin); err != nil {
		return "", err
	}

	items, err := leftToSend(tx, o)
	if err != nil {
		return "", err
	}
	sent, err := shipment.Send(tx, o.ID, items, tracking)
	if err != nil {
		return "", err
	}
	if err := inventory.MarkShipped(tx, o.ID); err != nil {
		return "", err
	}
	event := eventOf(o)
	event.Shipment = &sent
	return "", emit(tx, OrderShipped, event)
}

// Complete closes a shipped order.
func Complete(tx database.Tx, id uuid.UUID) (once.Layer, error) {
	o, err := order.Lock(tx, id)
	if err != nil {
		return "", err
	}
	if o.Status == order.Completed {
		return once.StateMachine, nil
	}
	if err := move(tx, &o, order.Shipped, order.Completed, byAdmin); err != nil {
		return "", err
	}
	return "", emit(tx, OrderCompleted, eventOf(o))
}

func leftToSend(tx database.Tx, o order.Order) (items []shipment.Item, err error) {
	lines, err := order.Lines(tx.DB, o.ID)
	if err != nil {
		return nil, err
	}
	for _, line := range lines {
		if left := line.Quantity - line.RefundedQuantity; left > 0 {
			items = append(items, shipment.Item{SKU: line.SKU, Quantity: left})
		}
	}
	refunded, err := payment.RefundedOrPending(tx, o.ID)
	if err == nil && (len(items) == 0 || (refunded > 0 && refunded >= o.Total)) {
		err = fault.New(fault.InvalidTransition, "The order has been refunded, so there is nothing to ship.").
			With("order_status", order.Paid)
	}
	return items, err
}
