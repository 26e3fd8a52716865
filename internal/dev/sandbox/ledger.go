package sandbox

import "maps"

// Charge is one try at a card, as the provider's books have it.
type Charge struct {
	ID        string            `json:"id"`
	IntentID  string            `json:"intent_id"`
	OrderID   string            `json:"order_id"`
	Amount    int64             `json:"amount"`
	Currency  string            `json:"currency"`
	Succeeded bool              `json:"succeeded"`
	Disputed  bool              `json:"disputed"`
	Metadata  map[string]string `json:"metadata"`
	Refunds   []Refund          `json:"refunds"`
}

// Refund is money sent back, or a failed try at it.
type Refund struct {
	ID       string            `json:"id"`
	ChargeID string            `json:"charge_id"`
	Amount   int64             `json:"amount"`
	Status   string            `json:"status"`
	Metadata map[string]string `json:"metadata"`
}

// Intent is a payment intent, in brief.
type Intent struct {
	ID        string `json:"id"`
	SessionID string `json:"session_id"`
	Status    string `json:"status"`
}

// Kept is what the shop has from a charge: its amount, less the refunds that
// have not failed. Disputes are not counted.
func (c Charge) Kept() int64 {
	if !c.Succeeded {
		return 0
	}
	kept := c.Amount
	for _, re := range c.Refunds {
		if re.Status != failed {
			kept -= re.Amount
		}
	}
	return kept
}

// Ledger returns every charge, declined ones too, oldest first.
func (s *Server) Ledger() []Charge {
	return s.chargesWhere(func(*charge) bool { return true })
}

// Charges returns an order's successful charges, oldest first.
func (s *Server) Charges(orderID string) []Charge {
	return s.chargesWhere(func(ch *charge) bool { return ch.Paid && orderOf(ch.Metadata) == orderID })
}

// Refunds returns the refunds of an order's charges, in any status.
func (s *Server) Refunds(orderID string) []Refund {
	refunds := []Refund{}
	for _, ch := range s.Charges(orderID) {
		refunds = append(refunds, ch.Refunds...)
	}
	return refunds
}

// Intents returns an order's payment intents, oldest first.
func (s *Server) Intents(orderID string) []Intent {
	s.mu.Lock()
	defer s.mu.Unlock()
	intents := []Intent{}
	for _, pi := range s.intents.rows {
		if orderOf(pi.Metadata) == orderID {
			intents = append(intents, Intent{ID: pi.ID, SessionID: s.sessionOfIntent[pi.ID], Status: pi.Status})
		}
	}
	return intents
}

// chargesWhere scans: an index by order would cost every purchase of a
// benchmark, and serve only tests.
func (s *Server) chargesWhere(keep func(*charge) bool) []Charge {
	s.mu.Lock()
	defer s.mu.Unlock()
	charges := []Charge{}
	for _, ch := range s.charges.rows {
		if keep(ch) {
			charges = append(charges, s.summarize(ch))
		}
	}
	return charges
}

func (s *Server) summarize(ch *charge) Charge {
	summary := Charge{
		ID: ch.ID, IntentID: ch.PaymentIntent, OrderID: orderOf(ch.Metadata), Amount: ch.Amount, Currency: ch.Currency,
		Succeeded: ch.Paid, Disputed: ch.Disputed, Metadata: maps.Clone(ch.Metadata), Refunds: []Refund{},
	}
	for _, re := range s.refunds.ofIntent(ch.PaymentIntent) {
		if re.Charge == ch.ID {
			summary.Refunds = append(summary.Refunds, re.summary())
		}
	}
	return summary
}

func (re *refund) summary() Refund {
	return Refund{ID: re.ID, ChargeID: re.Charge, Amount: re.Amount, Status: re.Status, Metadata: maps.Clone(re.Metadata)}
}
