// Package sandbox stands in for Stripe in the demo, the tests and the crash
// test. It speaks Stripe's wire format to any Stripe client, keeps a ledger of
// its own, signs and retries webhooks, and fails on request.
//
// It imports no shop code, so its ledger is an independent record of where the
// money went. docs/sandbox.md is its manual.
package sandbox

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"
)

// tick is how often due refunds and expired Checkout Sessions are looked for:
// short beside the two seconds that a refund takes.
const tick = 200 * time.Millisecond

var errClosed = errors.New("the sandbox is closed")

// Config sets up a Server. Only SecretKey is required.
type Config struct {
	SecretKey     string // the one API key that is accepted
	WebhookSecret string // a comma-separated list gives one signature for each
	WebhookURL    string // empty: events are recorded but not sent
	PublicURL     string // origin of the browser pages; empty: the request's own
	StateFile     string // empty: memory only
	Logger        *slog.Logger
}

// Server is the stand-in. Its methods are safe for concurrent use.
type Server struct {
	config Config
	mux    *http.ServeMux

	life       context.Context // ends at Close
	end        context.CancelFunc
	background sync.WaitGroup

	// mu guards everything below. It is never held over a network call, a
	// delay or a hook.
	mu sync.Mutex
	store
	journal     journal
	webhooks    webhooks
	faults      faults
	hooks       Hooks
	calls       []*Call
	keysInUse   map[string]bool
	refundsHeld bool
	stopped     error // why no more calls are taken
}

// New loads the state file, if there is one, and resumes the webhooks and
// refunds that it left unfinished. The caller serves the result and closes it.
func New(config Config) (*Server, error) {
	if err := config.check(); err != nil {
		return nil, fmt.Errorf("sandbox: %w", err)
	}
	if config.Logger == nil {
		config.Logger = slog.New(slog.DiscardHandler)
	}
	s := &Server{config: config, mux: http.NewServeMux(), store: newStore(), keysInUse: map[string]bool{}}
	if config.StateFile != "" {
		if err := s.journal.open(config.StateFile, s.apply); err != nil {
			return nil, fmt.Errorf("sandbox: state file %s: %w", config.StateFile, err)
		}
	}
	s.life, s.end = context.WithCancel(context.Background())
	s.routeAPI()
	s.routePages()
	s.routeControl()
	s.startWebhooks()
	s.background.Go(s.keepTime)
	return s, nil
}

func (c Config) check() error {
	switch {
	case c.SecretKey == "":
		return errors.New("a secret key is required")
	case c.WebhookURL != "" && len(c.webhookSecrets()) == 0:
		return errors.New("a webhook URL needs a webhook secret")
	case c.WebhookURL != "" && !isWebURL(c.WebhookURL):
		return fmt.Errorf("the webhook URL %q is not an http or https URL", c.WebhookURL)
	case c.PublicURL != "" && !isWebURL(c.PublicURL):
		return fmt.Errorf("the public URL %q is not an http or https URL", c.PublicURL)
	}
	return nil
}

func (c Config) webhookSecrets() []string {
	return strings.Fields(strings.ReplaceAll(c.WebhookSecret, ",", " "))
}

// ServeHTTP serves Stripe's API under /v1/, the browser pages, and the
// controls under /sandbox/.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxBodyBytes)
	s.mux.ServeHTTP(w, r)
}

// Close stops the background work and closes the state file. Calls that are
// still waiting on a slow fault get a 503 and do nothing.
func (s *Server) Close() error {
	s.locked(func() {
		s.stopped = errClosed
		s.end()
		s.webhooks.queued.Broadcast()
		s.webhooks.finished.Broadcast()
	})
	s.background.Wait()
	s.webhooks.client.CloseIdleConnections()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.journal.close()
}

func (s *Server) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

// update runs change under the lock and saves all that it put as one line. A
// sandbox that cannot save stops, since a restart would forget its answers.
func (s *Server) update(change func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped != nil {
		return s.stopped
	}
	refusal := change()
	if err := s.journal.commit(); err != nil {
		s.stopped = fmt.Errorf("the sandbox cannot write its state file: %w", err)
		s.config.Logger.Error("sandbox stopped", "error", s.stopped)
		return s.stopped
	}
	return refusal
}

// keepTime makes the changes that Stripe makes unasked.
func (s *Server) keepTime() {
	for s.sleep(tick) {
		_ = s.update(func() error { // update logs its only error
			now := time.Now()
			s.expireSessions(now)
			if !s.refundsHeld {
				s.resolveRefunds(now)
			}
			return nil
		})
	}
}

// sleep reports false if the server was closed first.
func (s *Server) sleep(d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-s.life.Done():
		return false
	}
}

// withKey admits the secret key as a bearer token or as a basic-auth user.
func (s *Server) withKey(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		key, bearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
		if !bearer {
			key, _, _ = r.BasicAuth()
		}
		if subtle.ConstantTimeCompare([]byte(key), []byte(s.config.SecretKey)) != 1 {
			w.Header().Set("WWW-Authenticate", `Bearer realm="Stripe"`)
			failure(errBadKey).write(w)
			return
		}
		next(w, r)
	}
}

func (s *Server) origin(r *http.Request) string {
	if s.config.PublicURL == "" {
		return "http://" + r.Host
	}
	return strings.TrimRight(s.config.PublicURL, "/")
}

// newID cannot be guessed, which is all that protects a browser page.
func newID(prefix string) string { return prefix + "_" + rand.Text() }
