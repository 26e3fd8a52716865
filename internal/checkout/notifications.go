package checkout

import (
	"fmt"

	"github.com/oncecart/oncecart/internal/once/outbox"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/shop/email"
)

// notifications queues one mail for each event that the shopper should hear of.
// Sending it here would mail a receipt for a transaction that then rolls back.
var notifications = outbox.Consumer{
	Name:  "notifications",
	Types: []string{OrderPaid, OrderShipped, RefundSucceeded},
	Handle: func(tx database.Tx, event outbox.Event) error {
		switch event.Type {
		case OrderPaid:
			return email.Queue(tx, email.Email{OrderID: event.Subject, Kind: email.Receipt})
		case OrderShipped:
			return email.Queue(tx, email.Email{OrderID: event.Subject, Kind: email.Shipped})
		}
		var data EventData
		if err := event.Decode(&data); err != nil {
			return err
		}
		if data.Refund == nil {
			return fmt.Errorf("%w: it names no refund", outbox.ErrUnreadable)
		}
		return email.Queue(tx, email.Email{OrderID: event.Subject, Kind: email.Refund, RefundID: &data.Refund.ID})
	},
}
