package backoffice

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/gin-gonic/gin"

	"github.com/oncecart/oncecart/internal/once"
	"github.com/oncecart/oncecart/internal/once/guard"
	"github.com/oncecart/oncecart/internal/once/idempotency"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/server/httpkit"
)

// An action does what a form asks. Its outcome says where to go next, even with an error.
type action func(*gin.Context, *form) (outcome, error)

type outcome struct {
	to       string
	notice   notice
	caughtBy once.Layer
}

func done(to, format string, args ...any) outcome {
	return outcome{to: to, notice: notice{"good", fmt.Sprintf(format, args...)}}
}

var alreadyDone = notice{"info", "Already done. This had been sent before, so nothing happened twice."}

// submit is the life of a form. One that worked, now or earlier, ends in a
// redirect, so a reload sends nothing. One that was refused comes back on its
// page, as it was typed. A lone button has no page, and its refusal is a notice.
func (o *office) submit(act action, origin loader) gin.HandlerFunc {
	return o.handle(func(c *gin.Context) error {
		f, err := o.readForm(c)
		if err != nil {
			return err
		}
		result, err := act(c, f)
		if errors.Is(err, guard.ErrTokenUsed) {
			result.caughtBy, err = once.SubmitToken, nil
		}
		switch {
		case err != nil && origin != nil:
			status := f.refuse(c, err)
			again, err := origin(c)
			if err != nil {
				return err
			}
			return o.render(c, status, again, f)
		case err != nil:
			if f.refuse(c, err) >= http.StatusInternalServerError {
				return err
			}
			result.notice = notice{"bad", f.Problem}
		case result.caughtBy != "":
			httpkit.Replayed(c, result.caughtBy)
			result.notice = alreadyDone
		}
		o.leaveNotice(c, result.notice)
		c.Redirect(http.StatusSeeOther, result.to)
		return nil
	})
}

// once spends the form's submit token on work, in one transaction. work runs even
// if a field could not be read, and is then rolled back: that way one answer names
// every fault, those that only the use case knows included.
func (o *office) once(c *gin.Context, f *form, work func(database.Tx) error) error {
	_, err := o.API.Tokens.Do(c.Request.Context(), sessionOf(c), f.Get("token"), func(tx database.Tx) (idempotency.Reply, error) {
		err := work(tx)
		if len(f.wrong) > 0 {
			if refusal, ok := errors.AsType[*fault.Error](err); ok {
				f.wrong = append(f.wrong, refusal.Fields...)
			}
			err = f.wrong.Err()
		}
		return idempotency.Reply{Status: http.StatusSeeOther}, err
	})
	return err
}

// readForm reads a signed-in merchant's form.
func (o *office) readForm(c *gin.Context) (*form, error) {
	f, err := o.parseForm(c)
	if err != nil {
		return nil, err
	}
	// The second click of two hangs up on the first, whose work must still finish.
	c.Request = c.Request.WithContext(context.WithoutCancel(c.Request.Context()))
	return f, o.requireCSRF(c, f)
}

func (o *office) requireCSRF(c *gin.Context, f *form) error {
	if !o.seal().Verify(csrfPurpose, sessionOf(c).String(), f.Get("csrf")) {
		return errForged
	}
	return nil
}

func (o *office) parseForm(c *gin.Context) (*form, error) {
	body, err := httpkit.Body(c)
	if err != nil {
		return nil, err
	}
	values, err := url.ParseQuery(string(body))
	text, _ := url.QueryUnescape(string(body))
	if err != nil || !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return nil, fault.New(fault.MalformedRequest, "The form must be properly escaped UTF-8, with no NUL.")
	}
	return &form{Name: values.Get("form"), values: values, currency: o.shop.Currency}, nil
}

// refuse records why the form was refused, and returns the status to answer with.
func (f *form) refuse(c *gin.Context, err error) int {
	_ = c.Error(err)
	refusal, status := httpkit.Refusal(err)
	f.Problem, f.wrong = refusal.Message, refusal.Fields
	switch {
	case status >= http.StatusInternalServerError || refusal.Code == fault.RequestInProgress:
		// It may have committed, and only the same token keeps a second try from repeating it.
		f.Token = f.Get("token")
		f.Problem = "The shop could not tell whether this went through. Send it again: it will not happen twice."
	case refusal.Code == fault.TokenSpent:
		f.Problem = "This form was open for too long, so it was not accepted. Check that it is still needed, then send it again."
	case len(f.wrong) > 0 && f.values.Has(f.wrong[0].Field):
		f.Problem = "Nothing was changed. Check the marked field."
	}
	return status
}
