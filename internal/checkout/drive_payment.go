package checkout

import (
	"cmp"
	"context"
	"errors"

	"github.com/oncecart/oncecart/internal/once/worker"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/shop/order"
	"github.com/oncecart/oncecart/internal/shop/payment"
)

// drivePayment takes a payment as far as it will go, from wherever it stands.
//
// A timeout taken for a failure lets the shopper pay again, while the first
// charge goes through. So nothing here ends a payment but the provider's word:
// after anything else it stays open, and comes due again. The request and the
// recovery workers both call this, at the same time if need be.
func (s *Service) drivePayment(ctx context.Context, p payment.Payment, why cause) {
	var settled bool
	err := worker.Safely(func() (err error) {
		settled, err = s.advancePayment(ctx, p, why)
		return err
	})
	if !settled {
		postpone(ctx, s, payment.Payments, unsettled{p.ID, p.OrderID, p.CreatedAt, p.Tries}, err)
	}
}

func (s *Service) advancePayment(ctx context.Context, p payment.Payment, why cause) (settled bool, err error) {
	// 1. Open the attempt at the provider, or ask what has become of it.
	var seen AttemptReport
	if p.Status == payment.Initiated {
		p, seen, err = s.open(ctx, p, why)
	} else {
		seen, err = s.Provider.Inspect(ctx, p)
	}
	if err != nil || !p.Open() {
		return err == nil, err
	}

	// 2. Charge.
	if seen.State == Unconfirmed && p.StopReason == "" {
		if seen, err = s.confirm(ctx, p); err != nil {
			return false, err
		}
	}

	// 3. A declined attempt could still succeed, so it has not failed until it is cancelled.
	if seen.State == Declined || (p.StopReason != "" && seen.State != Charged && seen.State != Dead) {
		if seen, err = s.giveUp(ctx, p, seen.FailureCode); err != nil {
			return false, err
		}
	}

	// 4. Record what came of it.
	if seen.State != Charged && seen.State != Dead {
		return false, s.redirect(ctx, p, seen.RedirectURL)
	}
	err = s.DB.InTx(ctx, func(tx database.Tx) error {
		o, err := order.Lock(tx, p.OrderID)
		if err != nil {
			return err
		}
		if err := settle(tx, o, p, seen, why); err != nil || seen.State == Dead || seen.covers(p) || p.StopReason == "" {
			return err
		}
		return refundMischarge(tx, o, p, seen, why)
	})
	return err == nil && (seen.State == Dead || seen.covers(p)), err
}

// open creates the provider's object and binds it. Until then no money can move,
// which makes a refusal final, and a fresh key safe.
func (s *Service) open(ctx context.Context, p payment.Payment, why cause) (payment.Payment, AttemptReport, error) {
	seen, err := s.Provider.Open(ctx, p)
	refusal, refused := errors.AsType[Refusal](err)
	switch {
	case refused:
		s.Log.WarnContext(ctx, "the provider refused to open a payment", "payment", p.ID, "error", err)
		err = s.DB.InTx(ctx, func(tx database.Tx) error {
			o, err := order.Lock(tx, p.OrderID)
			if err != nil {
				return err
			}
			return fail(tx, o, p.ID, payment.Initiated, refusal.Code, why)
		})
	case errors.Is(err, ErrStoredFailure):
		return p, seen, errors.Join(err,
			s.DB.InTx(ctx, func(tx database.Tx) error { return payment.Rekey(tx, p.ID, p.KeyGeneration) }))
	case err == nil:
		var bound *payment.Payment
		bound, err = database.Returning(ctx, s.DB, func(tx database.Tx) (*payment.Payment, error) {
			return payment.Bind(tx, p.ID, seen.ProviderID, seen.IntentID)
		})
		if err == nil && bound != nil {
			return *bound, seen, nil
		}
	}
	if err != nil {
		return p, seen, err
	}

	// The attempt has ended, or another driver has bound its own object: follow the row.
	current, err := payment.Get(s.DB.Read(ctx), p.ID)
	if err == nil && current.Open() {
		seen, err = s.Provider.Inspect(ctx, current)
	}
	return current, seen, err
}

func (s *Service) confirm(ctx context.Context, p payment.Payment) (AttemptReport, error) {
	seen, err := s.Provider.Confirm(ctx, p)
	refusal, refused := errors.AsType[Refusal](err)
	if !refused && !errors.Is(err, ErrStoredFailure) {
		return seen, err
	}
	// Asking again would get the same answer. Either somebody has got further
	// than we have, or this attempt is a dead end.
	seen, err = s.Provider.Inspect(ctx, p)
	if seen.State == Unconfirmed {
		seen.State, seen.FailureCode = Declined, cmp.Or(refusal.Code, "provider_error")
	}
	return seen, err
}

// giveUp cancels the attempt at the provider, unless its charge gets there first.
func (s *Service) giveUp(ctx context.Context, p payment.Payment, reason string) (AttemptReport, error) {
	if p.StopReason == "" { // the provider forgets the reason when it cancels
		err := s.DB.InTx(ctx, func(tx database.Tx) error {
			_, err := payment.Stop(tx, p.ID, cmp.Or(reason, "card_declined"))
			return err
		})
		if err != nil {
			return AttemptReport{}, err
		}
	}
	seen, err := s.Provider.Cancel(ctx, p)
	if _, refused := errors.AsType[Refusal](err); refused {
		return s.Provider.Inspect(ctx, p)
	}
	return seen, err
}

func (s *Service) redirect(ctx context.Context, p payment.Payment, url string) error {
	if url == string(p.RedirectURL) {
		return nil
	}
	return s.DB.InTx(ctx, func(tx database.Tx) error { return payment.Redirect(tx, p.ID, url) })
}
