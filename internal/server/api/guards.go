package api

import (
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/oncecart/oncecart/internal/once/guard"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/server/httpkit"
)

var errAnswered = errors.New("the handler has answered with an error")

// window puts a repeat window on a route, after its authentication:
//
//	shopper.POST(path, a.window(time.Minute, guard.Only("text")), handler)
//
// A request that fails frees its window before the caller hears of the failure,
// since net/http holds a short answer back until every handler has returned.
func (a *API) window(length time.Duration, by guard.Choice) gin.HandlerFunc {
	return httpkit.Handle(func(c *gin.Context) error {
		body, err := httpkit.Body(c)
		if err != nil {
			return err
		}
		submission := guard.Submission{
			Caller: caller(c), Method: c.Request.Method, URL: c.Request.URL, ContentType: c.GetHeader("Content-Type"), Body: body,
		}
		err = guard.Window{Store: a.Guards, Length: length, By: by}.Do(c.Request.Context(), submission, func() error {
			if c.Next(); c.Writer.Status() >= http.StatusBadRequest {
				return errAnswered
			}
			return nil
		})
		if errors.Is(err, errAnswered) {
			return nil
		}
		if fault.Is(err, fault.RepeatSubmit) {
			c.Header("Retry-After", strconv.Itoa(int(length.Seconds())))
		}
		return err
	})
}

func (a *API) createSubmitToken(c *gin.Context) error {
	authenticate := a.requireShopper
	if a.IsAdminKey(bearer(c)) {
		authenticate = a.RequireAdmin
	}
	if err := authenticate(c); err != nil {
		return err
	}
	if err := httpkit.Decode(c, &struct{}{}); err != nil {
		return err
	}
	return answer(c, http.StatusCreated, a.Tokens.Issue(caller(c)), nil)
}
