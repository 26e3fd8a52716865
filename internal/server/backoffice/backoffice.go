// Package backoffice serves the merchant's pages at /admin: plain forms over the
// same use cases as the admin API. form.go shows the life of each of them.
package backoffice

import (
	"html/template"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"
	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/checkout/report"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/server/api"
	"github.com/oncecart/oncecart/web"
)

const (
	home = "/admin"
	// About two screens.
	rowsPerPage = 50
	// Longer than any job, audit or export takes.
	slowRequest = time.Hour
	// A search for text reads every order, which in a large shop outlasts the usual limit on a read.
	slowRead = 25 * time.Second
)

// Deps is what the back office needs.
type Deps struct {
	API        *api.API
	Brand      web.Brand
	Duplicates *report.Duplicates
}

type office struct {
	Deps
	shop      *checkout.Service
	origins   *http.CrossOriginProtection
	templates map[string]*template.Template
}

// Mount adds the back office's routes.
func Mount(router gin.IRouter, deps Deps) {
	o := &office{Deps: deps, shop: deps.API.Shop, origins: http.NewCrossOriginProtection()}
	o.templates = parseTemplates(o.shop.Currency)
	// For a proxy that rewrites Host. It fails for a URL with a path, and then Host decides.
	_ = o.origins.AddTrustedOrigin(o.shop.PublicURL)

	door := router.Group(home, noStore, o.handle(o.requireOwnOrigin))
	door.GET("/sign-in", func(c *gin.Context) { c.Redirect(http.StatusSeeOther, home) })
	door.POST("/sign-in", o.handle(o.signIn))

	admin := door.Group("", o.handle(o.requireSession))
	admin.POST("/sign-out", o.submit(o.signOut, nil))
	admin.GET("", o.show(o.overview))
	admin.GET("/attention", o.show(o.attention))
	admin.POST("/findings/:id/resolve", o.submit(o.resolveFinding, nil))
	admin.POST("/parked/:id/retry", o.submit(o.retryParked, nil))

	admin.GET("/orders", o.show(o.orders))
	admin.GET("/orders.csv", o.handle(o.exportOrders))
	admin.GET("/orders/:id", o.show(o.order))
	admin.POST("/orders/:id/ship", o.submit(o.ship, o.order))
	admin.POST("/orders/:id/complete", o.submit(o.complete, o.order))
	admin.POST("/orders/:id/cancel", o.submit(o.cancel, o.order))
	admin.POST("/orders/:id/refund", o.submit(o.refund, o.order))

	admin.GET("/products", o.show(o.products))
	admin.POST("/products/:key/stock", o.submit(o.adjustStock, productEditor.mount(admin, o)))
	admin.GET("/import", o.show(importPage))
	admin.POST("/import/preview", o.handle(o.upload(true)))
	admin.POST("/import", o.handle(o.upload(false)))

	admin.GET("/shipping", o.show(o.shippingMethods))
	shippingEditor.mount(admin, o)
	admin.GET("/taxes", o.show(o.taxRates))
	admin.POST("/taxes/:key/delete", o.submit(o.deleteTaxRate, taxEditor.mount(admin, o)))
	admin.GET("/coupons", o.show(o.coupons))
	couponEditor.mount(admin, o)

	admin.GET("/wallets", o.show(o.wallets))
	admin.GET("/wallets/:id", o.show(o.wallet))
	admin.POST("/wallets/:id/credit", o.submit(o.credit, o.wallet))

	admin.GET("/jobs", o.show(o.jobs))
	admin.POST("/jobs/:name/run", o.submit(o.runJob, nil))
	admin.GET("/reconciliations", o.show(o.reconciliations))
	admin.GET("/mail", o.show(o.mails))
	admin.GET("/mail/:id", o.show(o.mail))
	admin.POST("/mail/:id/retry", o.submit(o.retryMail, nil))
	admin.GET("/audit", o.show(auditPage))
	admin.POST("/audit", o.handle(o.runAudit))
}

// The pages hold customers' addresses, and tokens that Back must not bring up again.
func noStore(c *gin.Context) { c.Header("Cache-Control", "no-store") }

func (o *office) read(c *gin.Context) *gorm.DB { return o.shop.DB.Read(c.Request.Context()) }

func pageOf(c *gin.Context) database.Page {
	return database.Page{Limit: rowsPerPage, Cursor: c.Query("cursor")}
}
