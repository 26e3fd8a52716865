CREATE SEQUENCE order_numbers START 1001;

CREATE TABLE orders (
    id                 uuid PRIMARY KEY,
    number             text        NOT NULL DEFAULT nextval('order_numbers'),
    checkout_id        uuid        NOT NULL,
    reference          text,
    customer_id        uuid        NOT NULL REFERENCES customers,
    cart_id            uuid        NOT NULL REFERENCES carts,
    status             text        NOT NULL
        CHECK (status IN ('PENDING_PAYMENT', 'PAID', 'SHIPPED', 'COMPLETED', 'CANCELLED')),
    email              text        NOT NULL,
    shipping_address   jsonb       NOT NULL,
    shipping_method    text        NOT NULL,
    coupon_code        text,
    currency           text        NOT NULL,
    prices_include_tax boolean     NOT NULL,
    subtotal           bigint      NOT NULL,
    discount           bigint      NOT NULL CHECK (discount BETWEEN 0 AND subtotal),
    shipping           bigint      NOT NULL CHECK (shipping >= 0),
    shipping_tax       bigint      NOT NULL CHECK (shipping_tax BETWEEN 0 AND tax),
    tax                bigint      NOT NULL,
    total              bigint      NOT NULL,
    expires_at         timestamptz NOT NULL,
    created_at         timestamptz NOT NULL,
    -- One checkout is one order.
    CONSTRAINT uk_orders_checkout UNIQUE (checkout_id),
    -- Orders without a reference never collide. The index also lists a customer's orders.
    CONSTRAINT uk_orders_reference UNIQUE (customer_id, reference),
    CONSTRAINT uk_orders_number UNIQUE (number),
    CONSTRAINT ck_orders_total
        CHECK (total = subtotal - discount + shipping + CASE WHEN prices_include_tax THEN 0 ELSE tax END)
);

CREATE INDEX ix_orders_cart ON orders (cart_id); -- not unique: the cart's own status guards that
CREATE INDEX ix_orders_unpaid ON orders (expires_at) WHERE status = 'PENDING_PAYMENT';

-- A copy of what was bought, which later edits of the catalogue do not touch.
CREATE TABLE order_lines (
    order_id          uuid    NOT NULL REFERENCES orders,
    product_id        uuid    NOT NULL,
    position          integer NOT NULL,
    sku               text    NOT NULL,
    name              text    NOT NULL,
    quantity          integer NOT NULL CHECK (quantity > 0),
    unit_price        bigint  NOT NULL,
    discount          bigint  NOT NULL CHECK (discount BETWEEN 0 AND quantity * unit_price),
    tax_rate_percent  text    NOT NULL,
    tax               bigint  NOT NULL CHECK (tax >= 0),
    total             bigint  NOT NULL CHECK (total - (quantity * unit_price - discount) IN (0, tax)),
    refunded_quantity integer NOT NULL DEFAULT 0 CHECK (refunded_quantity BETWEEN 0 AND quantity),
    refunded_amount   bigint  NOT NULL DEFAULT 0 CHECK (refunded_amount BETWEEN 0 AND total),
    PRIMARY KEY (order_id, product_id)
);

CREATE TABLE order_history (
    order_id uuid        NOT NULL REFERENCES orders,
    id       bigint GENERATED ALWAYS AS IDENTITY,
    kind     text        NOT NULL,
    status   text, -- the status that a transition led to
    text     text        NOT NULL,
    cause    text        NOT NULL,
    at       timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (order_id, id)
);

-- The units of a tracked product that an order has taken out of stock.
CREATE TABLE reservations (
    order_id   uuid    NOT NULL REFERENCES orders,
    product_id uuid    NOT NULL,
    status     text    NOT NULL CHECK (status IN ('RESERVED', 'DEDUCTED', 'OCCUPIED', 'RELEASED')),
    quantity   integer NOT NULL CHECK (quantity > 0),
    restocked  integer NOT NULL DEFAULT 0 CHECK (restocked BETWEEN 0 AND quantity),
    PRIMARY KEY (order_id, product_id),
    CONSTRAINT ck_reservations_released CHECK ((status = 'RELEASED') = (restocked = quantity))
) WITH (fillfactor = 90);
