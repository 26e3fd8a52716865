package server

import (
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"
	"github.com/rs/cors"
)

// The pages have no inline script or style, so markup that slipped past the
// escaping could still not run. Only product pictures may come from elsewhere.
const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; " +
	"img-src 'self' https: http:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// restrictBrowsers tells a browser to do no more with an answer than it must.
func restrictBrowsers(publicURL string) gin.HandlerFunc {
	secure := strings.HasPrefix(publicURL, "https:")
	return func(c *gin.Context) {
		c.Header("X-Content-Type-Options", "nosniff")
		if secure {
			c.Header("Strict-Transport-Security", "max-age=31536000")
		}
		if !isAPI(c) {
			c.Header("Content-Security-Policy", contentSecurityPolicy)
			c.Header("Referrer-Policy", "same-origin") // an order's link holds its key
		}
	}
}

// allowOrigins lets pages on these origins call the API. It allows no cookies,
// and the API takes none.
func allowOrigins(origins []string) gin.HandlerFunc {
	policy := cors.New(cors.Options{
		AllowedOrigins: origins,
		AllowedMethods: []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete},
		AllowedHeaders: []string{"Authorization", "Content-Type", "Idempotency-Key", "Submit-Token", "If-Match", "Order-Key", "X-Request-Id"},
		ExposedHeaders: []string{"ETag", "Duplicate-Guard", "Idempotent-Replayed", "Retry-After", "X-Request-Id"},
		MaxAge:         7200, // seconds; the most that Chromium honours
	})
	return func(c *gin.Context) {
		if len(origins) == 0 || !isAPI(c) { // to the library, no origins would mean all of them
			return
		}
		policy.HandlerFunc(c.Writer, c.Request)
		if c.Request.Method == http.MethodOptions && c.GetHeader("Access-Control-Request-Method") != "" {
			c.AbortWithStatus(http.StatusNoContent)
		}
	}
}

func isAPI(c *gin.Context) bool { return strings.HasPrefix(c.Request.URL.Path, "/v1/") }
