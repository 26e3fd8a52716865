package api

import (
	"net/http"

	"github.com/gin-gonic/gin"
	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/server/httpkit"
	"github.com/oncecart/oncecart/internal/shop/order"
)

func (a *API) addMessage(c *gin.Context) error {
	var body struct {
		Text string `json:"text"`
	}
	if err := httpkit.DecodeFormOrJSON(c, &body); err != nil {
		return err
	}
	message, err := database.Returning(c.Request.Context(), a.Shop.DB, func(tx database.Tx) (order.Message, error) {
		return order.AddMessage(tx, caller(c), httpkit.ID(c), body.Text)
	})
	return answer(c, http.StatusCreated, message, err)
}

func listMessages(c *gin.Context, q *gorm.DB, page database.Page) (database.List[order.Message], error) {
	return order.Messages(q, caller(c), httpkit.ID(c), page)
}
