package app

import (
	"net/url"
	"strings"
)

// TracingSettings are the standard OpenTelemetry settings that decide whether
// traces are sent, and where.
type TracingSettings struct {
	Collector      string `env:"OTEL_EXPORTER_OTLP_ENDPOINT"`
	TracesEndpoint string `env:"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"`
	Protocol       string `env:"OTEL_EXPORTER_OTLP_PROTOCOL"`
	Exporter       string `env:"OTEL_TRACES_EXPORTER"`
	Disabled       bool   `env:"OTEL_SDK_DISABLED"`
}

// endpoint is empty when tracing is off.
func (t TracingSettings) endpoint() string {
	switch {
	case t.Disabled || t.Exporter == "none":
		return ""
	case t.TracesEndpoint == "" && t.Collector != "":
		return strings.TrimSuffix(t.Collector, "/") + "/v1/traces"
	}
	return t.TracesEndpoint
}

func (t TracingSettings) check(wrong complaints) {
	if t.endpoint() == "" {
		return
	}
	if parsed, err := url.Parse(t.endpoint()); err != nil || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		wrong.add("OTEL_EXPORTER_OTLP_ENDPOINT", "must be an http or https URL, such as http://collector:4318")
	}
	if t.Protocol != "" && t.Protocol != "http/protobuf" {
		wrong.add("OTEL_EXPORTER_OTLP_PROTOCOL", "must be http/protobuf, which collectors take on port 4318")
	}
}
