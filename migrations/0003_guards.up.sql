-- A row past its expiry counts as absent. Pruning only gives the space back.
CREATE TABLE guards (
    key        text PRIMARY KEY,
    holder     uuid        NOT NULL,
    expires_at timestamptz NOT NULL
);

CREATE INDEX ix_guards_expiry ON guards (expires_at);

-- A submit token is stored as a key, which must outlive the token however short
-- the retention of other keys is.
ALTER TABLE idempotency_keys ADD COLUMN keep_for interval NOT NULL DEFAULT '0';
