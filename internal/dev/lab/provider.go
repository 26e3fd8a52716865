package lab

import (
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"

	stripe "github.com/stripe/stripe-go/v85"

	"github.com/oncecart/oncecart/internal/dev/sandbox"
)

// Only a stage's own sandbox and shop know these.
const (
	providerKey   = "sk_test_lab"
	webhookSecret = "whsec_lab"
	adminKey      = "the-lab-admin-key"
)

// theCharge is the cue for the call that takes the shopper's money, whichever call that is on a side.
const theCharge = "charges the card"

// openProvider starts a sandbox that sends no webhooks: a story delivers those itself.
func (s *stage) openProvider() (url string) {
	s.provider = got(sandbox.New(sandbox.Config{SecretKey: providerKey, Logger: slog.New(slog.DiscardHandler)}))
	s.onStrike(func() { _ = s.provider.Close() })
	server := httptest.NewServer(http.HandlerFunc(s.serveProvider))
	s.onStrike(server.Close)

	s.stripe = stripe.NewClient(providerKey, stripe.WithBackends(stripe.NewBackendsWithConfig(&stripe.BackendConfig{
		URL: &server.URL, HTTPClient: server.Client(), MaxNetworkRetries: new(int64(0)),
		EnableTelemetry: new(false), LeveledLogger: &stripe.LeveledLogger{Level: stripe.LevelNull},
	})))
	return server.URL
}

// serveProvider puts each call on the time line. A call does not say who made
// it, so a story lets only one request at a time talk to the provider.
func (s *stage) serveProvider(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	a := s.acting
	if a == nil || !a.running {
		s.provider.ServeHTTP(w, r)
		return
	}
	if a.crashed {
		panic(http.ErrAbortHandler)
	}

	charges, reply := len(s.charges()), httptest.NewRecorder()
	s.provider.ServeHTTP(reply, r)
	calls := s.provider.Calls()
	step := a.record(Step{
		Kind: kindProvider, Text: "Provider: " + strings.ReplaceAll(string(calls[len(calls)-1].Operation), "_", " "),
		Result: strconv.Itoa(reply.Code), Detail: r.Method + " " + r.URL.Path,
	})
	if len(s.charges()) > charges {
		step.Result = theCharge
		a.reach(after, theCharge)
	}

	if a.timedOut {
		a.timedOut = false
		w.WriteHeader(http.StatusGatewayTimeout)
		return
	}
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = reply.Body.WriteTo(w)
}

// timeOutAfter has the provider do its work, and a gateway give up before the answer.
func (a *actor) timeOutAfter(words string) *actor {
	return a.on(after, words, func() {
		a.timedOut = true
		a.record(Step{Kind: kindLost, Text: "504 Gateway Timeout", Result: "in place of the provider's answer"})
	})
}

// charges are the provider's own record of the money that it has taken.
func (s *stage) charges() []sandbox.Charge {
	return slices.DeleteFunc(s.provider.Ledger(), func(c sandbox.Charge) bool { return !c.Succeeded })
}

// event returns the provider's first event of a type.
func (s *stage) event(eventType string) *sandbox.Event {
	events := s.provider.Events("")
	return &events[slices.IndexFunc(events, func(e sandbox.Event) bool { return e.Type == eventType })]
}
