package lab

import (
	_ "embed"
	"fmt"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	stripe "github.com/stripe/stripe-go/v85"
)

//go:embed naive.sql
var naiveTables string

// naiveRoutes is a naive shop. A handler returns its answer, and an error ends it with a 500.
type naiveRoutes map[*route]func(request) string

// sceneSetters serve the routes that an experiment uses, but is not about.
var sceneSetters = naiveRoutes{
	placeOrder: naivePlace, payByCard: naiveCharge, payByWallet: naivePayThenPublish, deliverEvents: naiveConsume,
}

func (s *stage) openNaiveShop() {
	s.exec(naiveTables)
	s.exec(`INSERT INTO products VALUES ('mug', 'Mug', $1)`, mugPrice)
	s.exec(`INSERT INTO stock VALUES ($1)`, openingStock)
	for _, who := range []*shopper{&s.alice, &s.bob} {
		*who = shopper{id: uuid.New(), cart: uuid.New(), secondCart: uuid.New()}
		s.exec(`INSERT INTO wallets VALUES ($1, $2)`, who.id, openingBalance)
		s.exec(`INSERT INTO carts VALUES ($1), ($2)`, who.cart, who.secondCart)
	}
}

func (r request) serveNaively(to *route) (answer string) {
	handle, own := r.stage.naive[to]
	if !own {
		handle = sceneSetters[to]
	}
	r.conn = got(connect(r.ctx, r.stage.databaseURL, tracer{}))
	defer r.conn.Close(r.ctx) // which rolls back what it has left open
	return handle(r)
}

// exec runs a statement, and reports whether it touched a row.
func (r request) exec(sql string, args ...any) bool {
	return got(r.conn.Exec(r.ctx, sql, args...)).RowsAffected() > 0
}

// get reads one value, and shows it on the time line: a stale read is half of most of these bugs.
func get[T any](r request, sql string, args ...any) (value T) {
	must(r.conn.QueryRow(r.ctx, sql, args...).Scan(&value))
	if a, onStage := r.ctx.Value(actorKey{}).(*actor); onStage {
		r.stage.locked(func() { a.latestRead().Result = fmt.Sprint("reads ", value) })
	}
	return value
}

func (a *actor) latestRead() *Step {
	for i := len(a.stage.steps) - 1; ; i-- {
		if step := a.stage.steps[i]; step.Actor == a.name && (step.Kind == kindSQL || step.Kind == kindWake) {
			return step
		}
	}
}

func all[T any](r request, sql string, args ...any) []T {
	return got(pgx.CollectRows(got(r.conn.Query(r.ctx, sql, args...)), pgx.RowTo[T]))
}

// moveMoney is a sound transfer, for the experiments in which the bug lies around it.
func (r request) moveMoney() {
	r.exec(`UPDATE wallets SET balance = balance - $2 WHERE customer_id = $1`, r.from.id, r.amount)
	r.exec(`UPDATE wallets SET balance = balance + $2 WHERE customer_id = $1`, r.to.id, r.amount)
}

// charge takes the price of a mug in one call, as the provider's first example does.
func (r request) charge() (*stripe.PaymentIntent, error) {
	return r.stage.stripe.V1PaymentIntents.Create(r.ctx, &stripe.PaymentIntentCreateParams{
		Amount: new(int64(mugPrice)), Currency: new("usd"), PaymentMethod: &r.card, Confirm: new(true),
		Metadata: map[string]string{"order_id": r.order.String()},
	})
}

// hasSucceeded asks the provider about an intent.
func (r request) hasSucceeded(intentID string) bool {
	return got(r.stage.stripe.V1PaymentIntents.Retrieve(r.ctx, intentID, nil)).Status == stripe.PaymentIntentStatusSucceeded
}

// naivePoll is a sound worker for the payments that the naive shop knows to be open.
func naivePoll(r request) string {
	for _, intentID := range all[string](r, `SELECT intent_id FROM payments WHERE status = 'PENDING'`) {
		if r.hasSucceeded(intentID) {
			r.exec(`
				WITH paid AS (UPDATE payments SET status = 'SUCCEEDED' WHERE intent_id = $1 RETURNING order_id)
				UPDATE orders SET status = 'PAID' FROM paid WHERE id = order_id`, intentID)
		}
	}
	return "Done"
}
