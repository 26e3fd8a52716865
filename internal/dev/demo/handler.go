package demo

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/app"
	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/dev/lab"
	"github.com/oncecart/oncecart/internal/dev/mailbox"
	"github.com/oncecart/oncecart/internal/dev/sandbox"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/server/httpkit"
	"github.com/oncecart/oncecart/internal/shop/customer"
	"github.com/oncecart/oncecart/internal/shop/wallet"
)

// Enough for a small order, and not for a large one.
const giftAmount = 5000

// Handler puts the demo's own routes in front of the shop's. They live here so
// that no production code can serve them.
func Handler(shop *app.App, provider *sandbox.Server) (http.Handler, error) {
	storefront, err := shop.Handler(true)
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("/", storefront)
	experiments := lab.Handler(shop.Settings.DatabaseDirectURL, shop.Log)
	mux.Handle("/lab", experiments)
	mux.Handle("/lab/", experiments)
	mux.Handle(sandbox.CheckoutPath+"{id}", provider)
	mux.Handle(sandbox.AuthenticationPath+"{id}", provider)
	mux.Handle("GET "+mailbox.Path, mailbox.Handler(shop.Shop))

	mux.Handle("POST /demo/credit", asShopper(shop, func(r *http.Request, customerID uuid.UUID) error {
		return shop.DB.InTx(r.Context(), func(tx database.Tx) error {
			_, _, err := wallet.Credit(tx, customerID, "demo gift "+uuid.NewString(), giftAmount)
			return err
		})
	}))
	mux.Handle("POST /demo/lose-reply", asShopper(shop, func(r *http.Request, customerID uuid.UUID) error {
		var body struct {
			OrderID uuid.UUID `json:"order_id"`
		}
		if json.NewDecoder(io.LimitReader(r.Body, httpkit.MaxBody)).Decode(&body) != nil {
			return fault.Field("order_id", "must be a UUID")
		}
		if _, err := checkout.GetOwnOrder(shop.DB.Read(r.Context()), customerID, body.OrderID); err != nil {
			return err
		}
		return loseReply(provider, body.OrderID.String())
	}))
	return mux, nil
}

// loseReply lets the order's charge go through, and keeps the news from the shop
// for long enough that a person can watch it find out.
func loseReply(provider *sandbox.Server, orderID string) error {
	return errors.Join(
		provider.AddFault(sandbox.Fault{Kind: sandbox.LoseReply, Operation: sandbox.ConfirmIntent, OrderID: orderID, Times: 1}),
		provider.AddFault(sandbox.Fault{Kind: sandbox.DropWebhook, OrderID: orderID, Times: 1}),
		provider.AddFault(sandbox.Fault{Kind: sandbox.Down, Operation: sandbox.GetIntent, OrderID: orderID, Times: 3}))
}

func asShopper(shop *app.App, act func(*http.Request, uuid.UUID) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		customerID, err := customer.Authenticate(shop.DB.Read(r.Context()), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
		if err == nil {
			err = act(r, customerID)
		}
		if err != nil {
			httpkit.WriteProblem(w, err)
			return
		}
		w.WriteHeader(http.StatusNoContent)
	}
}
