CREATE TABLE reconciliations (
    id          uuid PRIMARY KEY,
    since       timestamptz NOT NULL,
    until       timestamptz NOT NULL,
    movements   bigint      NOT NULL DEFAULT 0,
    error       text,
    started_at  timestamptz NOT NULL DEFAULT now(),
    finished_at timestamptz
);

-- What the current run has seen at the provider, kept here so that memory does
-- not grow with the report.
CREATE TABLE reconciliation_seen (
    provider_id text PRIMARY KEY
);

-- Something about money that a person should know. It is recorded once, however
-- often it is found.
CREATE TABLE findings (
    id                uuid PRIMARY KEY,
    kind              text        NOT NULL,
    subject           text        NOT NULL,
    order_id          uuid        NOT NULL REFERENCES orders,
    detail            text        NOT NULL,
    reconciliation_id uuid REFERENCES reconciliations,
    created_at        timestamptz NOT NULL DEFAULT now(),
    resolved_at       timestamptz,
    CONSTRAINT uk_findings_subject UNIQUE (subject, kind)
);

CREATE INDEX ix_findings_reconciliation ON findings (reconciliation_id);
