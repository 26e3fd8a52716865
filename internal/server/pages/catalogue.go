package pages

import (
	"net/http"
	"strings"
	"unicode"

	"github.com/gin-gonic/gin"

	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/shop/catalog"
)

const (
	// Fills the last row of a grid of two, three or four columns.
	productsPerPage = 24
	// Each word of a search is a condition in SQL. The search box has the same limit.
	maxSearchLength = 100
	// From here down, the count is something that a shopper would want to know.
	fewUnits = 5
)

type productList struct {
	Products   []catalog.Product
	Later      bool // than the first page
	NextCursor *string
}

func (s *Storefront) products(c *gin.Context) {
	page := database.Page{Limit: productsPerPage, Cursor: c.Query("cursor")}
	list, err := catalog.List(s.DB.Read(c.Request.Context()), catalog.Filter{Search: searchOf(c)}, page)
	if err != nil {
		s.fail(c, err)
		return
	}
	s.render(c, http.StatusOK, "products", productList{list.Data, page.Cursor != "", list.NextCursor})
}

func (s *Storefront) product(c *gin.Context) {
	sku := c.Param("sku")
	var wrong fault.Fields
	if wrong.Code("sku", &sku); wrong.Err() != nil {
		s.NotFound(c)
		return
	}
	product, err := catalog.Get(s.DB.Read(c.Request.Context()), sku)
	switch {
	case err != nil:
		s.fail(c, err)
	case !product.Active:
		s.NotFound(c)
	default:
		s.render(c, http.StatusOK, "product", product)
	}
}

// searchOf returns what was searched for, made into text that PostgreSQL accepts.
func searchOf(c *gin.Context) string {
	letters := []rune(c.Query("q")) // turns a byte that is not UTF-8 into U+FFFD
	separates := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	return strings.Join(strings.FieldsFunc(string(letters[:min(len(letters), maxSearchLength)]), separates), " ")
}

func soldOut(p catalog.Product) bool { return p.Available != nil && *p.Available == 0 }

func fewLeft(p catalog.Product) bool { return p.Available != nil && *p.Available <= fewUnits }
