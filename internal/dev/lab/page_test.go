package lab_test

import (
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"

	"github.com/oncecart/oncecart/internal/dev/browser"
	"github.com/oncecart/oncecart/internal/dev/testkit"
)

func TestAReaderRunsAnExperimentAndStepsThroughIt(t *testing.T) {
	t.Parallel()
	const current = ".timeline [aria-current]"
	page := browser.New(t, testkit.NewShop(t, testkit.Demo(), testkit.NoWorkers()).Instances[0].URL)

	page.Open("/lab#two-tabs")
	page.See("h1", "Two tabs")
	page.See(".quotes.bad", "func naiveCheckOut")
	page.See(".quotes.good", "status = 'ACTIVE' AND version = $2")

	page.Click("#run")
	page.See(".verdict.bad", "Naive code broke")
	page.See(".verdict.good", "One cart became 1 order.")
	page.See(".step.wait", "Waits for Tab 1")
	assert.Len(t, page.Texts("#rows tbody tr"), 2+1, "the orders of both sides")
	page.Inspect("lab")

	page.Click(".timeline button[aria-keyshortcuts=ArrowRight]")
	page.See(current, "Idempotency-Key: key-A")
	page.Press(kb.ArrowRight + kb.ArrowRight)
	page.See(current, "SELECT status FROM carts WHERE id = $1")
	page.See(current, "$1 = alice-cart")
	page.Inspect("lab-stepping")
	page.Press(kb.End)
	page.See(current, "201 Created")

	page.Click("#next")
	page.See("h1", "A lost reply")
	assert.Empty(t, page.Texts(".verdict"), "the last experiment's verdicts")
}
