// Package tracing sends OpenTelemetry traces to a collector, as OTLP over HTTP.
package tracing

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"go.opentelemetry.io/contrib/instrumentation/net/http/otelhttp"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
)

// A collector that is down must not hold up a stop.
const flushTimeout = 3 * time.Second

// Traces makes a span of each request, and of its statements and provider calls.
type Traces struct {
	provider *sdk.TracerProvider
	tracer   trace.Tracer
}

// Open exports to endpoint. The SDK reads the other OTEL_ settings itself.
func Open(ctx context.Context, endpoint string) (*Traces, error) {
	exporter, err := otlptracehttp.New(ctx, otlptracehttp.WithEndpointURL(endpoint))
	if err != nil {
		return nil, err
	}
	service, err := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", "oncecart")), resource.WithFromEnv())
	if err != nil {
		return nil, err
	}
	provider := sdk.NewTracerProvider(sdk.WithBatcher(exporter), sdk.WithResource(service))
	return &Traces{provider: provider, tracer: provider.Tracer("oncecart")}, nil
}

// Close sends the spans that are waiting.
func (t *Traces) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
	defer cancel()
	_ = t.provider.Shutdown(ctx) // lost spans are no reason to fail a stop
}

// Handler traces the requests that next serves, and joins a caller's trace.
func (t *Traces) Handler(next http.Handler) http.Handler {
	return otelhttp.NewHandler(next, "request",
		otelhttp.WithTracerProvider(t.provider), otelhttp.WithPropagators(propagation.TraceContext{}),
		otelhttp.WithFilter(func(r *http.Request) bool { return r.URL.Path != "/healthz" && r.URL.Path != "/readyz" }))
}

// Transport traces the calls that go through next.
func (t *Traces) Transport(next http.RoundTripper) http.RoundTripper {
	return otelhttp.NewTransport(next, otelhttp.WithTracerProvider(t.provider))
}

// TraceQueryStart implements pgx.QueryTracer. It records the statement without
// its arguments, and only inside a request: the workers' polls would drown the rest.
func (t *Traces) TraceQueryStart(ctx context.Context, _ *pgx.Conn, query pgx.TraceQueryStartData) context.Context {
	if !trace.SpanFromContext(ctx).IsRecording() {
		return ctx
	}
	statement := strings.Join(strings.Fields(query.SQL), " ")
	verb, _, _ := strings.Cut(statement, " ")
	ctx, _ = t.tracer.Start(ctx, verb, trace.WithSpanKind(trace.SpanKindClient), trace.WithAttributes(
		attribute.String("db.system.name", "postgresql"), attribute.String("db.query.text", statement)))
	return ctx
}

// TraceQueryEnd implements pgx.QueryTracer.
func (t *Traces) TraceQueryEnd(ctx context.Context, _ *pgx.Conn, result pgx.TraceQueryEndData) {
	span := trace.SpanFromContext(ctx)
	if result.Err != nil {
		span.SetStatus(codes.Error, result.Err.Error())
	}
	span.End()
}
