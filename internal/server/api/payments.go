package api

import (
	"net/http"

	"github.com/gin-gonic/gin"
	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/once"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/server/httpkit"
	"github.com/oncecart/oncecart/internal/shop/payment"
)

func (a *API) startPayment(c *gin.Context, tx database.Tx) (uuid.UUID, once.Layer, error) {
	var body checkout.PaymentRequest
	if err := httpkit.Decode(c, &body); err != nil {
		return uuid.Nil, "", err
	}
	started, caughtBy, err := a.Shop.StartPayment(tx, caller(c), httpkit.ID(c), body)
	return started.ID, caughtBy, err
}

func (a *API) getPayment(c *gin.Context) error {
	own, err := payment.GetOwn(a.read(c), caller(c), httpkit.ID(c))
	return answer(c, http.StatusOK, own, err)
}

func (a *API) cancelPayment(c *gin.Context) error {
	if err := httpkit.Decode(c, &struct{}{}); err != nil {
		return err
	}
	cancelled, caughtBy, err := a.Shop.CancelPayment(c.Request.Context(), caller(c), httpkit.ID(c))
	if err == nil {
		httpkit.Replayed(c, caughtBy)
	}
	return answer(c, http.StatusOK, cancelled, err)
}

func startRefund(c *gin.Context, tx database.Tx) (uuid.UUID, once.Layer, error) {
	var body checkout.RefundRequest
	if err := httpkit.Decode(c, &body); err != nil {
		return uuid.Nil, "", err
	}
	started, err := checkout.StartRefund(tx, httpkit.ID(c), body)
	if err != nil {
		return uuid.Nil, "", err
	}
	return started.ID, "", nil
}

func (a *API) receiveWebhook(c *gin.Context) error {
	body, err := httpkit.Body(c)
	if err != nil {
		return err
	}
	err = a.Shop.HandleWebhook(c.Request.Context(), body, c.GetHeader("Stripe-Signature"))
	return answer(c, http.StatusOK, gin.H{"received": true}, err)
}
