package api

import (
	"github.com/gin-gonic/gin"
	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/server/httpkit"
	"github.com/oncecart/oncecart/internal/shop/catalog"
	"github.com/oncecart/oncecart/internal/shop/coupon"
)

func listShippingMethods(_ *gin.Context, q *gorm.DB, page database.Page) (database.List[catalog.ShippingMethod], error) {
	return catalog.ShippingMethods(q, false, page)
}

func listAllShippingMethods(_ *gin.Context, q *gorm.DB, page database.Page) (database.List[catalog.ShippingMethod], error) {
	return catalog.ShippingMethods(q, true, page)
}

func (a *API) putShippingMethod(c *gin.Context) error {
	body := catalog.ShippingMethod{Price: missingPrice, Active: true}
	if err := httpkit.Decode(c, &body); err != nil {
		return err
	}
	body.Code = httpkit.Param(c, "code")
	return write(a, c, func(tx database.Tx) (catalog.ShippingMethod, error) { return catalog.PutShippingMethod(tx, body) })
}

func listTaxRates(_ *gin.Context, q *gorm.DB, page database.Page) (database.List[catalog.TaxRate], error) {
	return catalog.TaxRates(q, page)
}

func (a *API) putTaxRate(c *gin.Context) error {
	var body catalog.TaxRate
	if err := httpkit.Decode(c, &body); err != nil {
		return err
	}
	body.Zone = httpkit.Param(c, "zone")
	return write(a, c, func(tx database.Tx) (catalog.TaxRate, error) { return catalog.PutTaxRate(tx, body) })
}

func (a *API) deleteTaxRate(c *gin.Context) error {
	return a.remove(c, func(tx database.Tx) error { return catalog.DeleteTaxRate(tx, httpkit.Param(c, "zone")) })
}

func listCoupons(_ *gin.Context, q *gorm.DB, page database.Page) (database.List[coupon.Coupon], error) {
	return coupon.List(q, page)
}

func (a *API) putCoupon(c *gin.Context) error {
	var body coupon.Terms
	if err := httpkit.Decode(c, &body); err != nil {
		return err
	}
	return write(a, c, func(tx database.Tx) (coupon.Coupon, error) { return coupon.Put(tx, httpkit.Param(c, "code"), body) })
}
