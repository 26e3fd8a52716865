CREATE TABLE shipments (
    id              uuid PRIMARY KEY,
    -- One order is one shipment.
    order_id        uuid        NOT NULL REFERENCES orders CONSTRAINT uk_shipments_order UNIQUE,
    status          text        NOT NULL CHECK (status IN ('OPEN', 'SHIPPED', 'WITHDRAWN')),
    items           jsonb       NOT NULL DEFAULT '[]', -- what was sent, once it has been
    carrier         text,
    tracking_number text,
    created_at      timestamptz NOT NULL DEFAULT now(),
    shipped_at      timestamptz
);
