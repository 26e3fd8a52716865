CREATE TABLE customers (
    id          uuid PRIMARY KEY,
    external_id text, -- the shop's own account id; a guest has none
    created_at  timestamptz NOT NULL DEFAULT now()
);

CREATE UNIQUE INDEX uk_customers_external ON customers (external_id) WHERE external_id IS NOT NULL;

CREATE TABLE customer_tokens (
    hash        bytea PRIMARY KEY, -- SHA-256, so a leaked table signs nobody in
    customer_id uuid        NOT NULL REFERENCES customers,
    expires_at  timestamptz NOT NULL
);

CREATE INDEX ix_customer_tokens_customer ON customer_tokens (customer_id);
