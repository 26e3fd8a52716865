package api

import (
	"net/http"

	"github.com/gin-gonic/gin"
	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/server/httpkit"
)

// Prices, stock and statuses all change, and most answers are one customer's.
func noStore(c *gin.Context) { c.Header("Cache-Control", "no-store") }

func (a *API) read(c *gin.Context) *gorm.DB { return a.Shop.DB.Read(c.Request.Context()) }

// answer sends value, unless there is an error to send.
func answer(c *gin.Context, status int, value any, err error) error {
	if err == nil {
		c.JSON(status, value)
	}
	return err
}

// answerVersioned is answer with an ETag.
func answerVersioned(c *gin.Context, status int, value any, version int64, err error) error {
	if err == nil {
		httpkit.SetETag(c, version)
	}
	return answer(c, status, value, err)
}

// write answers 200 with the result of one transaction.
func write[T any](a *API, c *gin.Context, work func(database.Tx) (T, error)) error {
	result, err := database.Returning(c.Request.Context(), a.Shop.DB, work)
	return answer(c, http.StatusOK, result, err)
}

// remove answers 204 once a transaction has committed.
func (a *API) remove(c *gin.Context, work func(database.Tx) error) error {
	return answer(c, http.StatusNoContent, nil, a.Shop.DB.InTx(c.Request.Context(), work))
}

// list answers with one page.
func list[T any](a *API, read func(*gin.Context, *gorm.DB, database.Page) (database.List[T], error)) gin.HandlerFunc {
	return httpkit.Handle(func(c *gin.Context) error {
		page, err := httpkit.Page(c)
		if err != nil {
			return err
		}
		rows, err := read(c, a.read(c), page)
		return answer(c, http.StatusOK, rows, err)
	})
}
