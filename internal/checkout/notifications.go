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
	Handle: func(tx database.Tx, events []outbox.Event) (err error) {
		mail := make([]email.Request, len(events))
		for i, event := range events {
			if mail[i], err = mailFor(event); err != nil {
				return err
			}
		}
		return email.Queue(tx, mail...)
	},
}

func mailFor(event outbox.Event) (email.Request, error) {
	switch event.Type {
	case OrderPaid:
		return email.Request{OrderID: event.Subject, Kind: email.Receipt}, nil
	case OrderShipped:
		return email.Request{OrderID: event.Subject, Kind: email.Shipped}, nil
	}
	var data EventData
	if err := event.Decode(&data); err != nil {
		return email.Request{}, err
	}
	if data.Refund == nil {
		return email.Request{}, fmt.Errorf("%w: it names no refund", outbox.ErrUnreadable)
	}
	return email.Request{OrderID: event.Subject, Kind: email.Refund, RefundID: &data.Refund.ID}, nil
}
