// Package apidocs turns the OpenAPI document into a page to browse. The page has
// no script and no inline style, so it works under the strictest security policy.
package apidocs

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"html/template"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"go.yaml.in/yaml/v3"
)

// Stylesheet belongs at /docs/style.css, where the page looks for it.
//
//go:embed style.css
var Stylesheet []byte

//go:embed page.html
var page string

// Render returns the page for an OpenAPI 3.0 document.
func Render(openAPI []byte) ([]byte, error) {
	var doc document
	if err := yaml.Unmarshal(openAPI, &doc); err != nil {
		return nil, fmt.Errorf("read the OpenAPI document: %w", err)
	}
	layout, err := template.New("page").Funcs(template.FuncMap{
		"markdown": markdown,
		"json":     indented,
		"upper":    strings.ToUpper,
		"anchor":   func(title string) string { return strings.ReplaceAll(strings.ToLower(title), " ", "-") },
	}).Parse(page)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = layout.Execute(&out, &doc)
	return out.Bytes(), err
}

var converter = goldmark.New(goldmark.WithExtensions(extension.Table))

func markdown(text string) (template.HTML, error) {
	var out strings.Builder
	err := converter.Convert([]byte(text), &out)
	return template.HTML(out.String()), err //nolint:gosec // goldmark leaves out raw HTML and unsafe links
}

func indented(example any) (string, error) {
	if text, ok := example.(string); ok {
		return text, nil
	}
	out, err := json.MarshalIndent(example, "", "  ")
	return string(out), err
}
