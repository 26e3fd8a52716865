package pages_test

import (
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/sample"
	"github.com/oncecart/oncecart/internal/dev/testdb"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/money"
	"github.com/oncecart/oncecart/internal/server/pages"
	"github.com/oncecart/oncecart/internal/shop/catalog"
	"github.com/oncecart/oncecart/web"
)

func TestMain(m *testing.M) {
	gin.SetMode(gin.TestMode)
	testdb.Main(m)
}

var everyPage = []string{"/", "/products/mug", "/cart", "/checkout", "/orders", "/orders/any", "/products/none"}

type site struct {
	db     *database.DB
	router *gin.Engine
}

func newSite(t *testing.T, currency money.Currency, demo bool) site {
	t.Helper()
	s := site{testdb.New(t), gin.New()}
	require.NoError(t, sample.Seed(t.Context(), s.db, currency))
	brand := web.Brand{Name: "Tea & Co", LogoURL: "https://pictures.example/logo.png", Color: web.Color{0xff, 0xd4, 0}}
	pages.Mount(s.router, pages.Deps{DB: s.db, Currency: currency, Brand: brand, Demo: demo})
	return s
}

func (s site) get(path string) *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	s.router.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, path, nil))
	return reply
}

func (s site) add(t *testing.T, sku string, details catalog.Details) {
	t.Helper()
	require.NoError(t, s.db.InTx(t.Context(), func(tx database.Tx) error {
		_, err := catalog.Create(tx, database.NewID(), sku, details)
		return err
	}))
}

func matches(pattern string, reply *httptest.ResponseRecorder) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(reply.Body.String(), -1) {
		found = append(found, html.UnescapeString(match[1]))
	}
	return found
}

func TestASearchIsKeptFromPageToPage(t *testing.T) {
	t.Parallel()
	s := newSite(t, "USD", false)
	var teas []string
	for i := range 30 {
		teas = append(teas, fmt.Sprint("tea-", i))
		s.add(t, teas[i], catalog.Details{Name: "Oolong & jasmine", Active: true})
	}

	first := s.get("/?q=OOLONG+%26")
	next := matches(`rel="next" href="([^"]+)"`, first)
	require.Len(t, next, 1)
	second := s.get(next[0])

	const listed = `data-sku="([^"]+)"`
	assert.Equal(t, teas, append(matches(listed, first), matches(listed, second)...))
	assert.NotContains(t, second.Body.String(), "Next page")
}

func TestAnySKULeadsToItsPage(t *testing.T) {
	t.Parallel()
	s := newSite(t, "USD", false)
	s.add(t, "50% off? #1 é", catalog.Details{Name: "Oddity", Active: true})

	link := matches(`href="(/products/[^"]+)"`, s.get("/?q=oddity"))

	require.Len(t, link, 1)
	assert.Contains(t, s.get(link[0]).Body.String(), "<h1>Oddity</h1>")
}

func TestOddAddressesGetAPageAndNoServerError(t *testing.T) {
	t.Parallel()
	s := newSite(t, "USD", false)
	s.add(t, "retired", catalog.Details{Name: "Retired"})

	for path, status := range map[string]int{
		"/?q=%00%ff":                        http.StatusOK,
		"/?q=" + strings.Repeat("a+", 1e5):  http.StatusOK,
		"/products/MUG":                     http.StatusOK,
		"/?cursor=nonsense":                 http.StatusNotFound,
		"/products/%00":                     http.StatusNotFound,
		"/products/%ff":                     http.StatusNotFound,
		"/products/retired":                 http.StatusNotFound,
		"/static/js/":                       http.StatusNotFound,
		"/static/../demo/static/samples.js": http.StatusNotFound,
	} {
		assert.Equal(t, status, s.get(path).Code, "%.40s", path)
	}
}

func TestWithoutItsDatabaseTheShopApologises(t *testing.T) {
	t.Parallel()
	s := newSite(t, "USD", false)
	require.NoError(t, s.db.Close())

	reply := s.get("/")

	assert.GreaterOrEqual(t, reply.Code, http.StatusInternalServerError)
	assert.Contains(t, reply.Body.String(), "try again in a moment")
}

func TestOnlyTheDemoHasTheDemosParts(t *testing.T) {
	t.Parallel()
	shop, demo := newSite(t, "USD", false), newSite(t, "USD", true)

	for _, path := range everyPage {
		assert.NotRegexp(t, `(?i)demo|pm_card|/lab\b`, shop.get(path).Body.String(), path)
		assert.Contains(t, demo.get(path).Body.String(), "Demo shop", path)
	}
	assert.Equal(t, http.StatusNotFound, shop.get("/demo/static/ten-clicks.js").Code)
	assert.Equal(t, http.StatusOK, demo.get("/demo/static/ten-clicks.js").Code)
	assert.Equal(t, http.StatusOK, shop.get("/static/samples/mug.svg").Code, "a seeded shop keeps its pictures")
}

func TestBrandAndCurrencyReachEveryPage(t *testing.T) {
	t.Parallel()
	s := newSite(t, "JPY", false)

	for _, path := range everyPage {
		page := s.get(path).Body.String()
		assert.Contains(t, page, `<img src="https://pictures.example/logo.png" alt="">Tea &amp; Co`, path)
		assert.Contains(t, page, `data-currency="JPY" data-digits="0"`, path)
	}
	assert.Contains(t, s.get("/theme.css").Body.String(), "--brand: #ffd400; --on-brand: #000000;")
	assert.Contains(t, s.get("/products/mug").Body.String(), "¥2,400")
}

func TestAnUnchangedScriptIsNotSentAgain(t *testing.T) {
	t.Parallel()
	s := newSite(t, "USD", false)
	again := httptest.NewRequest(http.MethodGet, "/static/js/api.js", nil)
	again.Header.Set("If-None-Match", s.get("/static/js/api.js").Header().Get("ETag"))

	reply := httptest.NewRecorder()
	s.router.ServeHTTP(reply, again)

	assert.Equal(t, http.StatusNotModified, reply.Code)
}
