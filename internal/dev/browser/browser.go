// Package browser drives real Chromium for tests, as a person would: it waits for
// what it needs to appear, and clicks and types with real input events.
//
// One Chromium serves a whole test binary, whose TestMain calls Stop at the end.
package browser

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/needs"
)

// Screen widths in pixels.
const (
	Phone   = 375
	Desktop = 1280
)

// Only a failing test waits this long, so it can be generous to a busy machine.
const patience = time.Minute

var shared struct {
	once sync.Once
	ctx  context.Context
	stop context.CancelFunc
	err  error
}

func start(path string) {
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path),
		chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		// Each new device is a window, whose unseen address bar would cost more than the page.
		chromedp.Flag("disable-features", "Translate,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,PreloadTopChromeWebUI,SpareRendererForSitePerProcess"),
		chromedp.Flag("lang", "en-US"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium's sandbox refuses root
	})
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	shared.ctx, _ = chromedp.NewContext(allocator)
	shared.stop = stop
	shared.err = chromedp.Do(shared.ctx)
}

// Stop ends Chromium, if a test started it.
func Stop() {
	if shared.stop != nil {
		shared.stop()
	}
}

// Page is one tab. Its methods end the test when they fail.
type Page struct {
	t    testing.TB
	ctx  context.Context
	base string

	mu         sync.Mutex
	complaints []string
}

// New opens a tab with cookies and storage of its own, as on a new device, for the site
// at base. An uncaught exception, a console error, a missing asset or a violation of the
// Content-Security-Policy fails the test.
func New(t testing.TB, base string) *Page {
	t.Helper()
	path := needs.Chromium(t)
	shared.once.Do(func() { start(path) })
	require.NoError(t, shared.err, "start Chromium")
	return open(t, shared.ctx, base, chromedp.WithNewBrowserContext())
}

// NewTab opens another tab on the same device.
func (p *Page) NewTab() *Page { return open(p.t, p.ctx, p.base) }

func open(t testing.TB, parent context.Context, base string, options ...chromedp.ContextOption) *Page {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(parent, options...)
	p := &Page{t: t, ctx: ctx, base: base}
	t.Cleanup(func() {
		closeTab()
		p.mu.Lock()
		defer p.mu.Unlock()
		assert.Empty(t, p.complaints, "the browser's console")
	})
	require.NoError(t, chromedp.Do(ctx), "open a tab")

	console := chromedp.Console(ctx)
	go func() {
		for message, err := range console {
			if err == nil && isComplaint(message) {
				p.mu.Lock()
				p.complaints = append(p.complaints, message.String()+" at "+message.URL)
				p.mu.Unlock()
			}
		}
	}()
	p.Resize(Desktop, 900)
	return p
}

// ExpectComplaint waits for a console error that contains text, and excuses it.
func (p *Page) ExpectComplaint(text string) {
	p.t.Helper()
	require.Eventually(p.t, func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		before := len(p.complaints)
		p.complaints = slices.DeleteFunc(p.complaints, func(c string) bool { return strings.Contains(c, text) })
		return len(p.complaints) < before
	}, patience, pollInterval, "no console error says %q", text)
}

// Chromium logs every refused request as an error, but a refusal by the API is
// ordinary. Of the network's errors only those of an asset count.
func isComplaint(m chromedp.ConsoleMessage) bool {
	if m.Source == "network" {
		return strings.Contains(m.URL, "/static/") && strings.Contains(m.Text, "status of")
	}
	return m.Type == chromedp.ConsoleError || m.IsException()
}

func (p *Page) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	require.NoError(p.t, chromedp.Do(ctx, steps...))
}
