package httpkit

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
)

const (
	defaultLimit = 50
	maxLimit     = 100 // keeps a page of whole orders well under a megabyte
)

// ID reads the path's :id. One that is no UUID becomes uuid.Nil, which names
// nothing, so it is not found like any other.
func ID(c *gin.Context) uuid.UUID {
	id, err := uuid.Parse(Param(c, "id"))
	if err != nil {
		return uuid.Nil
	}
	return id
}

// Param reads a part of the path, without surrounding spaces.
func Param(c *gin.Context, name string) string { return strings.TrimSpace(c.Param(name)) }

// UUID reads a field that must hold one.
func UUID(wrong *fault.Fields, field, text string) uuid.UUID {
	id, err := uuid.Parse(strings.TrimSpace(text))
	if err != nil {
		wrong.Add(field, "must be a UUID")
	}
	return id
}

// Page reads the limit and cursor of a list.
func Page(c *gin.Context) (database.Page, error) {
	page := database.Page{Limit: defaultLimit, Cursor: c.Query("cursor")}
	var wrong fault.Fields
	if limit := c.Query("limit"); limit != "" {
		page.Limit, _ = strconv.Atoi(limit) // 0 is refused just below
		wrong.Between("limit", int64(page.Limit), 1, maxLimit)
	}
	return page, wrong.Err()
}

// SetETag tells the version of what is being answered.
func SetETag(c *gin.Context, version int64) { c.Header("ETag", `"`+strconv.FormatInt(version, 10)+`"`) }

// IfMatch returns the version that the caller saw, or nil if any will do. A
// weak tag counts, since a proxy that compresses makes ours weak.
func IfMatch(c *gin.Context) *int64 {
	tag := strings.TrimSpace(c.GetHeader("If-Match"))
	if tag == "" || tag == "*" {
		return nil
	}
	version, _ := strconv.ParseInt(strings.Trim(strings.TrimPrefix(tag, "W/"), `"`), 10, 64) // nothing has version 0
	return &version
}

// AllowTime lifts the server's timeouts for a request that is known to be slow.
func AllowTime(c *gin.Context, limit time.Duration) {
	control, deadline := http.NewResponseController(c.Writer), time.Now().Add(limit)
	// These fail only on a writer that has no deadlines to lift.
	_ = control.SetReadDeadline(deadline)
	_ = control.SetWriteDeadline(deadline)
}
