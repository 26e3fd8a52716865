package sandbox

import (
	"slices"
	"time"
)

const needsResponse = "needs_response"

// OpenDispute has the cardholder dispute a charge or an intent, and returns
// the dispute's id.
func (s *Server) OpenDispute(payment string) (id string, err error) {
	err = s.updateCharge(payment, func(ch *charge) error {
		if ch.Disputed {
			return refused("charge_disputed", "Charge %s has already been disputed.", ch.ID)
		}
		id = s.openDispute(ch).ID
		return nil
	})
	return id, err
}

func (s *Server) openDispute(stored *charge) *dispute {
	ch := edit(stored)
	ch.Disputed = true
	s.put(entry{Charge: ch})
	dp := &dispute{
		ID: newID("du"), Object: "dispute", Status: needsResponse, Reason: "fraudulent", Created: time.Now().Unix(),
		Amount: ch.Amount, Currency: ch.Currency, Charge: ch.ID, PaymentIntent: ch.PaymentIntent,
	}
	dp.BalanceTransactions = []*transaction{s.book("adjustment", "dispute", dp.ID, -dp.Amount, dp.Currency)}
	s.put(entry{Dispute: dp})
	s.emit("charge.dispute.created", dp)
	return dp
}

// CloseDispute ends a dispute. Winning returns the money, and allows refunds again.
func (s *Server) CloseDispute(id string, won bool) error {
	return s.update(func() error {
		stored := s.disputes.get(id)
		switch {
		case stored == nil:
			return noSuch("dispute", id, "id")
		case stored.Status != needsResponse:
			return refused("", "This dispute is already closed.")
		}
		dp := edit(stored)
		dp.Status = "lost"
		if won {
			returned := s.book("adjustment", "dispute_reversal", dp.ID, dp.Amount, dp.Currency)
			dp.Status, dp.IsChargeRefundable = "won", true
			dp.BalanceTransactions = append(slices.Clone(dp.BalanceTransactions), returned)
		}
		s.put(entry{Dispute: dp})
		s.emit("charge.dispute.closed", dp)
		return nil
	})
}

func (s *Server) underDispute(ch *charge) bool {
	return slices.ContainsFunc(s.disputes.ofIntent(ch.PaymentIntent), func(dp *dispute) bool { return !dp.IsChargeRefundable })
}
