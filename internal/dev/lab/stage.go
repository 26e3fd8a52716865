package lab

import (
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"sync"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	stripe "github.com/stripe/stripe-go/v85"

	"github.com/oncecart/oncecart/internal/app"
	"github.com/oncecart/oncecart/internal/dev/sandbox"
)

// Every story starts with ten mugs in stock, and with Alice and Bob. Each has
// enough in a wallet for one mug and not for two.
const (
	mugPrice       = 2500
	openingStock   = 10
	openingBalance = 3000
)

// shopper has two carts, with one mug in each.
type shopper struct {
	id, cart, secondCart uuid.UUID
	token                string
}

// stage is the world of one play: a schema, a provider, and one side's code.
type stage struct {
	ctx         context.Context
	databaseURL string
	db          *pgx.Conn // the story's own, which the time line does not show
	provider    *sandbox.Server
	stripe      *stripe.Client
	alice, bob  shopper

	naive   naiveRoutes // nil on the real side
	shop    *app.App    // nil on the naive side
	handler http.Handler

	mu      sync.Mutex // guards what follows, and the actors' state
	actors  []*actor
	acting  *actor // whose request started last
	steps   []*Step
	changes int // counts what the actors do, to tell a calm from a gap between statements

	requests sync.WaitGroup
	closers  []func()
}

func (s *stage) build(ctx context.Context, databaseURL string) {
	var stop context.CancelFunc
	s.ctx, stop = context.WithCancel(ctx)
	s.onStrike(stop)

	s.openSchema(databaseURL)
	providerURL := s.openProvider()
	if s.naive != nil {
		s.openNaiveShop()
	} else {
		s.openRealShop(providerURL)
	}
	s.exec(`CREATE TABLE reports (id serial, orders bigint)`) // the work of the two job experiments

	s.onStrike(func() { // first of all, in case the story has failed with an actor still paused
		stop()
		s.requests.Wait()
	})
}

func (s *stage) onStrike(closer func()) { s.closers = append(s.closers, closer) }

// strike takes down whatever build has put up.
func (s *stage) strike() {
	for _, closer := range slices.Backward(s.closers) {
		closer()
	}
}

// offStage has a request served without showing it, to set a scene.
func (s *stage) offStage(to *route, r request) {
	r.stage, r.ctx, r.key = s, s.ctx, rand.Text()
	if answer := r.serve(to); refused(answer) {
		panic("could not set the scene: " + to.title + " answered " + answer)
	}
}

// placedOrder starts a story from an order that is waiting to be paid.
func (s *stage) placedOrder(by shopper, cart uuid.UUID) uuid.UUID {
	s.offStage(placeOrder, request{from: by, cart: cart})
	return peek[uuid.UUID](s, `SELECT id FROM orders WHERE cart_id = $1`, cart)
}

// paidOrder starts a story from an order that Alice has paid from her wallet.
func (s *stage) paidOrder() uuid.UUID {
	order := s.placedOrder(s.alice, s.alice.cart)
	s.offStage(payByWallet, request{from: s.alice, order: order})
	return order
}

// challengedOrder starts a story from a card payment that waits for 3-D Secure.
func (s *stage) challengedOrder() (intentID string) {
	order := s.placedOrder(s.alice, s.alice.cart)
	s.offStage(payByCard, request{from: s.alice, order: order, card: "pm_card_threeDSecure2Required"})
	return s.provider.Intents(order.String())[0].ID
}

// narrate puts on the time line something that no actor does.
func (s *stage) narrate(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.steps = append(s.steps, &Step{Kind: kindNote, Text: text})
}

func (s *stage) exec(sql string, args ...any) { got(s.db.Exec(s.ctx, sql, args...)) }

// peek reads one value behind the actors' backs.
func peek[T any](s *stage, sql string, args ...any) (value T) {
	must(s.db.QueryRow(s.ctx, sql, args...).Scan(&value))
	return value
}

// secondsPass runs out every lease and back-off, so that nobody has to wait for them.
func (s *stage) secondsPass() {
	s.narrate("Fifteen seconds pass")
	s.exec(`UPDATE leases SET expires_at = expires_at - interval '15 s', acquired_at = acquired_at - interval '15 s'`)
	s.exec(`UPDATE payments SET due_at = due_at - interval '15 s'`)
}
