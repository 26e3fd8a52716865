// Package api is the JSON API, as api/openapi.yaml describes it.
package api

import (
	"time"

	"github.com/gin-gonic/gin"

	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/once/guard"
	"github.com/oncecart/oncecart/internal/once/idempotency"
	"github.com/oncecart/oncecart/internal/server/httpkit"
)

// API holds what the handlers need.
type API struct {
	Shop            *checkout.Service
	Keys            idempotency.Keys
	Guards          guard.Store
	Tokens          guard.Tokens
	AdminKey        string
	WalletTransfers bool
}

// Mount adds the routes. Those wrapped in once or awaited need an idempotency key
// or a submit token.
func (a *API) Mount(router gin.IRouter) {
	h := httpkit.Handle

	public := router.Group("/v1", noStore)
	public.POST("/customers", h(a.createGuest))
	public.GET("/products", list(a, listProducts))
	public.GET("/products/:sku", h(a.getProduct))
	public.GET("/shipping-methods", list(a, listShippingMethods))
	public.POST("/webhooks/stripe", h(a.receiveWebhook))
	public.GET("/orders/:id", h(a.getOrder))              // takes a token, or the key from the order's link
	public.POST("/submit-tokens", h(a.createSubmitToken)) // takes a token, or the admin key

	shopper := public.Group("", h(a.requireShopper))
	shopper.POST("/carts", a.once(a.createCart))
	shopper.GET("/carts/:id", h(a.getCart))
	shopper.PUT("/carts/:id/items/:sku", h(a.putCartItem))
	shopper.DELETE("/carts/:id/items/:sku", h(a.deleteCartItem))
	shopper.PUT("/carts/:id/delivery", h(a.putDelivery))
	shopper.PUT("/carts/:id/coupon", h(a.putCartCoupon))
	shopper.DELETE("/carts/:id/coupon", h(a.deleteCartCoupon))
	shopper.POST("/orders", a.once(a.placeOrder))
	shopper.GET("/orders", list(a, listOwnOrders))
	shopper.POST("/orders/:id/cancel", h(a.cancelOwnOrder))
	shopper.POST("/orders/:id/payments", awaited(a, a.startPayment, a.Shop.AwaitPayment))
	shopper.POST("/orders/:id/messages", a.window(5*time.Second, guard.AllParameters), h(a.addMessage))
	shopper.GET("/orders/:id/messages", list(a, listMessages))
	shopper.POST("/orders/:id/receipt", a.window(time.Minute, guard.Only()), h(a.resendReceipt))
	shopper.GET("/payments/:id", h(a.getPayment))
	shopper.POST("/payments/:id/cancel", h(a.cancelPayment))
	shopper.GET("/wallet", h(a.getWallet))
	shopper.GET("/wallet/entries", list(a, listWalletEntries))
	shopper.POST("/wallet/transfers", h(a.requireTransfers), a.once(transfer))

	admin := public.Group("/admin", h(a.RequireAdmin))
	admin.POST("/customer-tokens", h(a.createCustomerToken))
	admin.DELETE("/customers/:id/tokens", h(a.deleteCustomerTokens))
	admin.POST("/customers/:id/wallet-credits", a.once(creditWallet))
	admin.GET("/products", list(a, listAllProducts))
	admin.GET("/products/:sku", h(a.getAnyProduct))
	admin.PUT("/products/:sku", h(a.putProduct))
	admin.POST("/products/:sku/stock-adjustments", a.once(adjustStock))
	admin.POST("/product-imports", h(a.importProducts))
	admin.GET("/shipping-methods", list(a, listAllShippingMethods))
	admin.PUT("/shipping-methods/:code", h(a.putShippingMethod))
	admin.GET("/tax-rates", list(a, listTaxRates))
	admin.PUT("/tax-rates/:zone", h(a.putTaxRate))
	admin.DELETE("/tax-rates/:zone", h(a.deleteTaxRate))
	admin.GET("/coupons", list(a, listCoupons))
	admin.PUT("/coupons/:code", h(a.putCoupon))
	admin.GET("/orders", list(a, listOrders))
	admin.GET("/orders/:id", h(a.getAnyOrder))
	admin.GET("/orders/:id/timeline", h(a.getTimeline))
	admin.POST("/orders/:id/ship", h(a.shipOrder))
	admin.POST("/orders/:id/complete", h(a.completeOrder))
	admin.POST("/orders/:id/cancel", h(a.cancelOrder))
	admin.POST("/orders/:id/refunds", awaited(a, startRefund, a.Shop.AwaitRefund))
	admin.GET("/emails", list(a, listEmails))
	admin.POST("/emails/:id/retry", h(a.retryEmail))
	admin.GET("/parked-messages", list(a, listParked))
	admin.POST("/parked-messages/:id/retry", h(a.retryParked))
	admin.DELETE("/parked-messages/:id", h(a.discardParked))
	admin.GET("/jobs", h(a.listJobs))
	admin.POST("/jobs/:name/run", h(a.runJob))
	admin.GET("/reconciliations", list(a, listReconciliations))
	admin.GET("/findings", list(a, listFindings))
	admin.POST("/findings/:id/resolve", h(a.resolveFinding))
	admin.GET("/audit", h(a.getAudit))
}
