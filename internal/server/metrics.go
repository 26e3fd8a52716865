package server

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/checkout/report"
	"github.com/oncecart/oncecart/internal/once"
)

// metrics is what Prometheus reads. docs/operations.md explains each.
type metrics struct {
	registry   *prometheus.Registry
	requests   *prometheus.HistogramVec
	duplicates *prometheus.CounterVec
}

func newMetrics(shop *checkout.Service) metrics {
	m := metrics{
		registry: prometheus.NewRegistry(),
		requests: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "oncecart_http_request_duration_seconds", Help: "Requests, and how long they took.",
		}, []string{"route", "status"}),
		duplicates: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "oncecart_duplicates_total", Help: "Duplicate requests, by the layer that caught them.",
		}, []string{"guard"}),
	}
	for _, layer := range once.Layers {
		m.duplicates.WithLabelValues(string(layer))
	}
	m.registry.MustRegister(m.requests, m.duplicates, shopState{shop},
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

func (m metrics) measure(c *gin.Context) {
	start := time.Now()
	c.Next()
	m.requests.WithLabelValues(routeOf(c), strconv.Itoa(c.Writer.Status())).Observe(time.Since(start).Seconds())
}

// countDuplicates counts the answers that name a layer, here and for the back office's overview.
func (m metrics) countDuplicates(overview *report.Duplicates) gin.HandlerFunc {
	return func(c *gin.Context) {
		c.Next()
		if layer := c.Writer.Header().Get("Duplicate-Guard"); layer != "" {
			m.duplicates.WithLabelValues(layer).Inc()
			overview.Add(once.Layer(layer), 1)
		}
	}
}

// routeOf has nothing in it that the caller made up, so the number of series is bounded.
func routeOf(c *gin.Context) string {
	if c.FullPath() == "" {
		return "unmatched"
	}
	return c.Request.Method + " " + c.FullPath()
}

func (m metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// shopState is read from the database at each scrape, so it survives restarts,
// and every instance reports the same.
type shopState struct{ shop *checkout.Service }

// Describe implements prometheus.Collector. Which series exist depends on the database being up.
func (shopState) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector.
func (s shopState) Collect(out chan<- prometheus.Metric) {
	send := func(kind prometheus.ValueType, name, help string, value float64, labels prometheus.Labels) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("oncecart_"+name, help, nil, labels), kind, value)
	}
	gauge := func(name, help string, value float64, labels prometheus.Labels) {
		send(prometheus.GaugeValue, name, help, value, labels)
	}

	pool := s.shop.DB.Stats()
	gauge("db_pool_in_use", "Connections in use on this instance.", float64(pool.InUse), nil)
	gauge("db_pool_size", "The most connections that this instance opens.", float64(pool.MaxOpenConnections), nil)
	send(prometheus.CounterValue, "db_pool_wait_seconds_total", "Time spent waiting for a connection.", pool.WaitDuration.Seconds(), nil)
	send(prometheus.CounterValue, "db_deadlocks_total", "Transactions that deadlocked.", float64(s.shop.DB.Deadlocks()), nil)

	health, err := s.shop.Health(context.Background())
	if err != nil {
		gauge("db_up", "Whether the database answered.", 0, nil)
		return
	}
	gauge("db_up", "Whether the database answered.", 1, nil)
	for outcome, count := range map[string]int64{"succeeded": health.Succeeded, "failed": health.Failed, "open": health.Open} {
		gauge("payments_last_hour", "Payments started in the last hour.", float64(count), prometheus.Labels{"outcome": outcome})
	}
	gauge("oldest_unknown_payment_seconds", "Age of the oldest payment or refund whose outcome is unknown.", health.UnknownSeconds, nil)
	gauge("open_findings", "Findings that need a person.", float64(health.OpenFindings), nil)
	gauge("failed_emails", "Mail that could not be sent.", float64(health.FailedEmails), nil)
	gauge("outbox_lag_seconds", "Age of the oldest event that is not delivered.", health.Outbox.LagSeconds, nil)
	gauge("parked_messages", "Messages that a consumer has given up on.", float64(health.Outbox.Parked), nil)
	for _, job := range health.Jobs {
		gauge("job_last_success_timestamp_seconds", "When a job last succeeded, or 0.",
			float64(cmp.Or(job.SucceededAt, new(time.Unix(0, 0))).Unix()), prometheus.Labels{"name": job.Name})
	}
}
