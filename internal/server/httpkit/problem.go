// Package httpkit is what the JSON API and the pages share: reading a request
// strictly, and answering an error in one way.
package httpkit

import (
	"encoding/json"
	"errors"
	"maps"
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/oncecart/oncecart/internal/once"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
)

var statuses = map[fault.Code]int{
	fault.MalformedRequest:       http.StatusBadRequest,
	fault.InvalidSignature:       http.StatusBadRequest,
	fault.IdempotencyKeyRequired: http.StatusBadRequest,
	fault.IdempotencyKeyInvalid:  http.StatusBadRequest,
	fault.Unauthorized:           http.StatusUnauthorized,
	fault.Forbidden:              http.StatusForbidden,
	fault.TransfersDisabled:      http.StatusForbidden,
	fault.NotFound:               http.StatusNotFound,
	fault.MethodNotAllowed:       http.StatusMethodNotAllowed,
	fault.RequestInProgress:      http.StatusConflict,
	fault.TokenSpent:             http.StatusConflict,
	fault.CheckoutIDTaken:        http.StatusConflict,
	fault.JobRunning:             http.StatusConflict,
	fault.CartCheckedOut:         http.StatusConflict,
	fault.CartChanged:            http.StatusConflict,
	fault.TotalChanged:           http.StatusConflict,
	fault.OutOfStock:             http.StatusConflict,
	fault.CouponUnavailable:      http.StatusConflict,
	fault.InvalidTransition:      http.StatusConflict,
	fault.PaymentInProgress:      http.StatusConflict,
	fault.TooManyAttempts:        http.StatusConflict,
	fault.PaymentDisputed:        http.StatusConflict,
	fault.RefundExceedsPayment:   http.StatusConflict,
	fault.InsufficientFunds:      http.StatusConflict,
	fault.VersionConflict:        http.StatusPreconditionFailed,
	fault.BodyTooLarge:           http.StatusRequestEntityTooLarge,
	fault.UnsupportedMediaType:   http.StatusUnsupportedMediaType,
	fault.ValidationFailed:       http.StatusUnprocessableEntity,
	fault.IdempotencyKeyReused:   http.StatusUnprocessableEntity,
	fault.CheckoutIDReused:       http.StatusUnprocessableEntity,
	fault.ReferenceReused:        http.StatusUnprocessableEntity,
	fault.CartIncomplete:         http.StatusUnprocessableEntity,
	fault.AmountTooSmall:         http.StatusUnprocessableEntity,
	fault.IfMatchRequired:        http.StatusPreconditionRequired,
	fault.RateLimited:            http.StatusTooManyRequests,
	fault.RepeatSubmit:           http.StatusTooManyRequests,
	fault.Internal:               http.StatusInternalServerError,
	fault.Unavailable:            http.StatusServiceUnavailable,
	fault.ProviderMisconfigured:  http.StatusServiceUnavailable,
}

// The refusals that are themselves the answer to a duplicate.
var refusingLayers = map[fault.Code]once.Layer{
	fault.RequestInProgress: once.IdempotencyKey,
	fault.TokenSpent:        once.SubmitToken,
	fault.RepeatSubmit:      once.RepeatWindow,
}

var (
	errInternal = fault.New(fault.Internal,
		"Something went wrong on our side. It is safe to send the request again with the same Idempotency-Key.")
	errUnavailable = fault.New(fault.Unavailable,
		"The shop cannot answer right now. Send the request again in a moment, with the same Idempotency-Key.")
)

// Handle adapts a handler that returns its error.
func Handle(handler func(*gin.Context) error) gin.HandlerFunc {
	return func(c *gin.Context) {
		if err := handler(c); err != nil {
			Fail(c, err)
		}
	}
}

// Fail answers with a problem, stops the handlers that would follow, and leaves
// the real cause for the request's log line.
func Fail(c *gin.Context, err error) {
	_ = c.Error(err)
	c.Abort()
	WriteProblem(c.Writer, err)
}

// Refusal turns any error into what the caller may be told, and its status.
func Refusal(err error) (refusal *fault.Error, status int) {
	refusal, known := errors.AsType[*fault.Error](err)
	if !known {
		if refusal = errInternal; database.Unavailable(err) {
			refusal = errUnavailable
		}
	}
	return refusal, statuses[refusal.Code]
}

// WriteProblem writes an error as RFC 9457 has it.
func WriteProblem(w http.ResponseWriter, err error) {
	refusal, status := Refusal(err)
	header := w.Header()
	header.Set("Content-Type", "application/problem+json")
	if layer, ok := refusingLayers[refusal.Code]; ok {
		header.Set("Duplicate-Guard", string(layer))
	}
	later := status == http.StatusServiceUnavailable || status == http.StatusTooManyRequests || refusal.Code == fault.RequestInProgress
	if later && header.Get("Retry-After") == "" {
		header.Set("Retry-After", "1")
	}
	if status == http.StatusUnauthorized {
		header.Set("WWW-Authenticate", "Bearer")
	}

	problem := map[string]any{
		"type": "about:blank", "title": http.StatusText(status), "status": status,
		"code": refusal.Code, "detail": refusal.Message,
	}
	maps.Copy(problem, refusal.Details)
	if len(refusal.Fields) > 0 {
		problem["errors"] = refusal.Fields
	}
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(problem) // fails only when the caller has gone
}

// Replayed marks an answer as that of an earlier request. An empty layer marks nothing.
func Replayed(c *gin.Context, caughtBy once.Layer) {
	if caughtBy != "" {
		c.Header("Duplicate-Guard", string(caughtBy))
		c.Header("Idempotent-Replayed", "true")
	}
}
