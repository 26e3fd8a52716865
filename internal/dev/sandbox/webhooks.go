package sandbox

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"sync"
	"time"
)

const (
	webhookWorkers = 8                // keeps up with 1,000 events a second at 8 ms each
	webhookTimeout = 10 * time.Second // a paused shop must not hold a worker for ever

	// Stripe backs off over three days. A test cannot wait, so these are short.
	firstRetry   = 100 * time.Millisecond
	longestRetry = 5 * time.Second

	// webhookHeadStart bounds how long a processing reply waits for its webhook,
	// which the shop may be refusing.
	webhookHeadStart = 5 * time.Second
)

// webhooks sends events to the shop.
//
// A shop that is down when its customer pays must still hear of it. Each
// delivery is retried until it gets a 2xx, after a restart too. So an event
// comes at least once, and in no promised order.
type webhooks struct {
	url     string
	secrets []string
	client  *http.Client

	ready      []*delivery
	parked     []*delivery
	unfinished int // ready, parked, delayed or being sent
	held       bool

	queued, finished *sync.Cond
}

type delivery struct {
	event *Event
	retry time.Duration // the wait after its next failure
}

func (s *Server) startWebhooks() {
	s.webhooks = webhooks{
		url: s.config.WebhookURL, secrets: s.config.webhookSecrets(),
		queued: sync.NewCond(&s.mu), finished: sync.NewCond(&s.mu),
		client: &http.Client{
			Timeout:   webhookTimeout,
			Transport: &http.Transport{MaxIdleConnsPerHost: webhookWorkers, DisableCompression: true},
			// To Stripe a redirect is a failure.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
	for _, e := range s.events.rows {
		if s.undelivered[e.ID] {
			s.send(s.newDelivery(e))
		}
	}
	for range webhookWorkers {
		s.background.Go(s.deliverWebhooks)
	}
}

func (s *Server) newDelivery(e *Event) *delivery {
	s.webhooks.unfinished++
	return &delivery{event: e, retry: firstRetry}
}

func (s *Server) send(d *delivery) {
	if s.webhooks.held {
		s.faults.count(HeldWebhook)
	}
	s.webhooks.ready = append(s.webhooks.ready, d)
	s.webhooks.queued.Signal()
}

func (s *Server) sendAfter(wait time.Duration, d *delivery) {
	time.AfterFunc(wait, func() { s.locked(func() { s.send(d) }) })
}

func (s *Server) deliverWebhooks() {
	for d, url := s.nextDelivery(); d != nil; d, url = s.nextDelivery() {
		if err := s.post(url, d.event); err != nil {
			s.retryDelivery(d, err)
			continue
		}
		_ = s.update(func() error { // if this is not saved, a restart sends the event again
			s.put(entry{Delivered: d.event.ID})
			s.overtake(d.event)
			s.webhooks.unfinished--
			s.webhooks.finished.Broadcast()
			return nil
		})
	}
}

// nextDelivery waits for work. It returns nil once the server has stopped.
func (s *Server) nextDelivery() (*delivery, string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w := &s.webhooks
	for s.stopped == nil {
		if len(w.ready) > 0 && !w.held && w.url != "" {
			d := w.ready[0]
			w.ready = w.ready[1:]
			return d, w.url
		}
		w.queued.Wait()
	}
	return nil, ""
}

func (s *Server) retryDelivery(d *delivery, cause error) {
	wait := d.retry
	if wait == firstRetry && s.life.Err() == nil {
		s.config.Logger.Warn("webhook not delivered; retrying", "event", d.event.ID, "type", d.event.Type, "error", cause)
	}
	d.retry = min(2*wait, longestRetry)
	s.sendAfter(wait, d)
}

func (s *Server) post(url string, e *Event) error {
	payload := e.Payload()
	req, err := http.NewRequestWithContext(s.life, http.MethodPost, url, bytes.NewReader(payload))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json; charset=utf-8")
	req.Header.Set("Stripe-Signature", signature(payload, s.webhooks.secrets))
	res, err := s.webhooks.client.Do(req)
	if err != nil {
		return err
	}
	_, _ = io.CopyN(io.Discard, res.Body, maxBodyBytes) // read to the end, to keep the connection
	_ = res.Body.Close()
	if res.StatusCode/100 != 2 {
		return fmt.Errorf("the shop answered %s", res.Status)
	}
	return nil
}

// signature is made afresh for each try, since shops refuse old timestamps.
func signature(payload []byte, secrets []string) string {
	now := strconv.FormatInt(time.Now().Unix(), 10)
	header := []byte("t=" + now)
	for _, secret := range secrets {
		mac := hmac.New(sha256.New, []byte(secret))
		mac.Write([]byte(now + "."))
		mac.Write(payload)
		header = hex.AppendEncode(append(header, ",v1="...), mac.Sum(nil))
	}
	return string(header)
}

// SetWebhookURL redirects the webhooks still to be sent, and later ones. An
// event that happens while the URL is empty is never sent.
func (s *Server) SetWebhookURL(url string) {
	s.locked(func() {
		s.webhooks.url = url
		s.webhooks.queued.Broadcast()
	})
}

// HoldWebhooks keeps webhooks queued until ReleaseWebhooks.
func (s *Server) HoldWebhooks() {
	s.locked(func() { s.webhooks.held = true })
}

// ReleaseWebhooks sends the webhooks that were held.
func (s *Server) ReleaseWebhooks() {
	s.locked(func() {
		s.webhooks.held = false
		s.webhooks.queued.Broadcast()
	})
}

// DrainWebhooks waits until every webhook has had its 2xx, delayed and held
// ones included.
func (s *Server) DrainWebhooks(ctx context.Context) error {
	return s.awaitWebhooks(ctx, func() bool { return s.webhooks.unfinished == 0 })
}

func (s *Server) awaitDelivery(eventID string) {
	ctx, cancel := context.WithTimeout(s.life, webhookHeadStart)
	defer cancel()
	_ = s.awaitWebhooks(ctx, func() bool { return s.webhooks.held || !s.undelivered[eventID] }) // the reply goes in any case
}

func (s *Server) awaitWebhooks(ctx context.Context, done func() bool) error {
	stop := context.AfterFunc(ctx, func() { s.locked(s.webhooks.finished.Broadcast) })
	defer stop()
	s.mu.Lock()
	defer s.mu.Unlock()
	for !done() {
		if s.stopped != nil {
			return s.stopped
		}
		if err := ctx.Err(); err != nil {
			return fmt.Errorf("%d webhooks are not delivered: %w", s.webhooks.unfinished, err)
		}
		s.webhooks.finished.Wait()
	}
	return nil
}
