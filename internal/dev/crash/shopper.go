package crash

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/dev/rig"
)

// Those with a wallet share this many accounts, so that they race for one balance.
const regulars = 25

// shopper is one checkout, and what the merchant does about it afterwards.
type shopper struct {
	world  *world
	number int
	// Only the goroutine of run throws these, so a seed decides the same each time.
	dice *rand.Rand

	token, orderID, firstSKU string

	mu     sync.Mutex
	record *Checkout
}

func (w *world) newShopper(number int) *shopper {
	return &shopper{
		world: w, number: number, dice: rand.New(rand.NewPCG(w.Seed, uint64(number))),
		record: &Checkout{Email: fmt.Sprintf("shopper-%d@example.com", number)},
	}
}

func (s *shopper) chance(percent int) bool { return s.dice.IntN(100) < percent }

func (s *shopper) oneOf(choices ...string) string { return choices[s.dice.IntN(len(choices))] }

// clicks is a call, or now and then the same call twice.
func (s *shopper) clicks(c call) []call {
	if s.chance(20) {
		return []call{c, c}
	}
	return []call{c}
}

func (s *shopper) post(path string, body any, refusals ...string) call {
	return call{method: http.MethodPost, path: path, token: s.token, key: uuid.NewString(), body: body, refusals: refusals}
}

func (s *shopper) run(ctx context.Context) {
	method := s.oneOf("card", "card", "card", "hosted", "wallet")
	if !s.signIn(ctx, method == "wallet") || !s.order(ctx) {
		return
	}
	switch roll := s.dice.IntN(100); {
	case roll < 3: // walks away, and the hold runs out
	case roll < 7:
		s.move(ctx, "CANCELLED", s.clicks(s.cancelOrder()))
	case roll < 14:
		var racing sync.WaitGroup
		cancel, after := s.clicks(s.cancelOrder()), time.Duration(s.dice.IntN(100))*time.Millisecond
		racing.Go(func() {
			rig.Sleep(ctx, after)
			s.move(ctx, "CANCELLED", cancel)
		})
		s.pay(ctx, method)
		racing.Wait()
	case s.pay(ctx, method) || s.pay(ctx, "card"):
		s.fulfil(ctx)
	}
}

// signIn tops a regular's wallet up, by an amount that is sometimes too little.
func (s *shopper) signIn(ctx context.Context, regular bool) bool {
	request := s.post("/v1/customers", nil)
	if regular {
		request = s.asAdmin("/customer-tokens", rig.Object{"external_id": fmt.Sprint("regular-", s.dice.IntN(regulars))})
	}
	session := s.ask(ctx, request)
	if s.token, s.record.CustomerID = session.AccessToken, session.ID; !session.ok || !regular {
		return session.ok
	}
	amount := 1000 + s.dice.Int64N(10_000)
	credit := s.asAdmin("/customers/"+session.ID+"/wallet-credits", rig.Object{"amount": amount, "reference": s.record.Email})
	if len(s.submit(ctx, s.withNewKeys(s.clicks(credit))...)) > 0 {
		s.record.Credited = amount
	}
	return true
}

// withNewKeys makes half of the double clicks those of a client that forgets its key.
func (s *shopper) withNewKeys(clicks []call) []call {
	if s.chance(50) {
		clicks[0].key = uuid.NewString()
	}
	return clicks
}

func (s *shopper) order(ctx context.Context) bool {
	carts := s.submit(ctx, s.clicks(s.post("/v1/carts", s.chooseCart(), "coupon_unavailable"))...)
	if len(carts) == 0 {
		return false
	}
	if last := carts[len(carts)-1]; last.ID != carts[0].ID {
		s.surprise("one key made the carts %s and %s", carts[0].ID, last.ID)
	}
	place := func() call {
		body := rig.Object{"cart_id": carts[0].ID, "checkout_id": uuid.NewString(), "expected_total": carts[0].Total}
		return s.post("/v1/orders", body, "out_of_stock", "coupon_unavailable")
	}
	clicks := s.withNewKeys(s.clicks(place()))
	if s.chance(10) { // a second tab, which shares only the cart
		clicks = append(clicks, place())
	}
	placed := s.submit(ctx, clicks...)
	if len(placed) > 0 && s.chance(10) { // the back button
		placed = append(placed, s.submit(ctx, clicks[0])...)
	}
	for _, o := range placed {
		s.orderID = o.ID
		s.record.Orders = append(s.record.Orders, Told{ID: o.ID, Amount: o.Total})
	}
	return len(placed) > 0
}

func (s *shopper) chooseCart() rig.Object {
	first := scarceProducts + s.dice.IntN(products-scarceProducts)
	s.firstSKU = rig.SKU(first)
	items := []rig.Object{{"sku": s.firstSKU, "quantity": 1 + s.dice.IntN(3)}}
	second := s.dice.IntN(products)
	if s.chance(10) {
		second %= scarceProducts
	}
	if second != first && s.chance(70) {
		items = append(items, rig.Object{"sku": rig.SKU(second), "quantity": 1})
	}
	s.dice.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	cart := rig.Cart(s.record.Email, items...)
	if s.chance(15) {
		cart["coupon_code"] = s.oneOf(coupons...)
	}
	return cart
}

func (s *shopper) cancelOrder() call {
	return s.post("/v1/orders/"+s.orderID+"/cancel", nil, "payment_in_progress", "invalid_transition")
}

// move asks for a transition, and notes it if the shop agrees.
func (s *shopper) move(ctx context.Context, to string, clicks []call) {
	if len(s.submit(ctx, clicks...)) > 0 {
		s.note(func(c *Checkout) { c.Moves = append(c.Moves, to) })
	}
}

// pay makes one attempt, and reports whether the shopper saw it succeed.
func (s *shopper) pay(ctx context.Context, method string) (paid bool) {
	body := rig.Object{"method": method}
	if method == "card" {
		body["payment_method"] = "pm_card_visa"
		if s.chance(25) {
			body["payment_method"] = s.oneOf("pm_card_visa_chargeDeclined", "pm_card_threeDSecure2Required", "pm_card_pendingRefund")
		}
	}
	start := s.post("/v1/orders/"+s.orderID+"/payments", body, "payment_in_progress", "invalid_transition", "insufficient_funds")
	var latest answer
	for _, latest = range s.submit(ctx, s.withNewKeys(s.clicks(start))...) {
		s.sawPayment(latest)
	}
	if latest.status() == "PENDING" && latest.RedirectURL != "" {
		latest = s.visitProvider(ctx, latest)
	}
	return latest.status() == "SUCCEEDED"
}

func (s *shopper) sawPayment(p answer) {
	s.note(func(c *Checkout) {
		c.Payments = append(c.Payments, Told{ID: p.ID, Amount: p.Amount, Status: p.status()})
	})
}

// visitProvider goes through the hosted page or 3-D Secure, perhaps while another
// tab cancels the payment, and then looks a few times for the outcome.
func (s *shopper) visitProvider(ctx context.Context, p answer) answer {
	if s.chance(5) {
		return p // closes the tab
	}
	if !strings.HasPrefix(p.RedirectURL, s.world.sandbox.URL()+"/") {
		s.surprise("payment %s redirects to %s, which is not the sandbox", p.ID, p.RedirectURL)
		return p
	}
	var racing sync.WaitGroup
	if s.chance(15) {
		cancel := s.post("/v1/payments/"+p.ID+"/cancel", nil, "payment_in_progress", "invalid_transition")
		racing.Go(func() {
			if cancelled := s.ask(ctx, cancel); cancelled.ok {
				s.sawPayment(cancelled)
			}
		})
		rig.Sleep(ctx, time.Duration(s.dice.IntN(100))*time.Millisecond)
	}
	form := url.Values{"card": {"pm_card_visa"}, "result": {s.oneOf("pass", "pass", "pass", "fail")}}
	status, _, err := rig.Send(ctx, rig.Request{Method: http.MethodPost, URL: p.RedirectURL, Body: form})
	s.log("POST %s %s: %d %v", p.RedirectURL, form.Encode(), status, err)
	racing.Wait()

	for wait := 50 * time.Millisecond; p.status() == "PENDING" && wait < time.Second && rig.Sleep(ctx, wait); wait *= 3 {
		if p = s.ask(ctx, call{method: http.MethodGet, path: "/v1/payments/" + p.ID, token: s.token}); p.ok {
			s.sawPayment(p)
		}
	}
	return p
}
