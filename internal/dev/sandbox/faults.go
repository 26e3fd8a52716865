package sandbox

import (
	"maps"
	"math/rand/v2"
	"slices"
	"time"
)

// FaultKind is a way to go wrong.
type FaultKind string

// The faults of an API call.
const (
	Slow        FaultKind = "slow"         // wait DelayMS with the key in use, then carry on, client or no client
	Down        FaultKind = "down"         // 503, and nothing is done
	RateLimited FaultKind = "rate_limited" // 429, and nothing is done
	LoseReply   FaultKind = "lose_reply"   // done, then the connection is cut
	Garbled     FaultKind = "garbled"      // done, then a 200 with half its JSON
	Stored500   FaultKind = "stored_500"   // a 500 that the key replays; done only with Done
	KeyInUse    FaultKind = "key_in_use"   // 409, yet done: at once, or after DelayMS
	Processing  FaultKind = "processing"   // charged and announced, then the reply says processing
)

// The faults of a webhook.
const (
	DropWebhook    FaultKind = "drop_webhook"    // never sent
	RepeatWebhook  FaultKind = "repeat_webhook"  // sent twice, the copy DelayMS later
	DelayWebhook   FaultKind = "delay_webhook"   // sent DelayMS late
	ReorderWebhook FaultKind = "reorder_webhook" // sent after its order's next event, if one comes within DelayMS
)

// These are counted by Fired, but come from methods and not from rules.
const (
	KeysForgotten FaultKind = "forget_keys"
	HeldWebhook   FaultKind = "hold_webhook"
)

var (
	callFaults    = []FaultKind{Slow, Down, RateLimited, LoseReply, Garbled, Stored500, KeyInUse, Processing}
	webhookFaults = []FaultKind{DropWebhook, RepeatWebhook, DelayWebhook, ReorderWebhook}
)

const (
	maxFaults  = 1000      // every call scans the rules
	maxDelayMS = 3_600_000 // an hour is longer than any test
)

// Fault is a rule for going wrong. An empty filter matches everything, and a
// rule with neither Times nor Probability fires until it is cleared.
type Fault struct {
	Kind FaultKind `json:"kind"`

	Operation Operation `json:"operation,omitempty"`  // for the faults of a call
	EventType string    `json:"event_type,omitempty"` // for the faults of a webhook
	OrderID   string    `json:"order_id,omitempty"`   // the order_id in the payment's metadata

	Times       int     `json:"times,omitempty"`       // fire this often, then go away
	Probability float64 `json:"probability,omitempty"` // fire on this share of the matches
	Seed        uint64  `json:"seed,omitempty"`        // picks which ones

	DelayMS int  `json:"delay_ms,omitempty"`
	Done    bool `json:"done,omitempty"`
}

func (f *Fault) delay() time.Duration { return time.Duration(f.DelayMS) * time.Millisecond }

func (f *Fault) check() error {
	ofCall, ofWebhook := slices.Contains(callFaults, f.Kind), slices.Contains(webhookFaults, f.Kind)
	known := slices.ContainsFunc(endpoints, func(e endpoint) bool { return e.operation == f.Operation })
	switch {
	case !ofCall && !ofWebhook:
		return invalid("", "kind", "Unknown fault %q. The kinds are %v and %v.", f.Kind, callFaults, webhookFaults)
	case f.Operation != "" && (ofWebhook || !known):
		return invalid("", "operation", "A %s fault cannot have the operation %q.", f.Kind, f.Operation)
	case f.EventType != "" && (ofCall || !slices.Contains(eventTypes, f.EventType)):
		return invalid("", "event_type", "A %s fault cannot have the event type %q.", f.Kind, f.EventType)
	case f.Times < 0:
		return invalid("", "times", "times cannot be negative.")
	case f.Probability < 0 || f.Probability > 1:
		return invalid("", "probability", "probability is from 0 to 1.")
	case f.DelayMS < 0 || f.DelayMS > maxDelayMS:
		return invalid("", "delay_ms", "delay_ms is from 0 to %d.", maxDelayMS)
	case f.DelayMS == 0 && (f.Kind == Slow || f.Kind == DelayWebhook):
		return invalid("", "delay_ms", "A %s fault needs delay_ms.", f.Kind)
	}
	return nil
}

// target is the call or the event that a rule is tried on.
type target struct {
	operation          Operation
	eventType, orderID string
}

func (r *request) target() target { return target{operation: r.operation, orderID: r.orderID} }

type rule struct {
	Fault
	dice  *rand.Rand
	fired int
}

func (r *rule) hits(t target) bool {
	return (r.Operation == "" || r.Operation == t.operation) &&
		(r.EventType == "" || r.EventType == t.eventType) &&
		(r.OrderID == "" || r.OrderID == t.orderID) &&
		(r.Probability == 0 || r.dice.Float64() < r.Probability)
}

type faults struct {
	rules []*rule
	fired map[FaultKind]int
}

// pick uses the first rule of this kind that hits, if any.
func (f *faults) pick(kind FaultKind, t target) *Fault {
	for i, r := range f.rules {
		if r.Kind != kind || !r.hits(t) {
			continue
		}
		if r.fired++; r.fired == r.Times {
			f.rules = slices.Delete(f.rules, i, i+1)
		}
		return &r.Fault
	}
	return nil
}

// fire is pick, for a fault that is then certain to happen.
func (f *faults) fire(kind FaultKind, t target) *Fault {
	fault := f.pick(kind, t)
	if fault != nil {
		f.count(kind)
	}
	return fault
}

func (f *faults) count(kind FaultKind) {
	if f.fired == nil {
		f.fired = map[FaultKind]int{}
	}
	f.fired[kind]++
}

// fires is fire, for a caller that does not hold the lock.
func (s *Server) fires(kind FaultKind, r *request) *Fault {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.faults.fire(kind, r.target())
}

// AddFault adds a rule. Rules and their counts do not survive a restart.
func (s *Server) AddFault(f Fault) error {
	if f.Operation == AnyOperation {
		f.Operation = ""
	}
	if err := f.check(); err != nil {
		return err
	}
	return s.update(func() error {
		if len(s.faults.rules) == maxFaults {
			return refused("", "There are already %d fault rules. Clear them first.", maxFaults)
		}
		dice := rand.New(rand.NewPCG(f.Seed, 0))
		s.faults.rules = append(s.faults.rules, &rule{Fault: f, dice: dice})
		return nil
	})
}

// ClearFaults removes every rule, and releases held webhooks and refunds. The
// counts stay.
func (s *Server) ClearFaults() {
	s.locked(func() { s.faults.rules, s.refundsHeld = nil, false })
	s.ReleaseWebhooks()
}

// Fired counts the faults that really happened, by kind.
func (s *Server) Fired() map[FaultKind]int {
	fired := map[FaultKind]int{}
	s.locked(func() { maps.Copy(fired, s.faults.fired) })
	return fired
}
