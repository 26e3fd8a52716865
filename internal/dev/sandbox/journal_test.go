package sandbox_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/sandbox"
)

func withStateFile(t *testing.T) func(*sandbox.Config) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "state.jsonl")
	return func(c *sandbox.Config) { c.StateFile = path }
}

func TestARestartKeepsTheBooksAndFinishesTheWork(t *testing.T) {
	t.Parallel()
	p := start(t, withStateFile(t))
	paid := p.postKeyed("paid", intents, payForm("o", "pm_card_pendingRefund"))
	refusal := p.postKeyed("declined", intents, payForm("d", declined))
	session, _ := p.newSession("hosted")
	p.drain()
	p.HoldWebhooks()
	p.HoldRefunds(true)
	p.ok(p.post("/v1/refunds", "payment_intent="+paid.text("id")))
	report := p.get("/v1/balance_transactions").body

	p.restart()

	assert.Equal(t, paid.body, p.postKeyed("paid", intents, payForm("o", "pm_card_pendingRefund")).body)
	assert.Equal(t, refusal.body, p.postKeyed("declined", intents, payForm("d", declined)).body)
	assert.Equal(t, report, p.get("/v1/balance_transactions").body)
	p.eventually(func() bool { return p.Refunds("o")[0].Status == "succeeded" })
	p.drain()
	assert.ElementsMatch(t, []string{
		"payment_intent.succeeded", "payment_intent.payment_failed", "refund.created", "charge.refunded", "refund.updated",
	}, p.inbox.types(), "each event is delivered, and none twice")
	p.submit(p.url+"/checkout/"+session, "number=4242424242424242")
	assert.Len(t, p.Charges("hosted"), 1)

	state, err := os.ReadFile(p.config.StateFile)
	require.NoError(t, err)
	assert.NotContains(t, string(state), "42424242")
}

func TestATornLastLineLosesItsWholeOperationAndNoOther(t *testing.T) {
	t.Parallel()
	p := start(t, withStateFile(t), func(c *sandbox.Config) { c.WebhookURL = "" })
	p.pay("whole", visa)
	p.ok(p.postKeyed("k", intents, payForm("torn", visa)))
	require.NoError(t, p.Close())
	file, err := os.Stat(p.config.StateFile)
	require.NoError(t, err)
	require.NoError(t, os.Truncate(p.config.StateFile, file.Size()-40))

	p.boot()
	require.Empty(t, p.Intents("torn"))
	assert.False(t, p.ok(p.postKeyed("k", intents, payForm("torn", visa))).replayed())
	p.restart()

	assert.Len(t, p.Charges("whole"), 1)
	assert.Len(t, p.Charges("torn"), 1)
}

func TestSomeOtherFileIsRefusedAndLeftAlone(t *testing.T) {
	t.Parallel()
	for _, content := range []string{"notes\nand more\n", "notes with no newline"} {
		path := filepath.Join(t.TempDir(), "notes")
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))

		_, err := sandbox.New(sandbox.Config{SecretKey: secretKey, StateFile: path})

		require.ErrorContains(t, err, "line 1 is not a sandbox record")
		after, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, content, string(after))
	}
}
