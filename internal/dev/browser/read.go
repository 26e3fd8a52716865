package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

const pollInterval = 25 * time.Millisecond

// Eval calls a JavaScript function in the page with args, and returns what it resolves to.
func Eval[T any](p *Page, function string, args ...any) T {
	p.t.Helper()
	result, err := evaluate[T](p, function, args)
	require.NoError(p.t, err)
	return result
}

func evaluate[T any](p *Page, function string, args []any) (result T, err error) {
	encoded, err := json.Marshal(append([]any{}, args...))
	if err != nil {
		return result, err
	}
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	return chromedp.Run(ctx, chromedp.Evaluate[T](fmt.Sprintf("(%s)(...%s)", function, encoded), chromedp.EvalAwaitPromise))
}

// await calls function in a loaded page until it returns something truthy. It polls
// from outside the page, so it carries on across navigations.
func await[T any](p *Page, what, function string, args ...any) T {
	p.t.Helper()
	guarded := fmt.Sprintf(`async (...args) => (document.readyState === "complete" && await (%s)(...args)) || null`, function)
	for deadline := time.Now().Add(patience); ; time.Sleep(pollInterval) {
		result, err := evaluate[*T](p, guarded, args)
		if err == nil && result != nil {
			return *result
		}
		if time.Now().After(deadline) {
			seen, _ := evaluate[string](p, `() => location.href + "\n" + document.body.innerText`, nil)
			p.t.Fatalf("gave up waiting for %s (last error: %v) on %s", what, err, seen)
		}
	}
}

// WaitFor waits until a JavaScript function, called with args, returns something truthy.
func (p *Page) WaitFor(function string, args ...any) {
	p.t.Helper()
	await[any](p, fmt.Sprint(function, args), function, args...)
}

// See waits until a visible element that matches selector shows text.
func (p *Page) See(selector, text string) {
	p.t.Helper()
	await[bool](p, fmt.Sprintf("%q in %s", text, selector), `(selector, text) =>
		[...document.querySelectorAll(selector)].some((e) => e.checkVisibility() && e.innerText.includes(text))`,
		selector, text)
}

// Text waits for a visible element that matches selector, and returns its text.
func (p *Page) Text(selector string) string {
	p.t.Helper()
	p.See(selector, "")
	return p.Texts(selector)[0]
}

// Texts returns the text of each element that matches selector and is visible now.
func (p *Page) Texts(selector string) []string {
	p.t.Helper()
	return Eval[[]string](p, `(selector) =>
		[...document.querySelectorAll(selector)].filter((e) => e.checkVisibility()).map((e) => e.innerText.trim())`, selector)
}

// Value returns what a field holds.
func (p *Page) Value(selector string) string {
	p.t.Helper()
	p.See(selector, "")
	return Eval[string](p, `(selector) => document.querySelector(selector).value`, selector)
}

// Path returns the path of the page's address.
func (p *Page) Path() string {
	p.t.Helper()
	return await[string](p, "a page", `() => location.pathname`)
}
