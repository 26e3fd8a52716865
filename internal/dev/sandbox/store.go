package sandbox

import "time"

// table keeps objects in the order of their creation, as lists need them.
type table[T any] struct {
	rows     []*T
	position map[string]int
	byIntent map[string][]int
}

func (t *table[T]) get(id string) *T {
	if i, ok := t.position[id]; ok {
		return t.rows[i]
	}
	return nil
}

// put adds or replaces a row. With an intent id, the row is found by that too.
func (t *table[T]) put(id, intentID string, row *T) {
	if i, ok := t.position[id]; ok {
		t.rows[i] = row
		return
	}
	if t.position == nil {
		t.position, t.byIntent = map[string]int{}, map[string][]int{}
	}
	t.position[id] = len(t.rows)
	if intentID != "" {
		t.byIntent[intentID] = append(t.byIntent[intentID], len(t.rows))
	}
	t.rows = append(t.rows, row)
}

func (t *table[T]) ofIntent(intentID string) []*T {
	var rows []*T
	for _, i := range t.byIntent[intentID] {
		rows = append(rows, t.rows[i])
	}
	return rows
}

// store is all that survives a restart. Only apply changes it.
type store struct {
	intents      table[intent]
	charges      table[charge]
	sessions     table[session]
	refunds      table[refund]
	disputes     table[dispute]
	transactions table[transaction]
	events       table[Event]

	keys            map[string]*storedReply
	terms           map[string]*sessionTerms
	sessionOfIntent map[string]string
	returnURLs      map[string]string // by intent; an intent stops showing its own once 3-D Secure ends
	openSessions    map[string]bool
	refundsDue      map[string]time.Time
	hiddenSources   map[string]bool
	undelivered     map[string]bool
}

func newStore() store {
	return store{
		keys:            map[string]*storedReply{},
		terms:           map[string]*sessionTerms{},
		sessionOfIntent: map[string]string{},
		returnURLs:      map[string]string{},
		openSessions:    map[string]bool{},
		refundsDue:      map[string]time.Time{},
		hiddenSources:   map[string]bool{},
		undelivered:     map[string]bool{},
	}
}

// entry is one change to the store. Exactly one field is set.
type entry struct {
	Intent      *intent       `json:"intent,omitempty"`
	Charge      *charge       `json:"charge,omitempty"`
	Session     *session      `json:"session,omitempty"`
	Terms       *sessionTerms `json:"terms,omitempty"`
	Refund      *refund       `json:"refund,omitempty"`
	Dispute     *dispute      `json:"dispute,omitempty"`
	Transaction *transaction  `json:"transaction,omitempty"`
	Event       *Event        `json:"event,omitempty"`
	Reply       *storedReply  `json:"reply,omitempty"`
	Send        string        `json:"send,omitempty"`
	Delivered   string        `json:"delivered,omitempty"`
	Hide        string        `json:"hide,omitempty"`
	Show        string        `json:"show,omitempty"`
	ForgetKeys  bool          `json:"forget_keys,omitempty"`
}

// put makes a change, inside update.
func (s *Server) put(e entry) {
	s.apply(e)
	s.journal.add(e)
}

func (s *store) apply(e entry) {
	switch {
	case e.Intent != nil:
		s.applyIntent(e.Intent)
	case e.Charge != nil:
		s.charges.put(e.Charge.ID, e.Charge.PaymentIntent, e.Charge)
	case e.Session != nil:
		s.applySession(e.Session)
	case e.Terms != nil:
		s.terms[e.Terms.Session] = e.Terms
	case e.Refund != nil:
		s.applyRefund(e.Refund)
	case e.Dispute != nil:
		s.disputes.put(e.Dispute.ID, e.Dispute.PaymentIntent, e.Dispute)
	case e.Transaction != nil:
		s.transactions.put(e.Transaction.ID, "", e.Transaction)
	case e.Event != nil:
		s.events.put(e.Event.ID, "", e.Event)
	case e.Reply != nil:
		s.keys[e.Reply.Key] = e.Reply
	case e.Send != "":
		s.undelivered[e.Send] = true
	case e.Delivered != "":
		delete(s.undelivered, e.Delivered)
	case e.Hide != "":
		s.hiddenSources[e.Hide] = true
	case e.Show != "":
		delete(s.hiddenSources, e.Show)
	case e.ForgetKeys:
		clear(s.keys)
	}
}

func (s *store) applyIntent(pi *intent) {
	s.intents.put(pi.ID, "", pi)
	if pi.NextAction != nil && pi.NextAction.RedirectToURL != nil {
		s.returnURLs[pi.ID] = pi.NextAction.RedirectToURL.ReturnURL
	}
}

func (s *store) applySession(cs *session) {
	s.sessions.put(cs.ID, "", cs)
	if cs.PaymentIntent != "" {
		s.sessionOfIntent[string(cs.PaymentIntent)] = cs.ID
	}
	if cs.Status == sessionOpen {
		s.openSessions[cs.ID] = true
	} else {
		delete(s.openSessions, cs.ID)
	}
}

func (s *store) applyRefund(re *refund) {
	s.refunds.put(re.ID, re.PaymentIntent, re)
	willFail := re.Status == succeeded && cardOf(s.charges.get(re.Charge).PaymentMethod).refundFails
	if re.Status == pending || willFail {
		s.refundsDue[re.ID] = time.Now().Add(refundTakes)
	} else {
		delete(s.refundsDue, re.ID)
	}
}

// find returns the object with this id, of whatever kind, or nil.
func (s *store) find(id string) any {
	if o := s.intents.get(id); o != nil {
		return o
	}
	if o := s.charges.get(id); o != nil {
		return o
	}
	if o := s.refunds.get(id); o != nil {
		return o
	}
	if o := s.sessions.get(id); o != nil {
		return o
	}
	if o := s.disputes.get(id); o != nil {
		return o
	}
	if o := s.transactions.get(id); o != nil {
		return o
	}
	return nil
}

// orderBehind returns the order that an object belongs to, if any.
func (s *store) orderBehind(object any) string {
	switch o := object.(type) {
	case *intent:
		return orderOf(o.Metadata)
	case *charge:
		return orderOf(o.Metadata)
	case *session:
		if order := orderOf(o.Metadata); order != "" {
			return order
		}
		return orderOf(s.terms[o.ID].IntentMetadata)
	case *refund:
		return orderOf(s.charges.get(o.Charge).Metadata)
	case *dispute:
		return orderOf(s.charges.get(o.Charge).Metadata)
	}
	return ""
}
