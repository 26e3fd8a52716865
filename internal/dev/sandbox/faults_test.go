package sandbox_test

import (
	"context"
	"encoding/json"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/sandbox"
)

func TestEachFaultAndTheRetryAfterIt(t *testing.T) {
	t.Parallel()
	const cut = 0 // no status arrives
	for name, c := range map[string]struct {
		fault                     sandbox.Fault
		status, charges           int
		retryStatus, retryCharges int
		replayed                  bool
	}{
		"slow":            {sandbox.Fault{Kind: sandbox.Slow, DelayMS: 1}, 200, 1, 200, 1, true},
		"down":            {sandbox.Fault{Kind: sandbox.Down}, 503, 0, 200, 1, false},
		"rate limited":    {sandbox.Fault{Kind: sandbox.RateLimited}, 429, 0, 200, 1, false},
		"lost reply":      {sandbox.Fault{Kind: sandbox.LoseReply}, cut, 1, 200, 1, true},
		"garbled":         {sandbox.Fault{Kind: sandbox.Garbled}, 200, 1, 200, 1, true},
		"500, not done":   {sandbox.Fault{Kind: sandbox.Stored500}, 500, 0, 500, 0, true},
		"500, done":       {sandbox.Fault{Kind: sandbox.Stored500, Done: true}, 500, 1, 500, 1, true},
		"key in use":      {sandbox.Fault{Kind: sandbox.KeyInUse}, 409, 1, 200, 1, true},
		"key kept in use": {sandbox.Fault{Kind: sandbox.KeyInUse, DelayMS: forever}, 409, 0, 409, 0, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := start(t)
			c.fault.Operation, c.fault.OrderID, c.fault.Times = sandbox.ConfirmIntent, "o", 1
			p.fault(c.fault)
			// These calls also leave a connection to reuse, on which Go resends.
			other := p.ok(p.post(intents, intentForm("other", visa))).text("id")
			p.ok(p.postKeyed("other", intents+"/"+other+"/confirm", ""))
			confirm := intents + "/" + p.ok(p.post(intents, intentForm("o", visa))).text("id") + "/confirm"
			require.Empty(t, p.Fired())

			res, err := p.try(t.Context(), "POST", p.url+confirm, "", keyed("k"))
			assert.Equal(t, c.status, res.status)
			assert.Equal(t, c.status == cut, err != nil)
			assert.Equal(t, c.status != cut && c.fault.Kind != sandbox.Garbled, json.Valid([]byte(res.body)))
			assert.Len(t, p.Charges("o"), c.charges)

			retry := p.postKeyed("k", confirm, "")
			assert.Equal(t, c.retryStatus, retry.status)
			assert.Equal(t, c.replayed, retry.replayed())
			assert.Len(t, p.Charges("o"), c.retryCharges)
			assert.Equal(t, map[sandbox.FaultKind]int{c.fault.Kind: 1}, p.Fired())
		})
	}
}

func TestADelayedCallCompletesWithoutItsClient(t *testing.T) {
	t.Parallel()
	for _, kind := range []sandbox.FaultKind{sandbox.Slow, sandbox.KeyInUse} {
		p := start(t)
		p.fault(sandbox.Fault{Kind: kind, DelayMS: 200})
		ctx, giveUp := context.WithCancel(t.Context())
		p.SetHooks(sandbox.Hooks{Before: func(sandbox.Call) { giveUp() }})

		_, _ = p.try(ctx, "POST", p.url+intents, payForm("o", visa), keyed("k"))

		p.eventually(func() bool { return len(p.Charges("o")) == 1 })
		giveUp()
	}
}

func TestProcessingRepliesAfterTheWebhookOfTheSuccess(t *testing.T) {
	t.Parallel()
	p := start(t)
	p.fault(sandbox.Fault{Kind: sandbox.Processing, Times: 1})
	require.Equal(t, 402, p.post(intents, payForm("declined", declined)).status, "a decline does not use the rule up")

	res := p.ok(p.post(intents, payForm("o", visa)))

	assert.Contains(t, p.inbox.types(), "payment_intent.succeeded")
	assert.Equal(t, "processing", res.text("status"))
	assert.Equal(t, "succeeded", p.get(intents+"/"+res.text("id")).text("status"))
}

func TestASeedPicksTheSameCalls(t *testing.T) {
	t.Parallel()
	run := func(seed uint64) (statuses []int) {
		p := start(t)
		p.fault(sandbox.Fault{Kind: sandbox.Down, Operation: sandbox.AnyOperation, Probability: 0.5, Seed: seed})
		for range 30 {
			statuses = append(statuses, p.get(intents).status)
		}
		return statuses
	}
	first := run(1)
	assert.Subset(t, first, []int{200, 503})
	assert.Equal(t, first, run(1))
	assert.NotEqual(t, first, run(2))
}

func TestARuleThatCouldNeverFireIsRefused(t *testing.T) {
	t.Parallel()
	p := start(t)
	for _, f := range []sandbox.Fault{
		{Kind: "explode"},
		{Kind: sandbox.Slow},
		{Kind: sandbox.Down, Operation: "create_unicorn"},
		{Kind: sandbox.Down, EventType: "refund.created"},
		{Kind: sandbox.Down, Times: -1},
		{Kind: sandbox.Down, Probability: 1.5},
		{Kind: sandbox.DropWebhook, Operation: sandbox.GetIntent},
		{Kind: sandbox.DropWebhook, EventType: "refund.creatd"},
	} {
		assert.Error(t, p.AddFault(f), "%+v", f)
	}
}

func TestHooksRunAroundTheOperationAndMayUseTheSandbox(t *testing.T) {
	t.Parallel()
	p := start(t)
	charges := make(chan int, 2)
	p.SetHooks(sandbox.Hooks{
		Before: func(c sandbox.Call) { charges <- len(p.Charges(c.OrderID)) },
		After: func(c sandbox.Call) {
			charges <- len(p.Charges(c.OrderID))
			panic(http.ErrAbortHandler)
		},
	})

	_, err := p.try(t.Context(), "POST", p.url+intents, payForm("o", visa), keyed("k"))

	require.Error(t, err)
	assert.Equal(t, []int{0, 1}, []int{<-charges, <-charges})
	call := p.Calls()[0]
	assert.Equal(t, []any{sandbox.CreateIntent, "k", "1000", 200}, []any{call.Operation, call.Key, call.Form.Get("amount"), call.Status})
}

func TestAnotherProcessControlsTheSandbox(t *testing.T) {
	t.Parallel()
	p := start(t)
	control := func(path, body string) response { return p.ok(p.post("/sandbox/"+path, body)) }
	assert.Equal(t, 401, p.visit(p.url+"/sandbox/ledger").status)
	assert.Equal(t, 400, p.post("/sandbox/faults", `{"kind":"down","tiems":1}`).status)
	assert.Equal(t, 404, p.post("/sandbox/charges/ch_none/refund", "").status)

	control("faults", `{"kind":"down","operation":"list_balance"}`)
	assert.Equal(t, 503, p.get("/v1/balance_transactions").status)
	p.ok(p.do("DELETE", p.url+"/sandbox/faults", "", keyed("")))
	control("keys/forget", "")
	assert.JSONEq(t, `{"down":1,"forget_keys":1}`, p.get("/sandbox/faults/fired").body)

	charge := control("charges", `{"amount":900,"currency":"usd","metadata":{"order_id":"o"}}`).text("id")
	control("charges/"+charge+"/alter", `{"amount":800}`)
	control("charges/"+charge+"/refund", `{"amount":100}`)
	control("disputes/"+control("charges/"+charge+"/dispute", "").text("id")+"/close", `{"won":true}`)
	var ledger []sandbox.Charge
	require.NoError(t, json.Unmarshal([]byte(p.get("/sandbox/ledger").body), &ledger))
	assert.Equal(t, p.Charges("o"), ledger)
	assert.EqualValues(t, 700, ledger[0].Kept())

	session, _ := p.newSession("hosted")
	control("sessions/"+session+"/complete", `{"outcome":"paid"}`)
	control("intents/"+p.pay("challenged", challenged)+"/authenticate", `{"pass":true}`)
	assert.Equal(t, true, p.get("/sandbox/orders/hosted/charges").at("0.succeeded"))
	assert.Equal(t, "succeeded", p.get("/sandbox/orders/challenged/intents").text("0.status"))

	control("events/"+p.get("/sandbox/orders/o/events").text("0.id")+"/redeliver", "")
	control("webhooks/drain", "")
	assert.Len(t, p.inbox.all(), len(p.Events(""))+1)
}
