package api

import (
	"cmp"
	"net/http"

	"github.com/gin-gonic/gin"
	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/once"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/server/httpkit"
	"github.com/oncecart/oncecart/internal/shop/order"
	"github.com/oncecart/oncecart/internal/shop/shipment"
)

func (a *API) placeOrder(c *gin.Context, tx database.Tx) (any, once.Layer, error) {
	var body struct {
		CartID        string `json:"cart_id"`
		CheckoutID    string `json:"checkout_id"`
		Reference     string `json:"reference"`
		ExpectedTotal *int64 `json:"expected_total"`
	}
	if err := httpkit.Decode(c, &body); err != nil {
		return nil, "", err
	}
	var wrong fault.Fields
	placement := checkout.Placement{
		CustomerID:    caller(c),
		CartID:        httpkit.UUID(&wrong, "cart_id", body.CartID),
		CheckoutID:    httpkit.UUID(&wrong, "checkout_id", cmp.Or(body.CheckoutID, defaultCheckoutID(c))),
		Reference:     body.Reference,
		ExpectedTotal: body.ExpectedTotal,
	}
	if err := wrong.Err(); err != nil {
		return nil, "", err
	}
	return a.Shop.PlaceOrder(tx, placement)
}

// defaultCheckoutID is the request's key, so that a retry is still recognised
// after the key's row has been pruned. A key that is no UUID is mapped to one
// per customer, since two customers may well both send "order-1".
func defaultCheckoutID(c *gin.Context) string {
	key, _ := idempotencyKey(c) // checked before the handler runs
	if uuid.Validate(key) == nil {
		return key
	}
	return uuid.NewSHA1(caller(c), []byte(cmp.Or(key, c.GetHeader("Submit-Token")))).String()
}

func (a *API) getOrder(c *gin.Context) error {
	if key := c.GetHeader("Order-Key"); key != "" {
		if !a.Shop.OpensOrder(key, httpkit.ID(c)) {
			return order.ErrNoOrder
		}
		return a.getAnyOrder(c)
	}
	if err := a.requireShopper(c); err != nil {
		return err
	}
	own, err := checkout.GetOwnOrder(a.read(c), caller(c), httpkit.ID(c))
	return answer(c, http.StatusOK, own, err)
}

func listOwnOrders(c *gin.Context, q *gorm.DB, page database.Page) (database.List[checkout.Order], error) {
	return checkout.OwnOrders(q, caller(c), page)
}

func (a *API) cancelOwnOrder(c *gin.Context) error {
	if err := httpkit.Decode(c, &struct{}{}); err != nil {
		return err
	}
	caughtBy, err := a.Shop.CancelOwnOrder(c.Request.Context(), caller(c), httpkit.ID(c))
	return a.answerMoved(c, caughtBy, err)
}

func listOrders(c *gin.Context, q *gorm.DB, page database.Page) (database.List[checkout.Order], error) {
	return checkout.FindOrders(q, checkout.OrderFilter{Status: order.Status(c.Query("status")), Search: c.Query("q")}, page)
}

func (a *API) getAnyOrder(c *gin.Context) error {
	found, err := checkout.GetOrder(a.read(c), httpkit.ID(c))
	return answer(c, http.StatusOK, found, err)
}

func (a *API) getTimeline(c *gin.Context) error {
	entries, err := order.Timeline(a.read(c), httpkit.ID(c))
	return answer(c, http.StatusOK, database.List[order.Entry]{Data: entries}, err)
}

func (a *API) shipOrder(c *gin.Context) error {
	var body shipment.Tracking
	if err := httpkit.Decode(c, &body); err != nil {
		return err
	}
	caughtBy, err := database.Returning(c.Request.Context(), a.Shop.DB, func(tx database.Tx) (once.Layer, error) {
		return checkout.Ship(tx, httpkit.ID(c), body)
	})
	return a.answerMoved(c, caughtBy, err)
}

func (a *API) completeOrder(c *gin.Context) error {
	if err := httpkit.Decode(c, &struct{}{}); err != nil {
		return err
	}
	caughtBy, err := database.Returning(c.Request.Context(), a.Shop.DB, func(tx database.Tx) (once.Layer, error) {
		return checkout.Complete(tx, httpkit.ID(c))
	})
	return a.answerMoved(c, caughtBy, err)
}

func (a *API) cancelOrder(c *gin.Context) error {
	if err := httpkit.Decode(c, &struct{}{}); err != nil {
		return err
	}
	caughtBy, err := a.Shop.CancelOrder(c.Request.Context(), httpkit.ID(c))
	return a.answerMoved(c, caughtBy, err)
}

// answerMoved answers a transition with the order as it now stands.
func (a *API) answerMoved(c *gin.Context, caughtBy once.Layer, err error) error {
	if err != nil {
		return err
	}
	httpkit.Replayed(c, caughtBy)
	return a.getAnyOrder(c)
}
