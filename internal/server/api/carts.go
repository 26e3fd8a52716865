package api

import (
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/once"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/server/httpkit"
	"github.com/oncecart/oncecart/internal/shop/cart"
)

func (a *API) createCart(c *gin.Context, tx database.Tx) (any, once.Layer, error) {
	var body checkout.NewCart
	if err := httpkit.Decode(c, &body); err != nil {
		return nil, "", err
	}
	quote, err := a.Shop.CreateCart(tx, caller(c), body)
	if err == nil {
		httpkit.SetETag(c, quote.Version)
	}
	return quote, "", err
}

func (a *API) getCart(c *gin.Context) error {
	quote, err := a.Shop.Cart(c.Request.Context(), caller(c), httpkit.ID(c))
	return answerVersioned(c, http.StatusOK, quote, quote.Version, err)
}

func (a *API) putCartItem(c *gin.Context) error {
	var body struct {
		Quantity int64 `json:"quantity"`
	}
	if err := httpkit.Decode(c, &body); err != nil {
		return err
	}
	quote, err := a.Shop.SetItem(c.Request.Context(), cartEdit(c), checkout.Item{SKU: httpkit.Param(c, "sku"), Quantity: body.Quantity})
	return answerVersioned(c, http.StatusOK, quote, quote.Version, err)
}

func (a *API) deleteCartItem(c *gin.Context) error {
	quote, err := a.Shop.RemoveItem(c.Request.Context(), cartEdit(c), httpkit.Param(c, "sku"))
	return answerVersioned(c, http.StatusNoContent, nil, quote.Version, err)
}

func (a *API) putDelivery(c *gin.Context) error {
	var body cart.Delivery
	if err := httpkit.Decode(c, &body); err != nil {
		return err
	}
	quote, err := a.Shop.SetDelivery(c.Request.Context(), cartEdit(c), body)
	return answerVersioned(c, http.StatusOK, quote, quote.Version, err)
}

func (a *API) putCartCoupon(c *gin.Context) error {
	var body struct {
		Code string `json:"code"`
	}
	if err := httpkit.Decode(c, &body); err != nil {
		return err
	}
	quote, err := a.Shop.SetCoupon(c.Request.Context(), cartEdit(c), body.Code)
	return answerVersioned(c, http.StatusOK, quote, quote.Version, err)
}

func (a *API) deleteCartCoupon(c *gin.Context) error {
	quote, err := a.Shop.RemoveCoupon(c.Request.Context(), cartEdit(c))
	return answerVersioned(c, http.StatusNoContent, nil, quote.Version, err)
}

func cartEdit(c *gin.Context) checkout.CartEdit {
	return checkout.CartEdit{CustomerID: caller(c), CartID: httpkit.ID(c), IfMatch: httpkit.IfMatch(c)}
}
