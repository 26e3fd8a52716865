package lab

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/app"
	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/once/lease"
	"github.com/oncecart/oncecart/internal/once/outbox"
	"github.com/oncecart/oncecart/internal/platform/address"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/shop/cart"
	"github.com/oncecart/oncecart/internal/shop/catalog"
	"github.com/oncecart/oncecart/internal/shop/customer"
	"github.com/oncecart/oncecart/internal/shop/wallet"
)

// How long the shop waits for an outcome that the story withholds. Its usual
// ten seconds would be nothing but waiting.
const paymentWait = 400 * time.Millisecond

// openRealShop wires the shop as `oncecart serve` does. No worker is started:
// each turn of background work is a line of the story. The actors share the one
// shop, on a connection each, since no guarantee rests on its memory.
func (s *stage) openRealShop(providerURL string) {
	settings := got(app.LoadSettings(app.Environment{
		"DATABASE_URL": s.databaseURL, "DATABASE_POOL": "4", "ADMIN_API_KEY": adminKey,
		"STRIPE_API_BASE": providerURL, "STRIPE_SECRET_KEY": providerKey, "STRIPE_WEBHOOK_SECRET": webhookSecret,
		"WALLET_TRANSFERS": "true", "RECONCILE_GRACE": "0s", "RATE_LIMIT": "0",
	}, "127.0.0.1:8080", app.NeedsAll)) // for its links only: it listens nowhere
	settings.PaymentWait = paymentWait

	s.shop = got(app.Open(s.ctx, settings, slog.New(slog.DiscardHandler), database.WithTracer(tracer{})))
	s.onStrike(s.shop.Close)
	s.handler = got(s.shop.Handler(false))

	must(s.shop.DB.InTx(s.ctx, func(tx database.Tx) error {
		got(checkout.CreateProduct(tx, "mug", catalog.Details{Name: "Mug", Price: mugPrice, Active: true}, new(int64(openingStock))))
		got(catalog.PutShippingMethod(tx, catalog.ShippingMethod{Code: "post", Name: "Post", Active: true}))
		s.alice, s.bob = s.realShopper(tx), s.realShopper(tx)
		return nil
	}))
}

func (s *stage) realShopper(tx database.Tx) shopper {
	session := got(customer.SignIn(tx.DB, "", time.Hour))
	_, _, err := wallet.Credit(tx, session.ID, "opening balance", openingBalance)
	must(err)
	newCart := func() uuid.UUID {
		return got(s.shop.Shop.CreateCart(tx, session.ID, checkout.NewCart{
			Items: []checkout.Item{{SKU: "mug", Quantity: 1}},
			Delivery: cart.Delivery{Email: "shopper@example.com", ShippingMethod: "post", ShippingAddress: &address.Address{
				Name: "A Shopper", Line1: "1 Example Street", City: "New York", Region: "NY", PostalCode: "10001", Country: "US",
			}},
		})).ID
	}
	return shopper{id: session.ID, token: session.AccessToken, cart: newCart(), secondCart: newCart()}
}

func (r request) serveReally(to *route) (answer string) {
	if to.work != nil {
		if err := to.work(r); err != nil {
			return "Stops: " + err.Error()
		}
		return "Done"
	}

	method, path, header, body := r.wire(to)
	sent := httptest.NewRequestWithContext(r.ctx, method, path, bytes.NewReader(body))
	sent.Header = header
	header.Set("Content-Type", "application/json")
	header.Set("Authorization", "Bearer "+cmp.Or(r.from.token, adminKey))
	reply := httptest.NewRecorder()
	r.stage.handler.ServeHTTP(reply, sent)
	if r.card != "" {
		r.stage.shop.Shop.Wait(runLimit) // on a slow machine its calls to the provider outlast the request
	}

	var said struct {
		Code   string
		Status any // a problem's is a number
	}
	must(json.Unmarshal(reply.Body.Bytes(), &said))
	status, _ := said.Status.(string)
	answer = fmt.Sprintf("%d %s", reply.Code, cmp.Or(said.Code, status, http.StatusText(reply.Code)))
	if layer := reply.Header().Get("Duplicate-Guard"); layer != "" {
		answer += ", a duplicate caught by " + layer
	}
	return answer
}

func realRecovery(r request) error {
	_, err := r.stage.shop.Shop.RecoverPayments(r.ctx)
	return err
}

func realRelay(r request) error {
	shop := r.stage.shop
	_, err := outbox.Relay{DB: shop.DB, Log: shop.Log, Consumers: checkout.Consumers()}.Step(r.ctx)
	return err
}

// reportJob is the lab's own work under the shop's lease. The shop's jobs are
// all safe to repeat, so a second run of one would leave nothing to see.
func reportJob(r request) lease.Job {
	db := r.stage.shop.DB
	return lease.Job{Name: "report", Every: time.Hour, AtMost: time.Minute, Work: func(ctx context.Context) error {
		orders, err := database.One[int](db.Read(ctx), `SELECT count(*) FROM orders`)
		if err != nil {
			return err
		}
		return db.InTx(ctx, func(tx database.Tx) error {
			return tx.Exec(`INSERT INTO reports (orders) VALUES ($1)`, orders).Error
		})
	}}
}
