package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"
)

// drainWithin bounds a drain over HTTP: several of the longest retries.
const drainWithin = 30 * time.Second

// noBody is the body of the routes that need none.
type noBody struct{}

// routeControl offers the Go methods to another process.
func (s *Server) routeControl() {
	s.routeFaults()
	s.routeRecords()
	s.routeOutside()
	s.mux.HandleFunc("/sandbox/", s.withKey(unknownRoute))
}

func (s *Server) routeFaults() {
	command(s, "POST /sandbox/faults", func(_ *http.Request, f Fault) error { return s.AddFault(f) })
	command(s, "POST /sandbox/keys/forget", func(*http.Request, noBody) error { return s.ForgetKeys() })
	command(s, "POST /sandbox/refunds/resolve", func(*http.Request, noBody) error { return s.ResolveRefunds() })
	command(s, "POST /sandbox/webhooks/drain", func(r *http.Request, _ noBody) error {
		ctx, cancel := context.WithTimeout(r.Context(), drainWithin)
		defer cancel()
		return s.DrainWebhooks(ctx)
	})
	for route, do := range map[string]func(){
		"DELETE /sandbox/faults":         s.ClearFaults,
		"POST /sandbox/webhooks/hold":    s.HoldWebhooks,
		"POST /sandbox/webhooks/release": s.ReleaseWebhooks,
		"POST /sandbox/refunds/hold":     func() { s.HoldRefunds(true) },
		"POST /sandbox/refunds/release":  func() { s.HoldRefunds(false) },
	} {
		command(s, route, func(*http.Request, noBody) error { do(); return nil })
	}
}

func (s *Server) routeRecords() {
	for route, read := range map[string]func(orderID string) any{
		"GET /sandbox/faults/fired":        func(string) any { return s.Fired() },
		"GET /sandbox/ledger":              func(string) any { return s.Ledger() },
		"GET /sandbox/calls":               func(string) any { return s.Calls() },
		"GET /sandbox/events":              func(string) any { return s.Events("") },
		"GET /sandbox/orders/{id}/charges": func(id string) any { return s.Charges(id) },
		"GET /sandbox/orders/{id}/refunds": func(id string) any { return s.Refunds(id) },
		"GET /sandbox/orders/{id}/intents": func(id string) any { return s.Intents(id) },
		"GET /sandbox/orders/{id}/events":  func(id string) any { return s.Events(id) },
	} {
		query(s, route, func(r *http.Request, _ noBody) (any, error) { return read(r.PathValue("id")), nil })
	}
}

func (s *Server) routeOutside() {
	type (
		amount    struct{ Amount int64 }
		newCharge struct {
			Amount   int64
			Currency string
			Metadata map[string]string
		}
	)
	id := func(r *http.Request) string { return r.PathValue("id") }

	query(s, "POST /sandbox/charges", func(_ *http.Request, in newCharge) (any, error) {
		return s.OutsideCharge(in.Amount, in.Currency, in.Metadata)
	})
	query(s, "POST /sandbox/charges/{id}/refund", func(r *http.Request, in amount) (any, error) {
		return s.DashboardRefund(id(r), in.Amount)
	})
	query(s, "POST /sandbox/charges/{id}/dispute", func(r *http.Request, _ noBody) (any, error) {
		dispute, err := s.OpenDispute(id(r))
		return map[string]string{"id": dispute}, err
	})
	command(s, "POST /sandbox/charges/{id}/alter", func(r *http.Request, in amount) error {
		return s.AlterCharge(id(r), in.Amount)
	})
	command(s, "POST /sandbox/disputes/{id}/close", func(r *http.Request, in struct{ Won bool }) error {
		return s.CloseDispute(id(r), in.Won)
	})
	command(s, "POST /sandbox/sessions/{id}/complete", func(r *http.Request, in struct{ Outcome SessionOutcome }) error {
		return s.CompleteSession(id(r), in.Outcome)
	})
	command(s, "POST /sandbox/intents/{id}/authenticate", func(r *http.Request, in struct{ Pass bool }) error {
		return s.Authenticate(id(r), in.Pass)
	})
	command(s, "POST /sandbox/events/{id}/redeliver", func(r *http.Request, _ noBody) error {
		return s.Redeliver(id(r))
	})
	command(s, "POST /sandbox/balance/{id}/hide", func(r *http.Request, _ noBody) error {
		return s.HideBalanceTransaction(id(r), true)
	})
	command(s, "POST /sandbox/balance/{id}/show", func(r *http.Request, _ noBody) error {
		return s.HideBalanceTransaction(id(r), false)
	})
	command(s, "POST /sandbox/balance/noise", func(_ *http.Request, in struct{ Rows int }) error {
		return s.AddBalanceNoise(in.Rows)
	})
}

// command serves a route that answers {} or an error.
func command[In any](s *Server, route string, do func(*http.Request, In) error) {
	query(s, route, func(r *http.Request, in In) (any, error) { return noBody{}, do(r, in) })
}

// query serves a route that takes JSON, or nothing, and answers JSON.
func query[In any](s *Server, route string, do func(*http.Request, In) (any, error)) {
	s.mux.HandleFunc(route, s.withKey(func(w http.ResponseWriter, r *http.Request) {
		var in In
		decoder := json.NewDecoder(r.Body)
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&in); err != nil && !errors.Is(err, io.EOF) {
			failure(invalid("", "", "The body is not the JSON that this route takes: %v.", err)).write(w)
			return
		}
		out, err := do(r, in)
		if err != nil {
			failure(err).write(w)
			return
		}
		writeJSON(w, http.StatusOK, mustEncode(out))
	}))
}
