# docs/operations.md says what to do about each alert.
groups:
  - name: oncecart
    rules:
      - alert: OncecartDatabaseDown
        expr: oncecart_db_up == 0
        for: 1m
        labels: { severity: page }
        annotations: { summary: An instance cannot reach PostgreSQL. }

      - alert: OncecartServerErrors
        expr: >
          sum(rate(oncecart_http_request_duration_seconds_count{status=~"5.."}[5m]))
          / sum(rate(oncecart_http_request_duration_seconds_count[5m])) > 0.01
        for: 5m
        labels: { severity: page }
        annotations: { summary: More than 1% of requests fail. }

      - alert: OncecartOutcomeUnknown
        expr: max(oncecart_oldest_unknown_payment_seconds) > 300
        labels: { severity: page }
        annotations: { summary: A payment or a refund has had no answer for five minutes. }

      - alert: OncecartPaymentsFailing
        expr: >
          max(oncecart_payments_last_hour{outcome="failed"})
          > 20 + max(oncecart_payments_last_hour{outcome="succeeded"})
        for: 10m
        labels: { severity: ticket }
        annotations: { summary: More payments fail than succeed. }

      - alert: OncecartNeedsAPerson
        expr: max(oncecart_open_findings) + max(oncecart_parked_messages) + max(oncecart_failed_emails) > 0
        for: 15m
        labels: { severity: ticket }
        annotations: { summary: "A finding, a parked message or a failed mail is waiting." }

      - alert: OncecartOutboxLagging
        expr: max(oncecart_outbox_lag_seconds) > 60
        for: 5m
        labels: { severity: page }
        annotations: { summary: "Events are not being delivered, so shipments and receipts wait." }

      - alert: OncecartJobOverdue
        expr: >
          time() - max by (name) (oncecart_job_last_success_timestamp_seconds{name="expire-orders"}) > 900
          or time() - max by (name) (oncecart_job_last_success_timestamp_seconds) > 26 * 3600
        for: 15m
        labels: { severity: ticket }
        annotations: { summary: "The job {{ $labels.name }} has not succeeded for too long." }

      - alert: OncecartPoolExhausted
        expr: rate(oncecart_db_pool_wait_seconds_total[5m]) > 1
        for: 10m
        labels: { severity: ticket }
        annotations: { summary: Requests queue for database connections. }

      - alert: OncecartDeadlock
        expr: increase(oncecart_db_deadlocks_total[1h]) > 0
        labels: { severity: ticket }
        annotations: { summary: Some code breaks the lock order. }
