-- Rows are never deleted, so a name's fencing token only grows.
CREATE TABLE leases (
    name         text PRIMARY KEY,
    token        bigint      NOT NULL,
    acquired_at  timestamptz NOT NULL,
    expires_at   timestamptz NOT NULL,
    succeeded_at timestamptz
);
