package server

import (
	"log/slog"
	"net/http"
	"regexp"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/google/uuid"
	"go.opentelemetry.io/otel/trace"

	"github.com/oncecart/oncecart/internal/once/worker"
	"github.com/oncecart/oncecart/internal/server/httpkit"
)

// A proxy's own id is kept, if it is fit for a log line.
var usableRequestID = regexp.MustCompile(`^[\w.:-]{1,64}$`)

// logRequests writes one line a request, and turns a panic into a 500. It leaves
// out queries, bodies and the text of refusals, which hold what people typed.
func logRequests(log *slog.Logger) gin.HandlerFunc {
	return func(c *gin.Context) {
		start, id := time.Now(), c.GetHeader("X-Request-Id")
		if !usableRequestID.MatchString(id) {
			id = uuid.NewString()
		}
		c.Header("X-Request-Id", id)

		if err := worker.Safely(func() error { c.Next(); return nil }); err != nil {
			httpkit.Fail(c, err)
		}

		status, level := c.Writer.Status(), slog.LevelInfo
		facts := []slog.Attr{
			slog.String("request_id", id), slog.String("method", c.Request.Method), slog.String("route", c.FullPath()),
			slog.Int("status", status), slog.Float64("ms", float64(time.Since(start).Microseconds())/1000),
		}
		if resource := httpkit.ID(c); resource != uuid.Nil {
			facts = append(facts, slog.String("id", resource.String()))
		}
		if span := trace.SpanFromContext(c.Request.Context()); span.IsRecording() {
			span.SetName(routeOf(c))
			facts = append(facts, slog.String("trace_id", span.SpanContext().TraceID().String()))
		}
		if layer := c.Writer.Header().Get("Duplicate-Guard"); layer != "" {
			facts = append(facts, slog.String("duplicate", layer))
		}
		if failure := c.Errors.Last(); failure != nil && status >= http.StatusInternalServerError {
			facts, level = append(facts, slog.String("error", failure.Error())), slog.LevelError
		} else if isProbe(c) {
			level = slog.LevelDebug
		}
		log.LogAttrs(c.Request.Context(), level, "request", facts...)
	}
}
