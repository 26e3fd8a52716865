package sandbox

import (
	"errors"
	"fmt"
	"net/http"
)

const invalidRequest = "invalid_request_error"

// apiError is Stripe's error object.
type apiError struct {
	Type          string  `json:"type"`
	Code          string  `json:"code,omitempty"`
	DeclineCode   string  `json:"decline_code,omitempty"`
	Message       string  `json:"message"`
	Param         string  `json:"param,omitempty"`
	Charge        string  `json:"charge,omitempty"`
	PaymentIntent *intent `json:"payment_intent,omitempty"`

	status int
	began  bool // the operation began, so the error is stored under its key
}

func (e *apiError) Error() string { return e.Message }

var (
	errBadKey = &apiError{
		status: http.StatusUnauthorized, Type: invalidRequest,
		Message: "Invalid API Key provided. Send the sandbox's secret key as a bearer token.",
	}
	errKeyInUse = &apiError{
		status: http.StatusConflict, Type: invalidRequest, Code: "idempotency_key_in_use",
		Message: "Another request with this idempotency key is still in progress. Try again later.",
	}
	errKeyReused = &apiError{
		status: http.StatusBadRequest, Type: "idempotency_error",
		Message: "An idempotency key can only be used with the endpoint and parameters that it was first used with.",
	}
	errRateLimited = &apiError{
		status: http.StatusTooManyRequests, Type: invalidRequest, Code: "rate_limit",
		Message: "Too many requests (a fault that was asked for).",
	}
	errDown = &apiError{
		status: http.StatusServiceUnavailable, Type: "api_error",
		Message: "The service is unavailable (a fault that was asked for).",
	}
	errInternal = &apiError{
		status: http.StatusInternalServerError, Type: "api_error", began: true,
		Message: "An unknown error occurred (a fault that was asked for).",
	}
)

// invalid refuses a parameter, before anything began.
func invalid(code, param, format string, args ...any) *apiError {
	return &apiError{
		status: http.StatusBadRequest, Type: invalidRequest,
		Code: code, Param: param, Message: fmt.Sprintf(format, args...),
	}
}

// refused turns down a well-formed call because of an object's state.
func refused(code, format string, args ...any) *apiError {
	err := invalid(code, "", format, args...)
	err.began = true
	return err
}

// noSuch is a 404 for an id in the path, and a 400 for one in a parameter.
func noSuch(kind, id, param string) *apiError {
	err := invalid("resource_missing", param, "No such %s: '%s'", kind, id)
	if param == "id" {
		err.status = http.StatusNotFound
	}
	return err
}

// asAPIError treats any error but Stripe's as the sandbox being out of order.
func asAPIError(err error) *apiError {
	if known, ok := errors.AsType[*apiError](err); ok {
		return known
	}
	return &apiError{status: http.StatusServiceUnavailable, Type: "api_error", Message: err.Error()}
}
