-- One attempt to pay an order. The row commits before the provider hears of it,
-- and holds all that is needed to carry on after a crash.
CREATE TABLE payments (
    id             uuid PRIMARY KEY,
    order_id       uuid        NOT NULL REFERENCES orders,
    attempt        integer     NOT NULL,
    method         text        NOT NULL CHECK (method IN ('card', 'hosted', 'wallet')),
    amount         bigint      NOT NULL CHECK (amount > 0),
    currency       text        NOT NULL,
    status         text        NOT NULL CHECK (status IN ('INITIATED', 'PENDING', 'SUCCEEDED', 'FAILED')),

    -- What is sent to the provider, frozen so that a retry sends the same.
    description    text        NOT NULL,
    email          text        NOT NULL,
    payment_method text        NOT NULL,
    return_url     text        NOT NULL,
    key_generation integer     NOT NULL DEFAULT 0,

    -- What the provider has told us.
    provider_id    text,
    intent_id      text,
    redirect_url   text,
    failure_code   text,
    dispute        text CHECK (dispute IN ('open', 'won', 'lost')),

    -- Recovery.
    stop_reason    text, -- set once we have decided to give the attempt up
    misconfigured  boolean     NOT NULL DEFAULT false,
    tries          integer     NOT NULL DEFAULT 0,
    due_at         timestamptz,

    created_at     timestamptz NOT NULL DEFAULT now(),
    settled_at     timestamptz,
    CONSTRAINT uk_payments_attempt UNIQUE (order_id, attempt),
    -- No open payment can be forgotten.
    CONSTRAINT ck_payments_due CHECK ((status IN ('INITIATED', 'PENDING')) = (due_at IS NOT NULL))
);

-- One order is one charge: a new attempt needs every earlier one to have failed.
CREATE UNIQUE INDEX uk_payments_live ON payments (order_id) WHERE status <> 'FAILED';
CREATE UNIQUE INDEX uk_payments_intent ON payments (intent_id) WHERE intent_id IS NOT NULL;
CREATE INDEX ix_payments_due ON payments (due_at) WHERE due_at IS NOT NULL;

CREATE TABLE refunds (
    id             uuid PRIMARY KEY,
    order_id       uuid        NOT NULL REFERENCES orders,
    amount         bigint      NOT NULL CHECK (amount > 0),
    currency       text        NOT NULL,
    destination    text        NOT NULL CHECK (destination IN ('original', 'wallet')),
    status         text        NOT NULL CHECK (status IN ('PENDING', 'SUCCEEDED', 'FAILED')),
    origin         text        NOT NULL CHECK (origin IN ('shop', 'provider', 'surplus')),
    items          jsonb       NOT NULL,
    failure_code   text,

    intent_id      text, -- none when the money goes to the wallet
    provider_id    text CONSTRAINT uk_refunds_provider UNIQUE,
    -- A charge that paid nothing is given back once, however often it is found.
    surplus_charge text CONSTRAINT uk_refunds_surplus UNIQUE,

    stuck          boolean     NOT NULL DEFAULT false, -- the provider holds an error under its key
    misconfigured  boolean     NOT NULL DEFAULT false,
    tries          integer     NOT NULL DEFAULT 0,
    due_at         timestamptz,

    created_at     timestamptz NOT NULL DEFAULT now(),
    settled_at     timestamptz,
    CONSTRAINT ck_refunds_surplus CHECK ((origin = 'surplus') = (surplus_charge IS NOT NULL)),
    CONSTRAINT ck_refunds_due CHECK ((status = 'PENDING') = (due_at IS NOT NULL))
);

CREATE INDEX ix_refunds_order ON refunds (order_id);
CREATE INDEX ix_refunds_due ON refunds (due_at) WHERE due_at IS NOT NULL;

CREATE TABLE webhook_events (
    id          text CONSTRAINT pk_webhook_events PRIMARY KEY,
    received_at timestamptz NOT NULL DEFAULT now()
);
