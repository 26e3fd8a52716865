package apidocs

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

type schema struct {
	Ref                       string `yaml:"$ref"`
	Type, Format, Description string
	Nullable                  bool
	Required                  []string
	Properties                ordered[*schema]
	Items                     *schema
	AllOf                     []*schema `yaml:"allOf"`
	Enum                      []string
	Known                     []string `yaml:"x-extensible-enum"`
	Minimum, Maximum          *int64
	MaxLength                 *int64 `yaml:"maxLength"`
	MaxItems                  *int64 `yaml:"maxItems"`
	Default, Example          any
}

// Name is the shared schema that s stands for, if it does.
func (s *schema) Name() string {
	if len(s.AllOf) == 1 {
		return s.AllOf[0].Name()
	}
	if s.Ref == "" {
		return ""
	}
	return path.Base(s.Ref)
}

// Requires reports whether an object always has the field.
func (s *schema) Requires(field string) bool { return slices.Contains(s.Required, field) }

// Limits puts the bounds and choices of s into words.
func (s *schema) Limits() string {
	var limits []string
	for _, limit := range []struct {
		words string
		value *int64
	}{{"from %d", s.Minimum}, {"up to %d", s.Maximum}, {"up to %d characters", s.MaxLength}, {"up to %d items", s.MaxItems}} {
		if limit.value != nil {
			limits = append(limits, fmt.Sprintf(limit.words, *limit.value))
		}
	}
	if len(s.Enum) > 0 {
		limits = append(limits, "one of "+strings.Join(s.Enum, ", "))
	}
	if len(s.Known) > 0 {
		limits = append(limits, "so far one of "+strings.Join(s.Known, ", "))
	}
	if s.Default != nil {
		limits = append(limits, fmt.Sprint("default ", s.Default))
	}
	return strings.Join(limits, "; ")
}
