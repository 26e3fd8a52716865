package api

import (
	"net/http"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"
	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/once/outbox"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/server/httpkit"
	"github.com/oncecart/oncecart/internal/shop/email"
)

func (a *API) resendReceipt(c *gin.Context) error {
	if err := httpkit.Decode(c, &struct{}{}); err != nil {
		return err
	}
	return a.accept(c, func(tx database.Tx) error { return checkout.ResendReceipt(tx, caller(c), httpkit.ID(c)) })
}

func listEmails(c *gin.Context, q *gorm.DB, page database.Page) (database.List[email.Email], error) {
	var wrong fault.Fields
	filter := email.Filter{Status: strings.ToUpper(strings.TrimSpace(c.Query("status")))}
	if filter.Status != "" && !slices.Contains(email.Statuses, filter.Status) {
		wrong.Add("status", "must be one of %v", email.Statuses)
	}
	if id := c.Query("order_id"); id != "" {
		filter.OrderID = new(httpkit.UUID(&wrong, "order_id", id))
	}
	if err := wrong.Err(); err != nil {
		return database.List[email.Email]{}, err
	}
	return email.List(q, filter, page)
}

func (a *API) retryEmail(c *gin.Context) error {
	return write(a, c, func(tx database.Tx) (email.Email, error) { return email.Retry(tx, httpkit.ID(c)) })
}

func listParked(_ *gin.Context, q *gorm.DB, page database.Page) (database.List[outbox.Held], error) {
	return outbox.Parked(q, page)
}

func (a *API) retryParked(c *gin.Context) error {
	return a.accept(c, func(tx database.Tx) error { return outbox.Retry(tx, httpkit.ID(c)) })
}

func (a *API) discardParked(c *gin.Context) error {
	return a.remove(c, func(tx database.Tx) error { return outbox.Discard(tx, httpkit.ID(c)) })
}

// accept answers 202 once a transaction has left work for a worker.
func (a *API) accept(c *gin.Context, work func(database.Tx) error) error {
	return answer(c, http.StatusAccepted, gin.H{"status": "queued"}, a.Shop.DB.InTx(c.Request.Context(), work))
}
