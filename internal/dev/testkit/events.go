package testkit

import (
	"net/http"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/dev/racing"
	"github.com/oncecart/oncecart/internal/once/outbox"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/shop/email"
)

// AwaitEvents waits until every event is sent, and each consumer has applied or held those it wants.
func (s *Shop) AwaitEvents() {
	s.T.Helper()
	racing.Until(s.T, "the consumers have caught up", func() bool {
		return !slices.ContainsFunc(checkout.Consumers(), func(consumer outbox.Consumer) bool {
			return s.Count(`outbox WHERE sent_at IS NULL OR (type = ANY ($1) AND NOT EXISTS (
				SELECT FROM consumed_messages WHERE message_id = id AND consumer = $2))`, consumer.Types, consumer.Name) > 0
		})
	})
}

// Events returns the order's events, oldest first.
func (o Order) Events() []outbox.Event {
	shop := o.Owner.shop
	shop.T.Helper()
	events, err := outbox.History(shop.DB.Read(shop.T.Context()), o.ID)
	require.NoError(shop.T, err)
	return events
}

// EventTypes returns the types of those events.
func (o Order) EventTypes() (types []string) {
	for _, event := range o.Events() {
		types = append(types, event.Type)
	}
	return types
}

// Mail returns the order's mail, oldest first.
func (o Order) Mail() []email.Email {
	o.Owner.shop.T.Helper()
	mail := Decode[database.List[email.Email]](o.Owner.shop.Admin.Get("/v1/admin/emails?order_id="+o.ID.String()), http.StatusOK).Data
	slices.Reverse(mail)
	return mail
}

// MailKinds returns the kinds of that mail.
func (o Order) MailKinds() (kinds []email.Kind) {
	for _, mail := range o.Mail() {
		kinds = append(kinds, mail.Kind)
	}
	return kinds
}
