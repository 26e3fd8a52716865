package sandbox_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/sandbox"
)

func TestAgainstStripesOpenAPIFile(t *testing.T) {
	t.Parallel()
	spec := loadSpec(t)
	t.Run("replies and events", func(t *testing.T) { checkRepliesAndEvents(t, spec) })
	t.Run("accepted parameters", func(t *testing.T) { checkParameters(t, spec) })
	t.Run("the check can fail", func(t *testing.T) {
		const valid = `"id":"re_1","object":"refund","amount":1,"created":1`
		refund := &schema{Ref: "refund"}
		require.NoError(t, spec.checkJSON(refund, `{`+valid+`,"currency":"usd"}`))
		for rest, says := range map[string]string{
			``:                                     "currency is missing",
			`,"currency":null`:                     "is null",
			`,"currency":"usd","colour":1`:         "colour is unknown",
			`,"currency":"usd","reason":"whim"`:    "not in its enum",
			`,"currency":"usd","metadata":{"a":1}`: "not string",
		} {
			assert.ErrorContains(t, spec.checkJSON(refund, `{`+valid+rest+`}`), says)
		}
	})
}

func checkRepliesAndEvents(t *testing.T, spec *spec) {
	p := start(t)
	called := map[string]bool{}
	call := func(route, id, form string) response {
		called[route] = true
		method, path, _ := strings.Cut(strings.Replace(route, "{id}", id, 1), " ")
		res, replies := p.do(method, p.url+path+"?"+form, "", keyed("")), spec.operation(t, route).Responses
		reply := replies["default"]
		if res.status == 200 {
			reply = replies["200"]
		}
		assert.NoError(t, spec.checkJSON(reply.Content["application/json"].Schema, res.body), "%s\n%s", route, res.body)
		return res
	}
	playPayments(p, call)
	playSessions(p, call)
	playReturns(p, call)
	assert.ElementsMatch(t, slices.Collect(maps.Keys(sandbox.Routes())), slices.Collect(maps.Keys(called)))

	p.drain()
	for _, sent := range p.inbox.all() {
		assert.NoError(t, spec.checkJSON(&schema{Ref: "event"}, sent.body), sent.body)
		assert.NoError(t, spec.check(&schema{Ref: sent.text("data.object.object")}, sent.at("data.object")), sent.body)
	}
	assert.ElementsMatch(t, sandbox.EventTypes, slices.Compact(slices.Sorted(slices.Values(p.inbox.types()))))
}

type caller func(route, id, form string) response

func playPayments(p *provider, call caller) {
	const create, confirm = "POST " + intents, "POST " + intents + "/{id}/confirm"
	id := p.ok(call(create, "", "amount=1000&currency=usd")).text("id")
	assert.Equal(p.t, 402, call(confirm, id, "payment_method="+declined).status)
	assert.Equal(p.t, 402, call(confirm, id, "off_session=true&payment_method="+challenged).status)
	p.ok(call(confirm, id, "payment_method="+challenged))
	p.ok(call(confirm, id, "return_url=http://127.0.0.1/"))
	require.NoError(p.t, p.Authenticate(id, false))
	p.ok(call("GET "+intents+"/{id}", id, "expand[]=latest_charge"))
	p.ok(call("POST "+intents+"/{id}/cancel", id, "cancellation_reason=abandoned"))
	assert.Equal(p.t, 400, call(confirm, id, "").status)
	assert.Equal(p.t, 404, call(confirm, "pi_none", "").status)
	for _, kind := range []sandbox.FaultKind{sandbox.Down, sandbox.RateLimited, sandbox.Stored500, sandbox.Processing} {
		p.fault(sandbox.Fault{Kind: kind, Times: 1})
		call(create, "", payForm("o", visa))
	}
	p.ok(call("GET "+intents, "", ""))
}

func playSessions(p *provider, call caller) {
	open := func() string { return p.ok(call("POST "+sessions, "", sessionForm)).text("id") }
	for _, outcome := range []sandbox.SessionOutcome{sandbox.Paid, sandbox.AsyncFailed} {
		id := open()
		require.NoError(p.t, p.CompleteSession(id, sandbox.AsyncPending))
		require.NoError(p.t, p.CompleteSession(id, outcome))
		p.ok(call("GET "+sessions+"/{id}", id, "expand[]=payment_intent"))
	}
	p.ok(call("POST "+sessions+"/{id}/expire", open(), ""))
	abandoned := open()
	p.submit(p.url+"/checkout/"+abandoned, "card="+declined)
	p.ExpireSessionsAt(time.Now().Add(25 * time.Hour))
	assert.Equal(p.t, "expired", call("GET "+sessions+"/{id}", abandoned, "").text("status"))
}

func playReturns(p *provider, call caller) {
	p.ok(call("POST /v1/refunds", "", "payment_intent="+p.pay("o", "pm_card_pendingRefund")))
	refund := p.ok(call("POST /v1/refunds", "", "metadata[a]=b&payment_intent="+p.pay("o", "pm_card_refundFail")))
	require.NoError(p.t, p.ResolveRefunds())
	p.ok(call("GET /v1/refunds/{id}", refund.text("id"), "expand[]=charge"))
	p.ok(call("GET /v1/refunds", "", ""))
	dispute, err := p.OpenDispute(refund.text("charge"))
	require.NoError(p.t, err)
	require.NoError(p.t, p.CloseDispute(dispute, true))
	require.NoError(p.t, p.AddBalanceNoise(2))
	p.ok(call("GET /v1/disputes/{id}", dispute, ""))
	p.ok(call("GET /v1/charges/{id}", refund.text("charge"), ""))
	p.ok(call("GET /v1/charges", "", "limit=100"))
	p.ok(call("GET /v1/balance_transactions", "", "limit=100&expand[]=data.source"))
}

func checkParameters(t *testing.T, spec *spec) {
	var beyondStripe []string
	for route, accepted := range sandbox.Routes() {
		op := spec.operation(t, route)
		all := &schema{Properties: map[string]*schema{}}
		for _, parameter := range op.Parameters {
			all.Properties[parameter.Name] = parameter.Schema
		}
		maps.Copy(all.Properties, op.RequestBody.Content["application/x-www-form-urlencoded"].Schema.Properties)
		for name := range strings.FieldsSeq(accepted) {
			if !takes(all, strings.FieldsFunc(name, func(r rune) bool { return r == '[' || r == ']' })) {
				beyondStripe = append(beyondStripe, route+" "+name)
			}
		}
	}
	assert.Equal(t, []string{"POST /v1/payment_intents/{id}/confirm metadata[*"}, beyondStripe, "docs/sandbox.md names the one exception")
}
