package browser

import (
	"context"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// HeldReply is a reply that the server has sent and the page has not got.
type HeldReply struct {
	page    *Page
	caught  chan *fetch.EventRequestPaused
	request *fetch.EventRequestPaused
}

// HoldReply keeps from the page the next reply to a POST whose URL matches pattern,
// in which * is any text. Later replies pass. A page holds one reply in its life.
func (p *Page) HoldReply(pattern string) *HeldReply {
	p.t.Helper()
	held := &HeldReply{page: p, caught: make(chan *fetch.EventRequestPaused, 1)}
	replies := chromedp.Events(p.ctx, fetch.RequestPaused)
	call(p, fetch.Enable, fetch.EnableParams{
		Patterns: []*fetch.RequestPattern{{URLPattern: pattern, RequestStage: fetch.RequestStageResponse}},
	})
	go func() {
		holding := false
		for reply, err := range replies {
			switch {
			case err != nil:
				return
			case !holding && reply.Request.Method == "POST":
				holding = true
				held.caught <- &reply
			default: // an error means that the page has stopped waiting for it
				_, _ = chromedp.Call(p.ctx, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: reply.RequestID})
			}
		}
	}()
	return held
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
