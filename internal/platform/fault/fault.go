// Package fault is the one error type that callers get to see. Any other error
// is logged, and answered without its text.
package fault

import (
	"errors"
	"fmt"
	"maps"
)

// Code names a refusal. Programs match on it, so it never changes.
type Code string

// Error is a refusal with a stable code and a message that is safe to show.
type Error struct {
	Code    Code
	Message string
	Fields  []FieldError
	// Details are further facts for a program, such as the new total.
	Details map[string]any
}

// New returns a refusal.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Missing says that a thing does not exist. Someone else's looks the same.
func Missing(thing string) *Error { return New(NotFound, "There is no such %s.", thing) }

func (e *Error) Error() string { return e.Message }

// With returns a copy of e with one more detail.
func (e *Error) With(name string, value any) *Error {
	detailed := *e
	detailed.Details = map[string]any{name: value}
	maps.Copy(detailed.Details, e.Details)
	return &detailed
}

// Is reports whether err is a refusal with the given code.
func Is(err error, code Code) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && refusal.Code == code
}
