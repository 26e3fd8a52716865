package api_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/testkit"
)

func TestThePublishedDocumentHasExactlyTheRoutersRoutes(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t, testkit.Empty(), testkit.NoWorkers())
	router := gin.New()
	shop.Instances[0].API.Mount(router)
	document, err := openapi3.NewLoader().LoadFromData(shop.As("").Get("/openapi.yaml").Require(http.StatusOK).Body)
	require.NoError(t, err)

	var routed, documented []string
	parameter := regexp.MustCompile(`:(\w+)`)
	for _, route := range router.Routes() {
		routed = append(routed, route.Method+" "+parameter.ReplaceAllString(route.Path, "{$1}"))
	}
	for path, item := range document.Paths.Map() {
		for method := range item.Operations() {
			if strings.HasPrefix(path, "/v1/") {
				documented = append(documented, method+" "+path)
			}
		}
	}

	assert.ElementsMatch(t, routed, documented, "A is the router, B is api/openapi.yaml")
}

func TestAnyoneCanBrowseTheDocs(t *testing.T) {
	t.Parallel()
	visitor := testkit.NewShop(t, testkit.Empty(), testkit.NoWorkers()).As("")

	page := visitor.Get("/docs").Require(http.StatusOK)
	style := visitor.Get("/docs/style.css").Require(http.StatusOK)

	assert.Contains(t, string(page.Body), "Place an order")
	assert.Contains(t, page.Header.Get("Content-Security-Policy"), "default-src 'none'")
	assert.Contains(t, style.Header.Get("Content-Type"), "text/css")
}

// The client checks each reply against the document, so this needs only to ask.
func TestEveryListAndAnEmptyCartFitTheDocument(t *testing.T) {
	t.Parallel()
	shop := testkit.NewShop(t)
	order := shop.NewOrder()
	order.Pay(testkit.Visa)
	order.Refund(testkit.JSON{"amount": 100, "to": "wallet"})
	shop.Admin.Post(order.AdminPath()+"/ship", nil).Require(http.StatusOK)
	shop.Admin.Put("/v1/admin/coupons/TEN", testkit.JSON{"percent_off": 10}).Require(http.StatusOK)
	shop.Admin.Put("/v1/admin/tax-rates/DE", testkit.JSON{"rate_percent": "19"}).Require(http.StatusOK)
	shop.RunJob("reconcile")

	order.Owner.NewCart(testkit.JSON{})
	for list := range strings.FieldsSeq("products shipping-methods orders wallet wallet/entries") {
		order.Owner.Get("/v1/" + list).Require(http.StatusOK)
	}
	for list := range strings.FieldsSeq("products shipping-methods tax-rates coupons orders jobs reconciliations findings audit") {
		shop.Admin.Get("/v1/admin/" + list).Require(http.StatusOK)
	}
	shop.Admin.Get(order.AdminPath() + "/timeline").Require(http.StatusOK)
}
