-- A cart holds choices, not prices: it is priced whenever it is read.
CREATE TABLE carts (
    id               uuid PRIMARY KEY,
    customer_id      uuid        NOT NULL REFERENCES customers,
    status           text        NOT NULL DEFAULT 'ACTIVE' CHECK (status IN ('ACTIVE', 'CHECKED_OUT')),
    order_id         uuid, -- no unique index: with one, two placers of a cart would deadlock
    version          bigint      NOT NULL DEFAULT 1,
    email            text,
    shipping_address jsonb,
    shipping_method  text,
    coupon_code      text,
    updated_at       timestamptz NOT NULL DEFAULT now(),
    CONSTRAINT ck_carts_order CHECK ((status = 'CHECKED_OUT') = (order_id IS NOT NULL))
) WITH (fillfactor = 90); -- room to check out within the page

CREATE INDEX ix_carts_customer ON carts (customer_id);

CREATE TABLE cart_items (
    cart_id    uuid    NOT NULL REFERENCES carts ON DELETE CASCADE,
    product_id uuid    NOT NULL REFERENCES products,
    quantity   integer NOT NULL CHECK (quantity BETWEEN 1 AND 10000),
    position   bigint GENERATED ALWAYS AS IDENTITY,
    PRIMARY KEY (cart_id, product_id)
);
