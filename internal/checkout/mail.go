package checkout

import (
	"context"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/shop/email"
	"github.com/oncecart/oncecart/internal/shop/order"
)

const (
	// Connections to the mail server from one instance. Providers allow about ten.
	mailBatch = 8
	// On a clean stop, a mail on its way gets this long. Cut off, it might arrive twice.
	mailGrace = 3 * time.Second
)

// SendMail tries one batch of the mail that is due.
func (s *Service) SendMail(ctx context.Context, server email.Sender) (more bool, err error) {
	due, err := database.Returning(ctx, s.DB, func(tx database.Tx) ([]email.Email, error) { return email.Claim(tx, mailBatch) })
	if err != nil {
		return false, err
	}
	var sending sync.WaitGroup
	for _, e := range due {
		sending.Go(func() {
			failure := s.send(ctx, server, e)
			if failure != nil { // not the server's words, which may repeat the address
				s.Log.WarnContext(ctx, "mail not sent, see its row for the cause", "email", e.ID, "try", e.Tries)
			}
			err := s.DB.InTx(context.WithoutCancel(ctx), func(tx database.Tx) error { return email.Record(tx, e, failure) })
			if err != nil {
				s.Log.ErrorContext(ctx, "could not record a mail, so it will be sent again", "email", e.ID, "error", err)
			}
		})
	}
	sending.Wait()
	return len(due) == mailBatch, nil
}

func (s *Service) send(running context.Context, server email.Sender, e email.Email) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(running), email.SendTimeout)
	defer cancel()
	defer context.AfterFunc(running, func() { time.AfterFunc(mailGrace, cancel) })()

	message, err := s.Compose(ctx, e)
	if err != nil {
		return err
	}
	return server.Send(ctx, message)
}

// ResendReceipt queues another copy of a customer's receipt, to the order's own address.
func ResendReceipt(tx database.Tx, customerID, id uuid.UUID) error {
	o, err := order.LockOwn(tx, customerID, id)
	if err != nil {
		return err
	}
	if o.Status == order.PendingPayment || o.Status == order.Cancelled {
		return fault.New(fault.InvalidTransition, "An order that is %s has no receipt.", o.Status.Words()).
			With("order_status", o.Status)
	}
	return email.Queue(tx, email.Request{OrderID: id, Kind: email.Receipt, Resend: true})
}
