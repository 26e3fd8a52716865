// Package pages serves the storefront. The catalogue is rendered here. Cart, checkout
// and orders are shells that scripts fill from the public API, as any other client would.
package pages

import (
	"bytes"
	"html/template"
	"io/fs"
	"log/slog"
	"net/http"
	"net/url"

	"github.com/gin-gonic/gin"

	"github.com/oncecart/oncecart/internal/platform/address"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/money"
	"github.com/oncecart/oncecart/web"
)

// Deps is what the storefront needs.
type Deps struct {
	DB       *database.DB
	Currency money.Currency
	Brand    web.Brand
	// Demo adds test cards and the other controls in web/demo.
	Demo bool
}

// Storefront renders the pages.
type Storefront struct {
	Deps
	templates map[string]*template.Template
}

// Mount adds the storefront's routes.
func Mount(router gin.IRouter, deps Deps) *Storefront {
	s := &Storefront{Deps: deps, templates: parse(deps.Demo)}
	get := func(path string, handler gin.HandlerFunc) {
		router.Match([]string{http.MethodGet, http.MethodHead}, path, handler)
	}
	get("/", s.products)
	get("/products/:sku", s.product)
	get("/cart", s.shell("cart", nil))
	get("/checkout", s.shell("checkout", address.Countries()))
	get("/orders", s.shell("orders", nil))
	get("/orders/:id", s.shell("order", nil))

	get("/theme.css", gin.WrapF(deps.Brand.ServeTheme))
	get("/static/*file", assets("static"))
	if deps.Demo {
		get("/demo/static/*file", assets("demo/static"))
	}
	return s
}

func assets(folder string) gin.HandlerFunc {
	files, _ := fs.Sub(web.Files, folder) // fails only for a malformed name
	return gin.WrapH(web.Serve(files, "/"+folder+"/"))
}

// parse builds each page on its own copy of the layout, since all of them define "main".
func parse(demo bool) map[string]*template.Template {
	functions := template.FuncMap{
		"soldOut":     soldOut,
		"fewLeft":     fewLeft,
		"productPath": func(sku string) string { return "/products/" + url.PathEscape(sku) },
	}
	templates := map[string]*template.Template{}
	for _, name := range []string{"products", "product", "cart", "checkout", "orders", "order", "error"} {
		files := []string{"shop/layout.html", "shop/parts.html", "shop/" + name + ".html"}
		if demo {
			files = append(files, "demo/blocks.html")
		}
		templates[name] = template.Must(template.New("layout.html").Funcs(functions).ParseFS(web.Files, files...))
	}
	return templates
}

// view is what a template gets.
type view struct {
	Brand    web.Brand
	Currency money.Currency
	Demo     bool
	Search   string
	Page     any
}

func (s *Storefront) shell(name string, page any) gin.HandlerFunc {
	return func(c *gin.Context) { s.render(c, http.StatusOK, name, page) }
}

// render fills a buffer first, so that a template's error never sends half a page.
func (s *Storefront) render(c *gin.Context, status int, name string, page any) {
	var html bytes.Buffer
	err := s.templates[name].Execute(&html, view{s.Brand, s.Currency, s.Demo, searchOf(c), page})
	if err != nil {
		slog.ErrorContext(c.Request.Context(), "render a page", "page", name, "error", err)
		c.AbortWithStatus(http.StatusInternalServerError)
		return
	}
	c.Header("Cache-Control", "no-cache") // prices and stock change
	c.Data(status, "text/html; charset=utf-8", html.Bytes())
}
