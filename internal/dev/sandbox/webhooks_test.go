package sandbox_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/stripe/stripe-go/v85/webhook"

	"github.com/oncecart/oncecart/internal/dev/sandbox"
)

// stillQueued checks that a drain does not end.
func (p *provider) stillQueued() {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.t.Context(), 50*time.Millisecond)
	defer cancel()
	require.ErrorIs(p.t, p.DrainWebhooks(ctx), context.DeadlineExceeded)
	assert.Empty(p.t, p.inbox.all())
}

func TestStripesLibraryAcceptsASignatureForEachSecret(t *testing.T) {
	t.Parallel()
	p := start(t, func(c *sandbox.Config) { c.WebhookSecret = "whsec_old, whsec_new" })
	id := p.pay("o", visa)
	p.drain()
	sent := p.inbox.all()[0]

	for _, secret := range []string{"whsec_old", "whsec_new"} {
		event, err := webhook.ConstructEvent([]byte(sent.body), sent.header.Get("Stripe-Signature"), secret)
		require.NoError(t, err)
		assert.Equal(t, id, event.Data.Object["id"])
	}
	_, err := webhook.ConstructEvent([]byte(sent.body), sent.header.Get("Stripe-Signature"), "whsec_other")
	assert.ErrorIs(t, err, webhook.ErrNoValidSignature)
}

func TestAWebhookIsRetriedUntilItIsAccepted(t *testing.T) {
	t.Parallel()
	p := start(t)
	p.inbox.refusing.Store(true)
	p.pay("o", visa)
	p.eventually(func() bool { return p.inbox.refused.Load() >= 2 })

	p.inbox.refusing.Store(false)
	p.drain()

	assert.Equal(t, []string{"payment_intent.succeeded"}, p.inbox.types())
}

func TestADroppedWebhookCanBeRedelivered(t *testing.T) {
	t.Parallel()
	p := start(t)
	p.fault(sandbox.Fault{Kind: sandbox.DropWebhook, EventType: "payment_intent.succeeded"})
	p.pay("o", visa)
	p.drain()
	require.Empty(t, p.inbox.all())

	require.NoError(t, p.Redeliver(p.Events("o")[0].ID))
	p.drain()

	assert.Len(t, p.inbox.all(), 1)
}

func TestARepeatedWebhookIsTheSameEvent(t *testing.T) {
	t.Parallel()
	p := start(t)
	p.fault(sandbox.Fault{Kind: sandbox.RepeatWebhook})
	p.pay("o", visa)
	p.drain()

	sent := p.inbox.all()
	require.Len(t, sent, 2)
	assert.Equal(t, sent[0].body, sent[1].body)
}

func TestADelayedWebhookWaits(t *testing.T) {
	t.Parallel()
	p := start(t)
	p.fault(sandbox.Fault{Kind: sandbox.DelayWebhook, OrderID: "late", DelayMS: forever})
	p.fault(sandbox.Fault{Kind: sandbox.DelayWebhook, OrderID: "soon", DelayMS: 1})
	p.pay("late", visa)
	p.stillQueued()

	p.pay("soon", visa)

	p.eventually(func() bool { return len(p.inbox.all()) == 1 })
}

func TestAReorderedWebhookIsOvertaken(t *testing.T) {
	t.Parallel()
	p := start(t)
	p.fault(sandbox.Fault{Kind: sandbox.ReorderWebhook, Times: 1, DelayMS: forever})
	require.NoError(t, p.Authenticate(p.pay("o", challenged), true))
	p.drain()
	assert.Equal(t, []string{"payment_intent.succeeded", "payment_intent.requires_action"}, p.inbox.types())

	p.fault(sandbox.Fault{Kind: sandbox.ReorderWebhook, Times: 1, DelayMS: 1})
	p.pay("alone", visa)
	p.drain()
	assert.Len(t, p.inbox.all(), 3)
	assert.Equal(t, 1, p.Fired()[sandbox.ReorderWebhook], "an event that nothing overtook was only late")
}

func TestHeldWebhooksWaitForTheirRelease(t *testing.T) {
	t.Parallel()
	p := start(t)
	p.HoldWebhooks()
	p.pay("o", visa)
	p.stillQueued()

	p.ReleaseWebhooks()
	p.drain()

	assert.Len(t, p.inbox.all(), 1)
}

func TestEventsWithNoURLAreNeverSent(t *testing.T) {
	t.Parallel()
	p := start(t)
	p.SetWebhookURL("")
	p.pay("unheard", visa)
	p.SetWebhookURL(p.config.WebhookURL)
	heard := p.pay("heard", visa)
	p.drain()

	require.Len(t, p.inbox.all(), 1)
	assert.Equal(t, heard, p.inbox.all()[0].text("data.object.id"))
}
