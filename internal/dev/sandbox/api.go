package sandbox

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
)

// request is one API call on its way through the sandbox.
type request struct {
	*endpoint
	params
	method, path string
	id           string // from the path
	key          string // empty on a GET, which ignores it
	fingerprint  uint64
	origin       string
	orderID      string
	expand       []string

	repliesAfter string // an event that must be delivered before the reply goes
}

type reply struct {
	status   int
	body     any
	replayed bool
}

func failure(err error) reply {
	known := asAPIError(err)
	return reply{status: known.status, body: map[string]*apiError{"error": known}}
}

func (s *Server) readRequest(r *http.Request, e *endpoint, accepted []string) *request {
	req := &request{
		endpoint: e, params: readParams(r),
		method: r.Method, path: r.URL.Path, id: r.PathValue("id"), origin: s.origin(r),
	}
	req.allowOnly(accepted)
	req.readExpand()
	if r.Method == http.MethodPost {
		req.readKey(r.Header.Get("Idempotency-Key"))
	}
	return req
}

// serve takes a call from its arrival to its reply.
func (s *Server) serve(w http.ResponseWriter, r *request) {
	call, hooks := s.arrive(r)
	if hooks.Before != nil {
		hooks.Before(call.snapshot())
	}
	rep := s.answer(r)
	s.depart(call, rep)
	if hooks.After != nil {
		hooks.After(call.snapshot())
	}

	switch {
	case s.fires(LoseReply, r) != nil:
		cutConnection(w)
	case s.fires(Garbled, r) != nil:
		body := rep.encode()
		writeJSON(w, http.StatusOK, body[:len(body)/2])
	default:
		rep.write(w)
	}
}

func (s *Server) answer(r *request) reply {
	switch {
	case s.fires(Down, r) != nil:
		return failure(errDown)
	case s.fires(RateLimited, r) != nil:
		return failure(errRateLimited)
	case r.err != nil:
		return failure(r.err)
	}

	earlier, first := s.claimKey(r)
	if slow := s.fires(Slow, r); slow != nil {
		s.sleep(slow.delay()) // deaf to the client, as Stripe finishes what it began
	}
	if !first {
		return earlier
	}
	if r.key != "" {
		if inUse := s.fires(KeyInUse, r); inUse != nil {
			s.executeUnseen(r, inUse)
			return failure(errKeyInUse)
		}
	}
	rep := s.execute(r)
	if r.repliesAfter != "" {
		s.awaitDelivery(r.repliesAfter)
	}
	return rep
}

// executeUnseen plays the twin request that holds the key.
func (s *Server) executeUnseen(r *request, fault *Fault) {
	if fault.DelayMS == 0 {
		s.execute(r)
		return
	}
	twin := edit(r)
	go func() {
		s.sleep(fault.delay())
		s.execute(twin)
	}()
}

// execute runs the operation and stores its reply under its key, as one change.
func (s *Server) execute(r *request) (rep reply) {
	err := s.update(func() error {
		delete(s.keysInUse, r.key)
		body, err := s.operate(r)
		if rep = (reply{status: http.StatusOK, body: body}); err != nil {
			rep = failure(err)
		}
		if err == nil || asAPIError(err).began {
			s.storeReply(r, rep)
		}
		return nil
	})
	if err != nil {
		return failure(err)
	}
	return rep
}

func (s *Server) operate(r *request) (any, error) {
	if fault := s.faults.fire(Stored500, r.target()); fault != nil {
		if fault.Done {
			_, _ = r.run(s, r) // the caller is never told how it ended
		}
		return nil, errInternal
	}
	object, err := r.run(s, r)
	if err != nil {
		return nil, err
	}
	for _, path := range r.expand {
		object = s.expandPath(mustEncode(object), path)
	}
	return object, nil
}

// orderOfRequest finds the order in the call's metadata or behind its ids.
func (s *Server) orderOfRequest(r *request) string {
	return cmp.Or(
		r.Get("metadata[order_id]"),
		r.Get("payment_intent_data[metadata][order_id]"),
		s.orderBehind(s.find(cmp.Or(r.id, r.Get("payment_intent"), r.Get("charge")))),
	)
}

func (rep reply) encode() []byte { return mustEncode(rep.body) }

func (rep reply) write(w http.ResponseWriter) {
	if rep.replayed {
		w.Header().Set("Idempotent-Replayed", "true")
	}
	writeJSON(w, rep.status, rep.encode())
}

func writeJSON(w http.ResponseWriter, status int, body []byte) {
	header := w.Header()
	header.Set("Content-Type", "application/json")
	header.Set("Content-Length", strconv.Itoa(len(body)))
	header.Set("Request-Id", newID("req"))
	header.Set("Stripe-Version", apiVersion)
	w.WriteHeader(status)
	_, _ = w.Write(body) // a client that left is no fault of ours
}

// cutConnection sends the first bytes of a status line before it hangs up.
// With none, Go's transport would resend the request on a new connection, and
// the caller would never see the loss.
func cutConnection(w http.ResponseWriter) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		panic(http.ErrAbortHandler) // HTTP/2: reset the stream
	}
	_, _ = io.WriteString(conn, "HTTP/1.1")
	_ = conn.Close()
}

// mustEncode is for the sandbox's own types, all of which encode.
func mustEncode(v any) json.RawMessage {
	encoded, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return encoded
}
