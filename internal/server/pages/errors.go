package pages

import (
	"log/slog"
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
)

type apology struct{ Title, Advice string }

// NotFound answers with the page for an address that leads nowhere.
func (s *Storefront) NotFound(c *gin.Context) {
	s.render(c, http.StatusNotFound, "error",
		apology{"There is no such page", "The link may be mistyped, or the product may no longer be on sale."})
}

func (s *Storefront) fail(c *gin.Context, err error) {
	if fault.Is(err, fault.NotFound) || fault.Is(err, fault.ValidationFailed) {
		s.NotFound(c)
		return
	}
	slog.ErrorContext(c.Request.Context(), "read the catalogue", "error", err)
	status := http.StatusInternalServerError
	if database.Unavailable(err) {
		status = http.StatusServiceUnavailable
	}
	s.render(c, status, "error", apology{"The shop cannot answer just now", "Please try again in a moment."})
}
