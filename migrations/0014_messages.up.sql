-- What a customer has written to the shop about an order. No constraint can tell
-- a double click from a message that is meant twice, so a repeat window does.
CREATE TABLE order_messages (
    id         uuid PRIMARY KEY,
    order_id   uuid        NOT NULL REFERENCES orders,
    text       text        NOT NULL CHECK (text <> ''),
    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
);

CREATE INDEX ix_order_messages_order ON order_messages (order_id, id);
