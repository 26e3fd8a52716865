package apidocs

import (
	"path"
	"slices"

	"go.yaml.in/yaml/v3"
)

// document is as much of OpenAPI as the page shows.
type document struct {
	Info       struct{ Title, Version, Description string }
	Tags       []struct{ Name, Description string }
	Security   []map[string][]string
	Paths      ordered[ordered[operation]]
	Components struct {
		Parameters map[string]parameter
		Responses  map[string]response
		Schemas    ordered[*schema]
	}
}

type operation struct {
	Method, Path         string `yaml:"-"`
	ID                   string `yaml:"operationId"`
	Tags                 []string
	Summary, Description string
	Security             []map[string][]string
	Parameters           []parameter
	Body                 *struct{ Content ordered[media] } `yaml:"requestBody"`
	Responses            ordered[response]
}

type parameter struct {
	Ref                   string `yaml:"$ref"`
	Name, In, Description string
	Required              bool
	Schema                *schema
}

type response struct {
	Ref         string `yaml:"$ref"`
	Description string
	Headers     ordered[struct{}]
	Content     ordered[media]
}

type media struct {
	Schema  *schema
	Example any
}

// Operations lists those of one tag, with their references followed.
func (d *document) Operations(tag string) (tagged []operation) {
	for _, route := range d.Paths {
		for _, method := range route.Value {
			if op := method.Value; slices.Contains(op.Tags, tag) {
				op.Method, op.Path = method.Key, route.Key
				tagged = append(tagged, d.resolve(op))
			}
		}
	}
	return tagged
}

func (d *document) resolve(op operation) operation {
	if op.Security == nil {
		op.Security = d.Security
	}
	for i, p := range op.Parameters {
		if p.Ref != "" {
			op.Parameters[i] = d.Components.Parameters[path.Base(p.Ref)]
		}
	}
	if op.Body != nil {
		body := &op.Body.Content[0].Value
		for _, shared := range d.Components.Schemas {
			if shared.Key == body.Schema.Name() {
				body.Schema = shared.Value
			}
		}
	}
	for i, r := range op.Responses {
		if r.Value.Ref != "" {
			op.Responses[i].Value = d.Components.Responses[path.Base(r.Value.Ref)]
		}
	}
	return op
}

// ordered is a YAML mapping in the order its author chose.
type ordered[T any] []entry[T]

type entry[T any] struct {
	Key   string
	Value T
}

func (o *ordered[T]) UnmarshalYAML(mapping *yaml.Node) error {
	for pair := range slices.Chunk(mapping.Content, 2) {
		next := entry[T]{Key: pair[0].Value}
		if err := pair[len(pair)-1].Decode(&next.Value); err != nil {
			return err
		}
		*o = append(*o, next)
	}
	return nil
}
