package sandbox_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/sandbox"
)

func TestAKeyReplaysItsFirstReplyEvenAfterTheObjectChanged(t *testing.T) {
	t.Parallel()
	p := start(t)
	first := p.ok(p.postKeyed("k", intents, intentForm("o", visa)))
	p.ok(p.post(intents+"/"+first.text("id")+"/confirm", ""))

	again := p.postKeyed("k", intents, intentForm("o", visa))

	assert.False(t, first.replayed())
	assert.True(t, again.replayed())
	assert.Equal(t, first.body, again.body)
	assert.Equal(t, "requires_confirmation", again.text("status"))
	assert.Len(t, p.Intents("o"), 1)
}

func TestAKeyIsTiedToItsEndpointAndParameters(t *testing.T) {
	t.Parallel()
	p := start(t)
	a, b := p.ok(p.post(intents, intentForm("a", visa))), p.ok(p.post(intents, intentForm("b", visa)))
	p.ok(p.postKeyed("k", intents+"/"+a.text("id")+"/confirm", ""))

	for _, res := range []response{
		p.postKeyed("k", intents+"/"+b.text("id")+"/confirm", ""),
		p.postKeyed("k", intents+"/"+a.text("id")+"/confirm", "payment_method="+visa),
	} {
		assert.Equal(t, 400, res.status)
		assert.Equal(t, "idempotency_error", res.text("error.type"))
	}
	assert.Empty(t, p.Charges("b"))
}

func TestADeclineIsStoredAndABadParameterIsNot(t *testing.T) {
	t.Parallel()
	p := start(t)
	assert.Equal(t, 400, p.postKeyed("k", intents, "amount=1&currency=usd").status)
	assert.Equal(t, 400, p.postKeyed(strings.Repeat("k", 256), intents, intentForm("o", visa)).status)

	first, again := p.postKeyed("k", intents, payForm("o", declined)), p.postKeyed("k", intents, payForm("o", declined))

	assert.Equal(t, 402, first.status)
	assert.Equal(t, 402, again.status)
	assert.True(t, again.replayed())
	assert.Len(t, p.Ledger(), 1)
}

func TestATwinOfACallInFlightGetsAConflict(t *testing.T) {
	t.Parallel()
	p := start(t)
	p.fault(sandbox.Fault{Kind: sandbox.Slow, DelayMS: forever, Times: 1})
	first := make(chan response)
	go func() { first <- p.postKeyed("k", intents, payForm("o", visa)) }()
	p.eventually(func() bool { return p.Fired()[sandbox.Slow] == 1 })

	twin := p.postKeyed("k", intents, payForm("o", visa))

	assert.Equal(t, 409, twin.status)
	assert.Equal(t, "idempotency_key_in_use", twin.text("error.code"))
	require.NoError(t, p.Close())
	assert.Equal(t, 503, (<-first).status)
	assert.Empty(t, p.Charges("o"))
}

func TestRacedCallsChargeOnce(t *testing.T) {
	t.Parallel()
	p := start(t)
	id := p.ok(p.post(intents, intentForm("one-intent", visa))).text("id")

	var racers sync.WaitGroup
	for i := range 20 {
		racers.Go(func() { p.postKeyed("k", intents, payForm("one-key", visa)) })
		racers.Go(func() { p.postKeyed(fmt.Sprint(i), intents+"/"+id+"/confirm", "") })
	}
	racers.Wait()

	assert.Len(t, p.Charges("one-key"), 1)
	assert.Len(t, p.Charges("one-intent"), 1)
}

func TestAForgottenKeyRefundsTwice(t *testing.T) {
	t.Parallel()
	p := start(t)
	form := "amount=300&payment_intent=" + p.pay("o", visa)
	p.ok(p.postKeyed("k", "/v1/refunds", form))
	p.ok(p.postKeyed("k", "/v1/refunds", form))
	require.Len(t, p.Refunds("o"), 1)

	require.NoError(t, p.ForgetKeys())
	p.ok(p.postKeyed("k", "/v1/refunds", form))

	assert.EqualValues(t, 400, p.Charges("o")[0].Kept())
}
