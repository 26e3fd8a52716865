package lab

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/stripe/stripe-go/v85/webhook"

	"github.com/oncecart/oncecart/internal/dev/sandbox"
)

// request is what a story sends. Each route reads the fields that it needs.
type request struct {
	from, to              shopper
	key                   string
	cart, checkout, order uuid.UUID
	card                  string
	amount                int64
	event                 *sandbox.Event
	form                  productForm

	ctx   context.Context
	stage *stage
	conn  *pgx.Conn // on the naive side
}

type productForm struct {
	name           string
	price, version int64
}

// route is something that both sides can be asked to do. The real side gets an
// HTTP request, or runs one turn of its background work.
type route struct {
	title string
	// pattern is the method and the path, in which {id} stands for the order's.
	pattern string
	body    func(request) object
	work    func(request) error
}

type object = map[string]any

var (
	placeOrder = &route{title: "Place the order", pattern: "POST /v1/orders", body: func(r request) object {
		if r.checkout == uuid.Nil {
			return object{"cart_id": r.cart}
		}
		return object{"cart_id": r.cart, "checkout_id": r.checkout}
	}}
	payByCard = &route{title: "Pay by card", pattern: "POST /v1/orders/{id}/payments", body: func(r request) object {
		return object{"method": "card", "payment_method": r.card}
	}}
	payByWallet = &route{title: "Pay from the wallet", pattern: "POST /v1/orders/{id}/payments", body: func(request) object {
		return object{"method": "wallet"}
	}}
	transfer = &route{title: "Send money", pattern: "POST /v1/wallet/transfers", body: func(r request) object {
		return object{"to_customer_id": r.to.id, "amount": r.amount}
	}}
	saveProduct = &route{title: "Save the form", pattern: "PUT /v1/admin/products/mug", body: func(r request) object {
		return object{"name": r.form.name, "price": r.form.price}
	}}
	shipOrder       = &route{title: "Ship the order", pattern: "POST /v1/admin/orders/{id}/ship"}
	deliverWebhook  = &route{title: "Webhook", pattern: "POST /v1/webhooks/stripe"}
	reconcile       = &route{title: "Reconcile", pattern: "POST /v1/admin/jobs/reconcile/run"}
	recoverPayments = &route{title: "Look for open payments", work: realRecovery}
	deliverEvents   = &route{title: "Deliver what is waiting", work: realRelay}
	runReportJob    = &route{title: "The report is due", work: func(r request) error { return reportJob(r).RunIfDue(r.ctx, r.stage.shop.DB) }}
	rebuildReport   = &route{title: "Rebuild the report", work: func(r request) error { return reportJob(r).Run(r.ctx, r.stage.shop.DB) }}
)

// serve returns the answer in a few words, after its status if it has one.
func (r request) serve(to *route) (answer string) {
	err := try(func() {
		if r.stage.naive != nil {
			answer = r.serveNaively(to)
		} else {
			answer = r.serveReally(to)
		}
	})
	if err != nil {
		return "500 " + err.Error()
	}
	return answer
}

func refused(answer string) bool {
	return strings.HasPrefix(answer, "4") || strings.HasPrefix(answer, "5")
}

// wire is the request as it travels, but for its credentials.
func (r request) wire(to *route) (method, path string, header http.Header, body []byte) {
	method, path, _ = strings.Cut(strings.Replace(to.pattern, "{id}", r.order.String(), 1), " ")
	header, body = http.Header{}, []byte("{}")
	if to.body != nil {
		body = got(json.Marshal(to.body(r)))
	}
	if r.key != "" {
		header.Set("Idempotency-Key", r.key)
	}
	if r.form.version != 0 {
		header.Set("If-Match", strconv.Quote(strconv.FormatInt(r.form.version, 10)))
	}
	if r.event != nil {
		body = r.event.Payload()
		header.Set("Stripe-Signature", webhook.GenerateTestSignedPayload(&webhook.UnsignedPayload{Payload: body, Secret: webhookSecret}).Header)
	}
	return method, path, header, body
}

// gist is what tells this request from the story's others.
func (r request) gist() string {
	switch {
	case r.event != nil:
		return strings.TrimPrefix(r.event.Type, "payment_intent.")
	case r.form.version != 0:
		return fmt.Sprintf("%q at %s", r.form.name, dollars(r.form.price))
	case r.amount != 0:
		return dollars(r.amount) + ", " + r.key
	}
	return r.key
}

func (r request) describe(to *route) string {
	if to.pattern == "" {
		return ""
	}
	method, path, header, body := r.wire(to)
	if r.event != nil {
		return fmt.Sprintf("%s %s\n\n{\"id\":%q,\"type\":%q, …}", method, path, r.event.ID, r.event.Type)
	}
	lines := []string{method + " " + path}
	for _, name := range slices.Sorted(maps.Keys(header)) {
		lines = append(lines, name+": "+header.Get(name))
	}
	return strings.Join(lines, "\n") + "\n\n" + string(body)
}
