package fault

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// FieldError says what is wrong with one field of a request.
type FieldError struct {
	Field   string `json:"field"`
	Message string `json:"message"`
}

// Fields collects what is wrong with a request, so that one answer names it all.
type Fields []FieldError

// Field refuses a request for a single field.
func Field(field, format string, args ...any) error {
	var wrong Fields
	wrong.Add(field, format, args...)
	return wrong.Err()
}

// Add records a fault in a field.
func (f *Fields) Add(field, format string, args ...any) {
	*f = append(*f, FieldError{Field: field, Message: fmt.Sprintf(format, args...)})
}

// Between requires a number from low to high.
func (f *Fields) Between(field string, value, low, high int64) {
	if value < low || value > high {
		f.Add(field, "must be a whole number from %d to %d", low, high)
	}
}

// Required trims a line of text, and requires 1 to limit characters of it.
func (f *Fields) Required(field string, value *string, limit int) {
	if f.Optional(field, value, limit); *value == "" {
		f.Add(field, "is required")
	}
}

// Optional trims a line of text, and allows up to limit characters of it.
func (f *Fields) Optional(field string, value *string, limit int) {
	f.text(field, value, limit, "")
}

// Paragraphs is Optional for text that may have line breaks and tabs.
func (f *Fields) Paragraphs(field string, value *string, limit int) {
	f.text(field, value, limit, "\n\r\t")
}

func (f *Fields) text(field string, value *string, limit int, allowed string) {
	*value = strings.TrimSpace(*value)
	forbidden := func(r rune) bool { return unicode.IsControl(r) && !strings.ContainsRune(allowed, r) }
	switch {
	case !utf8.ValidString(*value):
		f.Add(field, "must be UTF-8 text")
	case utf8.RuneCountInString(*value) > limit:
		f.Add(field, "must be at most %d characters", limit)
	case strings.ContainsFunc(*value, forbidden):
		f.Add(field, "must not contain control characters such as NUL")
	}
}

// Err returns the refusal, or nil if nothing is wrong.
func (f *Fields) Err() error {
	if len(*f) == 0 {
		return nil
	}
	causes := make([]string, len(*f))
	for i, wrong := range *f {
		causes[i] = wrong.Field + " " + wrong.Message
	}
	return &Error{Code: ValidationFailed, Message: strings.Join(causes, "; ") + ".", Fields: *f}
}

// Code trims a name that stands in URLs, such as a SKU, and requires 1 to 64
// characters of it.
func (f *Fields) Code(field string, value *string) {
	f.Required(field, value, 64)
	if strings.Contains(*value, "/") || *value == "." || *value == ".." {
		f.Add(field, `must not contain "/", or be "." or ".."`)
	}
}
