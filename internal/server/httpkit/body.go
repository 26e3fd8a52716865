package httpkit

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gin-gonic/gin"

	"github.com/oncecart/oncecart/internal/platform/fault"
)

// MaxBody is many times the largest real request, a cart of 200 lines.
const MaxBody = 1 << 20

// Body reads the whole body. Later calls get the same bytes.
func Body(c *gin.Context) ([]byte, error) {
	if body, ok := c.Get(gin.BodyBytesKey); ok {
		return body.([]byte), nil
	}
	body, err := io.ReadAll(http.MaxBytesReader(c.Writer, c.Request.Body, MaxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, fault.New(fault.BodyTooLarge, "The body must be at most 1 MiB.")
	}
	if err != nil {
		return nil, fault.New(fault.MalformedRequest, "The body did not arrive whole.")
	}
	c.Set(gin.BodyBytesKey, body)
	return body, nil
}

// Decode reads a JSON object into target. No body is an empty object. A field
// that target lacks is refused, since a misspelt one would be ignored in silence.
func Decode(c *gin.Context, target any) error {
	body, err := Body(c)
	if body = bytes.TrimSpace(body); err != nil || len(body) == 0 {
		return err
	}
	return decodeObject(body, target)
}

func decodeObject(body []byte, target any) error {
	if body[0] != '{' || !utf8.Valid(body) {
		return fault.New(fault.MalformedRequest, "The body must be a JSON object, in UTF-8.")
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(target); err != nil {
		return explain(err)
	}
	if decoder.InputOffset() < int64(len(body)) {
		return fault.New(fault.MalformedRequest, "The body goes on after its JSON object.")
	}
	return nil
}

func explain(err error) error {
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		// The path has the Go names of embedded structs in it.
		path := slices.DeleteFunc(strings.Split(mismatch.Field, "."), func(name string) bool { return name != strings.ToLower(name) })
		return fault.Field(strings.Join(path, "."), "must be %s", describe(mismatch.Type))
	}
	if name, unknown := strings.CutPrefix(err.Error(), "json: unknown field "); unknown {
		return fault.Field(strings.Trim(name[:min(len(name), 100)], `"`), "is not a known field")
	}
	if _, badTime := errors.AsType[*time.ParseError](err); badTime {
		return fault.New(fault.ValidationFailed, "A time must be in RFC 3339 form, such as 2030-01-31T23:59:59Z.")
	}
	return fault.New(fault.MalformedRequest, "The body is not valid JSON: %v.", err)
}

func describe(wanted reflect.Type) string {
	switch wanted.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Int, reflect.Int64:
		return "a whole number in plain digits, within the field's limit"
	case reflect.Slice:
		return "a list"
	default:
		return "an object"
	}
}
