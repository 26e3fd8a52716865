package checkout

import (
	"github.com/oncecart/oncecart/internal/once/outbox"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/shop/shipment"
)

// fulfilment opens a shipment for a paid order, and withdraws it on cancel. It
// relies on an order's events coming in order, and needs no lock on the order.
var fulfilment = outbox.Consumer{
	Name:  "fulfilment",
	Types: []string{OrderPaid, OrderCancelled},
	Handle: func(tx database.Tx, event outbox.Event) error {
		if event.Type == OrderPaid {
			return shipment.Open(tx, event.Subject)
		}
		return shipment.Withdraw(tx, event.Subject)
	},
}
