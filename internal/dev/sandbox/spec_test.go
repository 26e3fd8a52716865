package sandbox_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/needs"
)

const specModule = "github.com/stripe/stripe-mock@v0.203.0"

// spec is Stripe's OpenAPI file. It is read by the few rules below and not by
// a validator library, which resolves all 8 MB first and lets unknown fields by.
type spec struct {
	Components struct{ Schemas map[string]json.RawMessage }
	Paths      map[string]map[string]json.RawMessage
	parsed     map[string]*schema
}

type schema struct {
	Ref                  string `json:"$ref"`
	Type                 string
	Nullable             bool
	Enum                 []any
	AnyOf                []*schema
	Required             []string
	Properties           map[string]*schema
	AdditionalProperties json.RawMessage
	Items                *schema
}

type content struct {
	Content map[string]struct{ Schema *schema }
}

type operation struct {
	Parameters []struct {
		Name   string
		Schema *schema
	}
	RequestBody content
	Responses   map[string]content
}

func loadSpec(t *testing.T) *spec {
	t.Helper()
	download := exec.CommandContext(t.Context(), "go", "mod", "download", "-json", specModule)
	download.Dir = t.TempDir() // outside the module, to leave go.sum alone
	out, err := download.Output()
	if err != nil {
		needs.Skip(t, fmt.Sprintf("Stripe's OpenAPI file is in %s, which cannot be fetched: %v\n%s", specModule, err, out))
	}
	var module struct{ Dir string }
	require.NoError(t, json.Unmarshal(out, &module))
	file, err := os.ReadFile(filepath.Join(module.Dir, "embedded", "openapi", "spec3.json"))
	require.NoError(t, err)
	s := &spec{parsed: map[string]*schema{}}
	require.NoError(t, json.Unmarshal(file, s))
	return s
}

// operation finds a route of the sandbox, whose {id} Stripe names otherwise.
func (s *spec) operation(t *testing.T, route string) (op operation) {
	t.Helper()
	method, path, _ := strings.Cut(route, " ")
	for _, id := range []string{"{intent}", "{session}", "{refund}", "{charge}", "{dispute}"} {
		if raw := s.Paths[strings.Replace(path, "{id}", id, 1)][strings.ToLower(method)]; raw != nil {
			require.NoError(t, json.Unmarshal(raw, &op))
			return op
		}
	}
	require.FailNow(t, "Stripe has no "+route)
	return op
}

func (s *spec) checkJSON(against *schema, body string) error {
	var value any
	if err := json.Unmarshal([]byte(body), &value); err != nil {
		return err
	}
	return s.check(against, value)
}

func (s *spec) check(against *schema, value any) error {
	switch {
	case value == nil && against.Nullable:
		return nil
	case against.Ref != "":
		name := strings.TrimPrefix(against.Ref, "#/components/schemas/")
		if s.parsed[name] == nil {
			s.parsed[name] = &schema{}
			if err := json.Unmarshal(s.Components.Schemas[name], s.parsed[name]); err != nil {
				return fmt.Errorf("schema %s: %w", name, err)
			}
		}
		return s.check(s.parsed[name], value)
	case against.AnyOf != nil:
		var errs []error
		for _, choice := range against.AnyOf {
			errs = append(errs, s.check(choice, value))
		}
		if slices.Contains(errs, nil) {
			return nil
		}
		return errors.Join(errs...)
	case against.Type != typeOf(value):
		return fmt.Errorf("is %s, not %s", typeOf(value), against.Type)
	case against.Enum != nil && !slices.Contains(against.Enum, value):
		return fmt.Errorf("%v is not in its enum", value)
	}
	return s.checkParts(against, value)
}

func (s *spec) checkParts(against *schema, value any) error {
	elements, _ := value.([]any)
	for _, element := range elements {
		if err := s.check(against.Items, element); err != nil {
			return err
		}
	}
	fields, _ := value.(map[string]any)
	for _, name := range against.Required {
		if _, ok := fields[name]; !ok {
			return fmt.Errorf("%s is missing", name)
		}
	}
	for name, field := range fields {
		known := against.Properties[name]
		if against.Properties == nil && json.Unmarshal(against.AdditionalProperties, &known) != nil {
			continue // an object of any shape
		}
		if known == nil {
			return fmt.Errorf("%s is unknown", name)
		}
		if err := s.check(known, field); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func typeOf(value any) string {
	switch value.(type) {
	case string:
		return "string"
	case bool:
		return "boolean"
	case float64:
		return "integer" // the sandbox has no fractions
	case []any:
		return "array"
	case map[string]any:
		return "object"
	}
	return "null"
}

// takes reports whether a form parameter, split at its brackets, is in a schema.
func takes(in *schema, path []string) bool {
	switch {
	case in == nil:
		return false
	case len(path) == 0 || path[0] == "*":
		return true
	case in.Items != nil:
		return takes(in.Items, path)
	}
	return takes(in.Properties[path[0]], path[1:]) ||
		slices.ContainsFunc(in.AnyOf, func(choice *schema) bool { return takes(choice, path) })
}
