// Package server is the HTTP face of the shop, and the only code that knows Gin.
package server

import (
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gin-gonic/gin"

	"github.com/oncecart/oncecart/internal/checkout/report"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/server/api"
	"github.com/oncecart/oncecart/internal/server/backoffice"
	"github.com/oncecart/oncecart/internal/server/httpkit"
	"github.com/oncecart/oncecart/internal/server/pages"
	"github.com/oncecart/oncecart/web"
)

// Deps is what the routes need.
type Deps struct {
	API            *api.API
	Duplicates     *report.Duplicates
	Brand          web.Brand
	Demo           bool
	TrustedProxies []string
	RateLimit      int
	Log            *slog.Logger
}

func init() { gin.SetMode(gin.ReleaseMode) }

// New builds the router.
func New(deps Deps) (*gin.Engine, error) {
	router := gin.New()
	router.HandleMethodNotAllowed = true
	// Gin trusts every proxy unless it is told otherwise.
	if err := router.SetTrustedProxies(deps.TrustedProxies); err != nil {
		return nil, err
	}
	shop := deps.API.Shop
	metrics := newMetrics(shop)
	router.Use(metrics.measure, logRequests(deps.Log), restrictBrowsers(shop.PublicURL), allowOrigins(shop.OtherOrigins),
		httpkit.Handle(limitRate(deps.RateLimit)), httpkit.Handle(requireTextURL), metrics.countDuplicates(deps.Duplicates))

	router.GET("/metrics", httpkit.Handle(deps.API.RequireAdmin), gin.WrapH(metrics.handler()))
	router.GET("/healthz", func(c *gin.Context) { c.JSON(http.StatusOK, gin.H{"status": "ok"}) })
	router.GET("/readyz", httpkit.Handle(ready(shop.DB)))
	deps.API.Mount(router)
	mountDocs(router)
	backoffice.Mount(router, backoffice.Deps{API: deps.API, Brand: deps.Brand, Duplicates: deps.Duplicates})
	storefront := pages.Mount(router, pages.Deps{DB: shop.DB, Currency: shop.Currency, Brand: deps.Brand, Demo: deps.Demo})

	router.NoRoute(func(c *gin.Context) {
		if strings.Contains(c.GetHeader("Accept"), "text/html") && !isAPI(c) {
			storefront.NotFound(c)
			return
		}
		httpkit.Fail(c, fault.Missing("route"))
	})
	router.NoMethod(func(c *gin.Context) {
		httpkit.Fail(c, fault.New(fault.MethodNotAllowed, "This route takes %s.", c.Writer.Header().Get("Allow")))
	})
	return router, nil
}

// Shorter than a probe's own timeout, so that it hears a no.
const readyTimeout = 2 * time.Second

func ready(db *database.DB) func(*gin.Context) error {
	return func(c *gin.Context) error {
		ctx, cancel := context.WithTimeout(c.Request.Context(), readyTimeout)
		defer cancel()
		if err := db.Read(ctx).Exec(`SELECT 1`).Error; err != nil {
			return fault.New(fault.Unavailable, "The database does not answer.")
		}
		c.JSON(http.StatusOK, gin.H{"status": "ok"})
		return nil
	}
}

// Room for the longest SKU or search in any script, escaped.
const maxURL = 4096

// requireTextURL keeps from every handler what PostgreSQL would not take as text.
func requireTextURL(c *gin.Context) error {
	query, err := url.QueryUnescape(c.Request.URL.RawQuery)
	text := c.Request.URL.Path + "?" + query
	if err != nil || len(c.Request.RequestURI) > maxURL || !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return fault.New(fault.MalformedRequest, "The URL must be properly escaped UTF-8 with no NUL, of at most %d bytes.", maxURL)
	}
	return nil
}
