package api

import (
	"errors"
	"net/http"

	"github.com/gin-gonic/gin"
	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/once"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/server/httpkit"
	"github.com/oncecart/oncecart/internal/shop/catalog"
)

// A price has no default: one that was left out must not make something free.
const missingPrice = -1

func listProducts(c *gin.Context, q *gorm.DB, page database.Page) (database.List[catalog.Product], error) {
	return catalog.List(q, catalog.Filter{Search: c.Query("q")}, page)
}

func listAllProducts(c *gin.Context, q *gorm.DB, page database.Page) (database.List[catalog.Product], error) {
	return catalog.List(q, catalog.Filter{Search: c.Query("q"), IncludeInactive: true}, page)
}

func (a *API) getProduct(c *gin.Context) error {
	product, err := catalog.Get(a.read(c), httpkit.Param(c, "sku"))
	if err == nil && !product.Active {
		return catalog.ErrNoProduct
	}
	return answer(c, http.StatusOK, product, err)
}

func (a *API) getAnyProduct(c *gin.Context) error {
	product, err := catalog.Get(a.read(c), httpkit.Param(c, "sku"))
	return answerVersioned(c, http.StatusOK, product, product.Version, err)
}

// putProduct updates with If-Match, and creates without.
func (a *API) putProduct(c *gin.Context) error {
	body := struct {
		catalog.Details
		Stock *int64 `json:"stock"`
	}{Details: catalog.Details{Price: missingPrice, Active: true}}
	if err := httpkit.Decode(c, &body); err != nil {
		return err
	}
	sku, version, status := httpkit.Param(c, "sku"), httpkit.IfMatch(c), http.StatusOK
	product, err := database.Returning(c.Request.Context(), a.Shop.DB, func(tx database.Tx) (catalog.Product, error) {
		if version != nil {
			return checkout.UpdateProduct(tx, sku, *version, body.Details)
		}
		status = http.StatusCreated
		return checkout.CreateProduct(tx, sku, body.Details, body.Stock)
	})
	if errors.Is(err, checkout.ErrProductExists) {
		return fault.New(fault.IfMatchRequired, "The product exists. To update it, send its ETag in If-Match.")
	}
	return answerVersioned(c, status, product, product.Version, err)
}

func adjustStock(c *gin.Context, tx database.Tx) (any, once.Layer, error) {
	var body checkout.StockChange
	if err := httpkit.Decode(c, &body); err != nil {
		return nil, "", err
	}
	adjusted, err := checkout.AdjustStock(tx, httpkit.Param(c, "sku"), body)
	return adjusted, "", err
}
