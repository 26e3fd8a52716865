package server

import (
	"net/http"
	"sync"

	"github.com/gin-gonic/gin"

	"github.com/oncecart/oncecart/api"
	"github.com/oncecart/oncecart/internal/server/apidocs"
	"github.com/oncecart/oncecart/internal/server/httpkit"
)

// Made on the first visit, since most instances never get one.
var docsPage = sync.OnceValues(func() ([]byte, error) { return apidocs.Render(api.OpenAPI) })

// mountDocs serves the API's description, for programs and for people.
func mountDocs(router gin.IRouter) {
	router.GET("/openapi.yaml", func(c *gin.Context) { c.Data(http.StatusOK, "application/yaml", api.OpenAPI) })
	router.GET("/docs/style.css", func(c *gin.Context) { c.Data(http.StatusOK, "text/css; charset=utf-8", apidocs.Stylesheet) })
	router.GET("/docs", httpkit.Handle(func(c *gin.Context) error {
		page, err := docsPage()
		if err == nil {
			c.Data(http.StatusOK, "text/html; charset=utf-8", page)
		}
		return err
	}))
}
