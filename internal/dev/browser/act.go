package browser

import (
	"strings"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// Open goes to a path of the site, or to a whole URL.
func (p *Page) Open(address string) {
	p.t.Helper()
	if strings.HasPrefix(address, "/") {
		address = p.base + address
	}
	p.do(chromedp.Navigate(address))
}

// Reload reloads the page.
func (p *Page) Reload() {
	p.t.Helper()
	p.navigate(`location.reload()`)
}

// Back presses the browser's Back button.
func (p *Page) Back() {
	p.t.Helper()
	p.navigate(`history.back()`)
}

// navigate waits for another document rather than for a load event, which a page
// restored from the back-forward cache never fires.
func (p *Page) navigate(statement string) {
	p.t.Helper()
	left := Eval[float64](p, `() => { setTimeout(() => `+statement+`); return performance.timeOrigin }`)
	p.WaitFor(`(left) => performance.timeOrigin !== left`, left)
}

// Resize sets the size of the window's content.
func (p *Page) Resize(width, height int64) {
	p.t.Helper()
	p.do(chromedp.EmulateViewport(width, height))
}

// Click clicks the first visible element that matches selector.
func (p *Page) Click(selector string) {
	p.t.Helper()
	x, y := p.aim(selector)
	p.do(chromedp.MouseClickXY(x, y))
}

// DoubleClick clicks twice in the same place, whatever the first click did.
func (p *Page) DoubleClick(selector string) {
	p.t.Helper()
	x, y := p.aim(selector)
	p.do(chromedp.MouseClickXY(x, y), chromedp.MouseClickXY(x, y, chromedp.ClickCount(2)))
}

// aim waits until an element is enabled, uncovered and at rest, and returns its middle.
func (p *Page) aim(selector string) (x, y float64) {
	p.t.Helper()
	middle := await[[2]float64](p, selector+" to be clickable", `async (selector) => {
		const target = [...document.querySelectorAll(selector)].find((e) => e.checkVisibility());
		if (!target || target.matches(":disabled")) return null;
		target.scrollIntoView({ block: "center", behavior: "instant" });
		const middle = () => {
			const box = target.getClientRects()[0];
			return [box.x + box.width / 2, box.y + box.height / 2];
		};
		const before = middle();
		await new Promise((next) => requestAnimationFrame(() => requestAnimationFrame(next)));
		return String(before) === String(middle()) && target.contains(document.elementFromPoint(...before)) && before;
	}`, selector)
	return middle[0], middle[1]
}

// Type replaces what a field holds with text. A final "\r" presses Enter.
func (p *Page) Type(selector, text string) {
	p.t.Helper()
	await[bool](p, selector+" to take the focus", `(selector) => {
		const field = document.querySelector(selector);
		field?.focus();
		field?.select();
		return document.activeElement === field;
	}`, selector)
	// As one edit, since a round trip for every key makes a long form slow.
	typed, enter := strings.CutSuffix(text, kb.Enter)
	if typed == "" {
		p.Press(kb.Backspace)
	} else {
		call(p, input.InsertText, input.InsertTextParams{Text: typed})
	}
	if enter {
		p.Press(kb.Enter)
	}
}

// Press sends keys to whatever has the focus. Package kb names the special ones.
func (p *Page) Press(keys string) {
	p.t.Helper()
	p.do(chromedp.KeyEvent(keys))
}

// Select picks the option of a drop-down list that has value.
func (p *Page) Select(selector, value string) {
	p.t.Helper()
	await[bool](p, "the option "+value+" in "+selector, `(selector, value) => {
		const list = document.querySelector(selector);
		if (!list?.checkVisibility() || ![...list.options].some((option) => option.value === value)) return false;
		list.value = value;
		for (const type of ["input", "change"]) list.dispatchEvent(new Event(type, { bubbles: true }));
		return true;
	}`, selector, value)
}

// Upload chooses a file in a file field.
func (p *Page) Upload(selector, path string) {
	p.t.Helper()
	p.See(selector, "")
	p.do(chromedp.SetUploadFiles(chromedp.CSS(selector), []string{path}))
}
