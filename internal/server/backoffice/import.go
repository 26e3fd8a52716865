package backoffice

import (
	"context"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"

	"github.com/gin-gonic/gin"

	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/once"
	"github.com/oncecart/oncecart/internal/once/guard"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/server/httpkit"
	"github.com/oncecart/oncecart/internal/shop/sheet"
)

// Before its file, the form has a few hidden fields, and no long one.
const maxHiddenFields, maxHiddenBytes = 8, 1024

type importResult struct {
	Report   *checkout.ImportReport
	Repeated bool
	Problem  string
	Faults   []fault.FieldError
}

// MaxBytes lets the page refuse a file without uploading it.
func (importResult) MaxBytes() int { return sheet.MaxBytes }

// Abridged reports whether there are more changes than the report lists.
func (r importResult) Abridged() bool {
	return len(r.Report.Changes) < r.Report.Created+r.Report.Updated
}

func importPage(*gin.Context) (page, error) { return page{"import", importResult{}}, nil }

// upload previews or imports a file. The shop keeps nothing in between: the
// browser sends the file twice, so any instance can take either request.
func (o *office) upload(preview bool) func(*gin.Context) error {
	return func(c *gin.Context) error {
		f, file := readUpload(c)
		if err := o.requireCSRF(c, f); err != nil {
			return err
		}
		httpkit.AllowTime(c, checkout.ImportTimeout)
		report, err := o.importFile(c, f, file, preview)
		// A browser that is still sending would show a broken connection in place of our answer.
		_, _ = io.CopyN(io.Discard, c.Request.Body, sheet.MaxBytes)

		status, result := http.StatusOK, importResult{}
		switch {
		case err == nil:
			result.Report = &report
		case errors.Is(err, guard.ErrTokenUsed):
			httpkit.Replayed(c, once.SubmitToken)
			result.Repeated = true
		default:
			status = f.refuse(c, err)
			result.Problem, result.Faults = f.Problem, f.wrong
		}
		return o.render(c, status, page{"import", result}, nil)
	}
}

func (o *office) importFile(c *gin.Context, f *form, file *multipart.Part, preview bool) (report checkout.ImportReport, err error) {
	if file == nil || file.FileName() == "" {
		return report, fault.New(fault.ValidationFailed, "Choose a file first.")
	}
	if !preview {
		// The import owns its transaction, so the token is spent just before it. If the
		// import then fails, its page brings a new token, and importing again is safe.
		if err := o.once(c, f, func(database.Tx) error { return nil }); err != nil {
			return report, err
		}
	}
	return o.shop.ImportProducts(context.WithoutCancel(c.Request.Context()), file, checkout.ImportOptions{DryRun: preview})
}

// readUpload reads as far as the file, which it leaves to be streamed. What it
// cannot read it leaves out.
func readUpload(c *gin.Context) (f *form, file *multipart.Part) {
	f = &form{values: url.Values{}}
	parts, err := c.Request.MultipartReader()
	if err != nil {
		return f, nil
	}
	for range maxHiddenFields {
		part, err := parts.NextPart()
		if err != nil || part.FormName() == "sheet" {
			return f, part
		}
		value, _ := io.ReadAll(io.LimitReader(part, maxHiddenBytes))
		f.values.Set(part.FormName(), string(value))
	}
	return f, nil
}
