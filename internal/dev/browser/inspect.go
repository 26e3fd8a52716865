package browser

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/needs"
)

// Inspect checks the page as it stands, on a phone and on a desktop: axe-core must find
// nothing, and the page must not scroll sideways. Where SCREENSHOT_DIR is set, it also
// saves a picture at each width, under name.
func (p *Page) Inspect(name string) {
	p.t.Helper()
	for _, width := range []int64{Phone, Desktop} {
		p.Resize(width, 900)
		where := fmt.Sprintf("%s-%d", name, width)
		assert.Empty(p.t, p.violations(), "axe-core on %s", where)
		assert.LessOrEqual(p.t, Eval[int64](p, `() => document.documentElement.scrollWidth`), width, "the width of %s", where)
		if folder := os.Getenv("SCREENSHOT_DIR"); folder != "" {
			p.Screenshot(filepath.Join(folder, where+".png"))
		}
	}
}

func (p *Page) violations() []string {
	p.t.Helper()
	if !Eval[bool](p, `() => "axe" in window`) {
		axe, err := os.ReadFile(needs.File(p.t, "axe.min.js"))
		require.NoError(p.t, err)
		p.do(chromedp.Evaluate[chromedp.Void](string(axe)))
	}
	// Preloading would fetch the stylesheets again, for a rule that is off by default.
	return Eval[[]string](p, `async () => {
		const { violations } = await axe.run({ preload: false, resultTypes: ["violations"] });
		return violations.flatMap((rule) => rule.nodes.map((node) => [rule.id, node.target, node.failureSummary].join(": ")));
	}`)
}

// Screenshot saves the whole page as a PNG, or the window if a dialog covers the page.
func (p *Page) Screenshot(path string) {
	p.t.Helper()
	whole := Eval[bool](p, `async () => {
		for (const image of document.images) image.loading = "eager";
		await Promise.allSettled([...document.images].map((image) => image.decode()));
		if (document.querySelector(":modal")) return false;
		scrollTo(0, 0);
		return true;
	}`)
	shot := call(p, page.CaptureScreenshot, page.CaptureScreenshotParams{CaptureBeyondViewport: &whole})
	require.NoError(p.t, os.MkdirAll(filepath.Dir(path), 0o750))
	require.NoError(p.t, os.WriteFile(path, shot.Data, 0o600))
}
