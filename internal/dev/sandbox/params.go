package sandbox

import (
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	maxBodyBytes = 1 << 20 // far above the largest metadata that Stripe takes

	// Stripe's own limits.
	maxTextChars          = 5000
	maxMetadataKeys       = 50
	maxMetadataKeyChars   = 40
	maxMetadataValueChars = 500
)

// params reads Stripe's form encoding. The first bad value is kept in err, so
// that an operation reads all it needs and then checks once.
type params struct {
	url.Values
	err error
}

func readParams(r *http.Request) params {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return params{err: invalid("", "", "The request body cannot be read: %v.", err)}
	}
	values, err := url.ParseQuery(r.URL.RawQuery + "&" + string(body))
	if err != nil {
		return params{err: invalid("", "", "The request is not form-encoded: %v.", err)}
	}
	return params{Values: values}
}

func (p *params) fail(code, name, format string, args ...any) {
	if p.err == nil {
		p.err = invalid(code, name, format, args...)
	}
}

// allowOnly refuses any name that matches none of the patterns. In a pattern,
// [] stands for any index and a final * for any rest.
func (p *params) allowOnly(patterns []string) {
	for name, values := range p.Values {
		plain := withoutIndexes(name)
		known := slices.ContainsFunc(patterns, func(pattern string) bool {
			prefix, open := strings.CutSuffix(pattern, "*")
			return plain == pattern || open && strings.HasPrefix(plain, prefix)
		})
		switch {
		case !known:
			p.fail("parameter_unknown", name, "Received unknown parameter: %s", name)
		case !utf8.ValidString(name) || !utf8.ValidString(values[0]):
			p.fail("", name, "Invalid %s: must be UTF-8.", name)
		case utf8.RuneCountInString(values[0]) > maxTextChars:
			p.fail("", name, "Invalid %s: must be at most %d characters.", name, maxTextChars)
		}
	}
}

func withoutIndexes(name string) string {
	before, after, found := strings.Cut(name, "[")
	if !found {
		return name
	}
	if rest := strings.TrimLeft(after, "0123456789"); strings.HasPrefix(rest, "]") {
		after = rest
	}
	return before + "[" + after
}

func (p *params) require(names ...string) {
	for _, name := range names {
		if p.Get(name) == "" {
			p.fail("parameter_missing", name, "Missing required param: %s.", name)
		}
	}
}

func (p *params) integer(name string, otherwise int64) int64 {
	if !p.Has(name) {
		return otherwise
	}
	n, err := strconv.ParseInt(p.Get(name), 10, 64)
	if err != nil {
		p.fail("parameter_invalid_integer", name, "Invalid integer: %s", p.Get(name))
	}
	return n
}

func (p *params) positive(name string, otherwise int64) int64 {
	n := p.integer(name, otherwise)
	if p.Has(name) && n < 1 {
		p.fail("parameter_invalid_integer", name, "Invalid %s: must be greater than or equal to 1.", name)
	}
	return n
}

// boolean ignores case, since some of Stripe's clients send True.
func (p *params) boolean(name string) bool {
	value := strings.ToLower(p.Get(name))
	if p.Has(name) && value != "true" && value != "false" {
		p.fail("", name, "Invalid boolean: %s", p.Get(name))
	}
	return value == "true"
}

func (p *params) oneOf(name string, choices ...string) string {
	value := p.Get(name)
	if p.Has(name) && !slices.Contains(choices, value) {
		p.fail("", name, "Invalid %s: the sandbox takes %s.", name, strings.Join(choices, ", "))
	}
	return value
}

func (p *params) webURL(name string) string {
	if p.Has(name) && !isWebURL(p.Get(name)) {
		p.fail("url_invalid", name, "Invalid URL: %s must begin with http:// or https://.", name)
	}
	return p.Get(name)
}

func (p *params) email(name string) text {
	value := p.Get(name)
	if local, domain, _ := strings.Cut(value, "@"); value != "" && (local == "" || domain == "") {
		p.fail("email_invalid", name, "Invalid email address: %s", value)
	}
	return text(value)
}

func isWebURL(s string) bool {
	u, err := url.Parse(s)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}

// array reads both name[]=a&name[]=b and name[0]=a&name[1]=b.
func (p *params) array(name string) []string {
	var all []string
	for key, values := range p.Values {
		if strings.HasPrefix(key, name) && withoutIndexes(key) == name+"[]" {
			all = append(all, values...)
		}
	}
	return all
}

// metadata returns base with the pairs under name laid over it. An empty value
// removes its key.
func (p *params) metadata(name string, base map[string]string) map[string]string {
	merged, copied := base, false
	for param, values := range p.Values {
		rest, ok := strings.CutPrefix(param, name+"[")
		if !ok {
			continue
		}
		key, closed := strings.CutSuffix(rest, "]")
		if !closed || key == "" || strings.ContainsAny(key, "[]") || utf8.RuneCountInString(key) > maxMetadataKeyChars {
			p.fail("", name, "Metadata keys have 1 to %d characters and no square brackets.", maxMetadataKeyChars)
		}
		if utf8.RuneCountInString(values[0]) > maxMetadataValueChars {
			p.fail("", name, "Metadata values have up to %d characters.", maxMetadataValueChars)
		}
		if !copied {
			merged, copied = cloneMetadata(base), true
		}
		if merged[key] = values[0]; values[0] == "" {
			delete(merged, key)
		}
	}
	if len(merged) > maxMetadataKeys {
		p.fail("", name, "Metadata has up to %d keys.", maxMetadataKeys)
	}
	if merged == nil {
		return map[string]string{}
	}
	return merged
}

// cloneMetadata never returns nil, which would be sent as null.
func cloneMetadata(metadata map[string]string) map[string]string {
	clone := map[string]string{}
	maps.Copy(clone, metadata)
	return clone
}
