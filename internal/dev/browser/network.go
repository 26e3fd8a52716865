package browser

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// watch sees every reply to the POSTs that match one pattern.
type watch struct {
	page *Page

	mu   sync.Mutex
	next *HeldReply // waits for a reply to hold
	keys []string
}

// HeldReply is a reply that the server has sent and the page has not got.
type HeldReply struct {
	*watch
	caught  chan *fetch.EventRequestPaused
	request *fetch.EventRequestPaused
}

// HoldReply keeps from the page the next reply to a POST whose URL matches pattern,
// in which * is any text. Later replies pass. Call it once for a page.
func (p *Page) HoldReply(pattern string) *HeldReply {
	p.t.Helper()
	w := &watch{page: p}
	replies := chromedp.Events(p.ctx, fetch.RequestPaused)
	call(p, fetch.Enable, fetch.EnableParams{
		Patterns: []*fetch.RequestPattern{{URLPattern: pattern, RequestStage: fetch.RequestStageResponse}},
	})
	go func() {
		for reply, err := range replies {
			if err == nil && !w.hold(&reply) {
				// An error here means that the page has stopped waiting for it.
				_, _ = chromedp.Call(p.ctx, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: reply.RequestID})
			}
		}
	}()
	return w.HoldNext()
}

// HoldNext holds one more reply of the same pattern.
func (w *watch) HoldNext() *HeldReply {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.next = &HeldReply{watch: w, caught: make(chan *fetch.EventRequestPaused, 1)}
	return w.next
}

// Keys returns the Idempotency-Key of each matching request so far.
func (w *watch) Keys() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.keys)
}

func (w *watch) hold(reply *fetch.EventRequestPaused) bool {
	if reply.Request.Method != http.MethodPost {
		return false
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for name, value := range reply.Request.Headers {
		if strings.EqualFold(name, "Idempotency-Key") {
			w.keys = append(w.keys, fmt.Sprint(value))
		}
	}
	if w.next == nil {
		return false
	}
	w.next.caught <- reply
	w.next = nil
	return true
}

// Wait returns once the server has replied, and so has done the request's work.
func (h *HeldReply) Wait() {
	h.page.t.Helper()
	if h.request != nil {
		return
	}
	select {
	case h.request = <-h.caught:
	case <-time.After(patience):
		h.page.t.Fatal("the page never sent the request whose reply was to be held")
	}
}

// Lose makes the connection break in place of the reply.
func (h *HeldReply) Lose() {
	h.page.t.Helper()
	h.Wait()
	call(h.page, fetch.FailRequest, fetch.FailRequestParams{
		RequestID: h.request.RequestID, ErrorReason: network.ErrorReasonConnectionReset,
	})
}

// Release hands the reply to the page.
func (h *HeldReply) Release() {
	h.page.t.Helper()
	h.Wait()
	call(h.page, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: h.request.RequestID})
}

func call[Params, Result any](p *Page, command cdp.Command[Params, Result], params Params) Result {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	result, err := chromedp.Call(ctx, command, params)
	require.NoError(p.t, err, command.Method)
	return result
}
