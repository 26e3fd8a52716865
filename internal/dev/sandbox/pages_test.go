package sandbox_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/sandbox"
)

func (r response) location() string { return r.header.Get("Location") }

func TestTheHostedPageTakesAnotherCardAfterADeclineAndChargesOnce(t *testing.T) {
	t.Parallel()
	p := start(t)
	id, page := p.newSession("o")
	shown := p.ok(p.visit(page)).body
	for _, part := range []string{"10.00 USD", "&lt;b&gt;Mug", "not Stripe", `href="http://127.0.0.1/cart"`} {
		assert.Contains(t, shown, part)
	}
	unknown := p.submit(page, "card="+visa+"&number=4111111111111111")
	assert.Equal(t, 400, unknown.status)
	assert.NotContains(t, unknown.body, "4111")
	assert.Nil(t, p.get(sessions+"/"+id).at("payment_intent"))

	assert.Contains(t, p.submit(page, "number=4000+0000+0000+9995").body, "Your card has insufficient funds.")
	intent := p.get(sessions + "/" + id).text("payment_intent")
	assert.Equal(t, 400, p.post(intents+"/"+intent+"/cancel", "").status)
	assert.Equal(t, 400, p.post(intents+"/"+intent+"/confirm", "payment_method="+visa).status)
	for range 2 {
		assert.Equal(t, "http://127.0.0.1/done/"+id, p.submit(page, "card="+visa).location())
	}

	session := p.get(sessions + "/" + id + "?expand[]=payment_intent")
	assert.Equal(t, "paid", session.text("payment_status"))
	assert.Equal(t, map[string]any{"order_id": "o"}, session.at("payment_intent.metadata"), "the session's own is not copied")
	assert.Len(t, p.Charges("o"), 1)
	assert.Equal(t, 400, p.post(sessions+"/"+id+"/expire", "").status)
}

func TestThreeDSecureOnTheHostedPage(t *testing.T) {
	t.Parallel()
	p := start(t)
	id, page := p.newSession("o")

	challenge := p.submit(page, "card="+challenged).location()
	assert.Equal(t, page, p.submit(challenge, "result=fail").location())
	assert.Contains(t, p.visit(page).body, "failed 3-D Secure")
	p.submit(page, "card="+challenged)

	assert.Equal(t, "http://127.0.0.1/done/"+id, p.submit(challenge, "result=pass").location())
	assert.Len(t, p.Charges("o"), 1)
}

func TestAnExpiredSessionCannotBePaidFromAnOpenTab(t *testing.T) {
	t.Parallel()
	p := start(t)
	id, page := p.newSession("o")
	challenge := p.submit(page, "card="+challenged).location()

	p.ok(p.post(sessions+"/"+id+"/expire", ""))

	assert.Equal(t, page, p.submit(challenge, "result=pass").location())
	assert.Equal(t, 410, p.submit(page, "card="+visa).status)
	require.Error(t, p.CompleteSession(page, sandbox.Paid))
	assert.Empty(t, p.Ledger())
}

func TestAChallengeEndsOnceAndReturnsToTheShop(t *testing.T) {
	t.Parallel()
	p := start(t)
	for result, status := range map[string]string{"pass": "succeeded", "fail": "requires_payment_method", "cancel": "canceled"} {
		pi := p.ok(p.post(intents, payForm(result, challenged)+"&return_url=http://127.0.0.1/back%3Forder%3D7"))
		challenge, path := pi.text("next_action.redirect_to_url.url"), intents+"/"+pi.text("id")
		assert.Contains(t, p.ok(p.visit(challenge)).body, "10.00 USD")
		if result == "cancel" {
			p.ok(p.post(path+"/cancel", ""))
		} else {
			p.submit(challenge, "result="+result)
		}

		again := p.submit(challenge, "result=pass")

		assert.Contains(t, again.location(), "http://127.0.0.1/back?order=7&payment_intent="+pi.text("id"))
		assert.Equal(t, status, p.get(path).text("status"))
	}
	assert.Len(t, p.Ledger(), 1)
}

func TestACompleteSessionMayStillBeUnpaid(t *testing.T) {
	t.Parallel()
	p := start(t)
	for outcome, event := range map[sandbox.SessionOutcome]string{
		sandbox.Paid: "checkout.session.async_payment_succeeded", sandbox.AsyncFailed: "checkout.session.async_payment_failed",
	} {
		id, _ := p.newSession(string(outcome))
		require.NoError(t, p.CompleteSession(id, sandbox.AsyncPending))
		waiting := p.get(sessions + "/" + id)
		assert.Equal(t, "complete unpaid", waiting.text("status")+" "+waiting.text("payment_status"))

		require.NoError(t, p.CompleteSession(id, outcome))

		assert.Contains(t, p.eventTypes(string(outcome)), event)
		assert.Error(t, p.CompleteSession(id, sandbox.Paid), "it has ended")
	}
	assert.Len(t, p.Charges(string(sandbox.Paid)), 1)
	assert.Empty(t, p.Charges(string(sandbox.AsyncFailed)))
}
