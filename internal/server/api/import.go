package api

import (
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/server/httpkit"
	"github.com/oncecart/oncecart/internal/shop/sheet"
)

func (a *API) importProducts(c *gin.Context) error {
	dryRun, err := isDryRun(c)
	switch {
	case err != nil:
		return err
	case c.Request.ContentLength > sheet.MaxBytes:
		return sheet.ErrTooLarge
	case strings.HasPrefix(c.ContentType(), "multipart/"):
		return fault.New(fault.UnsupportedMediaType, "Send the CSV itself as the body, as curl --data-binary does, not in a form.")
	}
	httpkit.AllowTime(c, checkout.ImportTimeout)
	report, err := a.Shop.ImportProducts(c.Request.Context(), c.Request.Body, checkout.ImportOptions{DryRun: dryRun})
	// A client that is still sending would see a broken connection in place of our refusal.
	_, _ = io.CopyN(io.Discard, c.Request.Body, sheet.MaxBytes)
	return answer(c, http.StatusOK, report, err)
}

// isDryRun is strict, since a misspelt dry run would be a real one.
func isDryRun(c *gin.Context) (dryRun bool, err error) {
	for name, values := range c.Request.URL.Query() {
		if name != "dry_run" {
			return false, fault.Field(name, "is not a known parameter; the only one is dry_run")
		}
		if dryRun, err = strconv.ParseBool(strings.Join(values, ",")); err != nil {
			return false, fault.Field(name, "must be true or false")
		}
	}
	return dryRun, nil
}
