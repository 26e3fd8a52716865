// Package api holds the OpenAPI document, which the service publishes and the
// tests check every request and reply against.
package api

import _ "embed"

// OpenAPI is openapi.yaml.
//
//go:embed openapi.yaml
var OpenAPI []byte
