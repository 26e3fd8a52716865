-- A key commits together with the work that it guards, so no committed row is
-- ever "in progress". A concurrent twin waits on the primary key.
CREATE TABLE idempotency_keys (
    owner       uuid        NOT NULL,
    key         text        NOT NULL CHECK (length(key) BETWEEN 1 AND 200),
    fingerprint bytea       NOT NULL,
    status      smallint,
    body        bytea, -- not jsonb, which would reorder the reply's keys
    resource_id uuid,  -- in place of body, for a reply that is read afresh
    created_at  timestamptz NOT NULL DEFAULT now(),
    CONSTRAINT pk_idempotency_keys PRIMARY KEY (owner, key)
);

CREATE INDEX ix_idempotency_keys_age ON idempotency_keys (created_at);
