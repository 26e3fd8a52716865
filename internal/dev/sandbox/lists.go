package sandbox

import (
	"math"
	"slices"
)

// Stripe's page sizes.
const (
	defaultPage = 10
	largestPage = 100
)

// period is the created filter, with both ends included.
type period struct{ from, to int64 }

func (r *request) period() period {
	return period{
		from: max(r.integer("created", 0), r.integer("created[gte]", 0), r.integer("created[gt]", -1)+1),
		to: min(r.integer("created", math.MaxInt64), r.integer("created[lte]", math.MaxInt64),
			r.integer("created[lt]", math.MaxInt64)-1),
	}
}

func (p period) has(created int64) bool { return p.from <= created && created <= p.to }

// page lists the rows that keep accepts, newest first. With an intent id it
// looks at that intent's rows only.
func page[T any](r *request, t *table[T], intentID string, keep func(*T) bool) (any, error) {
	limit := int(r.positive("limit", defaultPage))
	if limit > largestPage {
		r.fail("parameter_invalid_integer", "limit", "Invalid limit: must be at most %d.", largestPage)
	}
	at, step := t.cursor(r)
	if r.err != nil {
		return nil, r.err
	}

	result := &list{Object: "list", Data: []any{}, URL: r.path}
	for row := range t.walk(intentID, at, step) {
		if !keep(row) {
			continue
		}
		if result.HasMore = len(result.Data) == limit; result.HasMore {
			break
		}
		result.Data = append(result.Data, row)
	}
	if step > 0 {
		slices.Reverse(result.Data)
	}
	return result, nil
}

// cursor returns the position that a page starts beside, and its direction.
func (t *table[T]) cursor(r *request) (at, step int) {
	name, step := "starting_after", -1
	if r.Has("ending_before") {
		if r.Has(name) {
			r.fail("parameters_exclusive", name, "Give only one of starting_after and ending_before.")
		}
		name, step = "ending_before", 1
	}
	if !r.Has(name) {
		return len(t.rows), step
	}
	at, found := t.position[r.Get(name)]
	if !found {
		r.fail("resource_missing", name, "No such object: '%s'", r.Get(name))
	}
	return at, step
}

// walk yields the rows beyond position at, in the direction of step.
func (t *table[T]) walk(intentID string, at, step int) func(func(*T) bool) {
	return func(yield func(*T) bool) {
		if intentID == "" {
			for i := at + step; i >= 0 && i < len(t.rows) && yield(t.rows[i]); {
				i += step
			}
			return
		}
		direction := slices.All[[]int]
		if step < 0 {
			direction = slices.Backward[[]int]
		}
		for _, i := range direction(t.byIntent[intentID]) {
			if (i-at)*step > 0 && !yield(t.rows[i]) {
				return
			}
		}
	}
}

func (s *Server) listIntents(r *request) (any, error) {
	period := r.period()
	return page(r, &s.intents, "", func(pi *intent) bool { return period.has(pi.Created) })
}

func (s *Server) listCharges(r *request) (any, error) {
	period := r.period()
	return page(r, &s.charges, s.intentFilter(r), func(ch *charge) bool { return period.has(ch.Created) })
}

func (s *Server) listRefunds(r *request) (any, error) {
	period, intentID := r.period(), s.intentFilter(r)
	if r.Has("charge") {
		ch := s.charges.get(r.Get("charge"))
		if ch == nil {
			return nil, noSuch("charge", r.Get("charge"), "charge")
		}
		intentID = ch.PaymentIntent
	}
	return page(r, &s.refunds, intentID, func(re *refund) bool {
		return period.has(re.Created) && r.lets("charge", re.Charge) && r.lets("payment_intent", re.PaymentIntent)
	})
}

func (s *Server) listBalance(r *request) (any, error) {
	period := r.period()
	return page(r, &s.transactions, "", func(tx *transaction) bool {
		return period.has(tx.Created) && !s.hiddenSources[string(tx.Source)] &&
			r.lets("type", tx.Type) && r.lets("source", string(tx.Source)) && r.lets("currency", tx.Currency)
	})
}

func (s *Server) intentFilter(r *request) string {
	id := r.Get("payment_intent")
	if r.Has("payment_intent") && s.intents.get(id) == nil {
		r.fail("resource_missing", "payment_intent", "No such payment_intent: '%s'", id)
	}
	return id
}

// lets reports whether a filter is absent or has this value.
func (r *request) lets(filter, value string) bool { return !r.Has(filter) || r.Get(filter) == value }
