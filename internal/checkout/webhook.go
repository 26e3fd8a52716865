package checkout

import (
	"context"

	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/shop/order"
	"github.com/oncecart/oncecart/internal/shop/payment"
)

// HandleWebhook applies an event from the provider. It returns nil only once the
// effect has committed, or if the event is none of ours; after an error the
// provider sends it again.
func (s *Service) HandleWebhook(ctx context.Context, body []byte, signature string) error {
	event, err := s.Provider.ParseWebhook(body, signature)
	if err != nil {
		return err
	}
	why := cause{name: "webhook " + event.ID}
	orderID, err := s.orderOf(ctx, event.Report, why)
	if err != nil || orderID == uuid.Nil {
		return err
	}
	return s.DB.InTx(ctx, func(tx database.Tx) error {
		if first, err := payment.FirstDelivery(tx, event.ID); err != nil || !first {
			return err
		}
		o, err := order.Lock(tx, orderID)
		if err != nil {
			return err
		}
		if err := order.Note(tx, o.ID, "webhook", "Received "+event.Type, why.name); err != nil {
			return err
		}
		return absorb(tx, o, event.Report, why)
	})
}
