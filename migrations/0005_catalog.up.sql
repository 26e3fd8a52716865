-- Every amount in this database is in this currency's minor unit.
CREATE TABLE shop (
    only_row   boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    currency   text        NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE products (
    id          uuid PRIMARY KEY,
    sku         text    NOT NULL,
    name        text    NOT NULL,
    description text    NOT NULL DEFAULT '',
    image_url   text    NOT NULL DEFAULT '',
    price       bigint  NOT NULL CHECK (price BETWEEN 0 AND 99999999),
    active      boolean NOT NULL DEFAULT true,
    version     bigint  NOT NULL DEFAULT 1
);

CREATE UNIQUE INDEX uk_products_sku ON products (lower(sku));

-- Apart from products, so that editing a product never waits for a checkout.
-- A product without a row here is not tracked.
CREATE TABLE stock (
    product_id uuid PRIMARY KEY REFERENCES products,
    available  bigint NOT NULL CONSTRAINT ck_stock_not_negative CHECK (available >= 0)
) WITH (fillfactor = 50); -- room to update a hot row within its page

-- Every change of stock that is not an order's. The audit adds them up.
CREATE TABLE stock_adjustments (
    id         uuid PRIMARY KEY,
    product_id uuid        NOT NULL REFERENCES products,
    delta      bigint      NOT NULL,
    reason     text        NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE INDEX ix_stock_adjustments_product ON stock_adjustments (product_id, id);

CREATE TABLE shipping_methods (
    code      text PRIMARY KEY CHECK (code = lower(code)),
    name      text    NOT NULL,
    price     bigint  NOT NULL CHECK (price BETWEEN 0 AND 99999999),
    free_from bigint CHECK (free_from >= 0),
    countries jsonb   NOT NULL, -- an empty list is everywhere
    active    boolean NOT NULL DEFAULT true
);

CREATE TABLE tax_rates (
    zone         text PRIMARY KEY CHECK (zone = upper(zone)),
    rate_percent numeric NOT NULL CHECK (rate_percent BETWEEN 0 AND 100 AND scale(rate_percent) <= 4)
);
