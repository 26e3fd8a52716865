package sandbox

import (
	"net/http"
	"net/url"
)

// keptCalls is enough for any one test, and costs a benchmark under a megabyte.
const keptCalls = 1000

// Call is an API request that came with the right secret key.
type Call struct {
	Operation Operation  `json:"operation"`
	OrderID   string     `json:"order_id"`
	Method    string     `json:"method"`
	Path      string     `json:"path"`
	Key       string     `json:"key"`
	Form      url.Values `json:"form"`   // read only; dropped after a 400, which a card number would get
	Status    int        `json:"status"` // 0 until it is answered
	Replayed  bool       `json:"replayed"`
}

// snapshot needs no lock in the call's own goroutine, its only writer.
func (c *Call) snapshot() Call { return *c }

// Hooks force an interleaving. Each runs in the request's goroutine with no
// lock held and no key in use, so it may block, use the sandbox, or cut the
// connection with panic(http.ErrAbortHandler). Replays run them too.
type Hooks struct {
	Before func(Call) // nothing has been done yet
	After  func(Call) // all is done, but the reply has not been sent
}

// SetHooks replaces the hooks.
func (s *Server) SetHooks(hooks Hooks) {
	s.locked(func() { s.hooks = hooks })
}

// Calls returns the last 1,000 API requests, oldest first.
func (s *Server) Calls() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	calls := make([]Call, len(s.calls))
	for i, call := range s.calls {
		calls[i] = *call
	}
	return calls
}

func (s *Server) arrive(r *request) (*Call, Hooks) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r.orderID = s.orderOfRequest(r)
	call := &Call{Operation: r.operation, OrderID: r.orderID, Method: r.method, Path: r.path, Key: r.key}
	if r.err == nil {
		call.Form = r.Values
	}
	if len(s.calls) == keptCalls {
		s.calls = s.calls[1:]
	}
	s.calls = append(s.calls, call)
	return call, s.hooks
}

func (s *Server) depart(call *Call, rep reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	call.Status, call.Replayed = rep.status, rep.replayed
	if rep.status == http.StatusBadRequest {
		call.Form = nil
	}
}
