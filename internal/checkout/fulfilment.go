package checkout

import (
	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/once/outbox"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/shop/shipment"
)

// fulfilment opens a shipment for a paid order, and withdraws it on cancel. It
// relies on an order's events coming in order, and needs no lock on the order.
var fulfilment = outbox.Consumer{
	Name:  "fulfilment",
	Types: []string{OrderPaid, OrderCancelled},
	Handle: func(tx database.Tx, events []outbox.Event) error {
		orders := map[string][]uuid.UUID{}
		for _, event := range events {
			orders[event.Type] = append(orders[event.Type], event.Subject)
		}
		// An order is never paid after its cancel, so all openings may go first.
		if err := shipment.Open(tx, orders[OrderPaid]); err != nil || orders[OrderCancelled] == nil {
			return err
		}
		return shipment.Withdraw(tx, orders[OrderCancelled])
	},
}
