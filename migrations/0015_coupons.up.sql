CREATE TABLE coupons (
    code              text PRIMARY KEY CHECK (code = upper(code)),
    percent_off       bigint CHECK (percent_off BETWEEN 1 AND 100),
    amount_off        bigint CHECK (amount_off BETWEEN 1 AND 99999999),
    max_uses          bigint,
    uses              bigint  NOT NULL DEFAULT 0 CHECK (uses >= 0),
    once_per_customer boolean NOT NULL DEFAULT false,
    expires_at        timestamptz,
    CONSTRAINT ck_coupons_one_kind CHECK ((percent_off IS NULL) <> (amount_off IS NULL)),
    CONSTRAINT ck_coupons_uses CHECK (uses <= max_uses)
);

CREATE TABLE coupon_redemptions (
    order_id          uuid PRIMARY KEY REFERENCES orders,
    code              text    NOT NULL REFERENCES coupons,
    customer_id       uuid    NOT NULL,
    once_per_customer boolean NOT NULL -- as the coupon said when it was redeemed
);

CREATE UNIQUE INDEX uk_coupon_redemptions_customer ON coupon_redemptions (code, customer_id) WHERE once_per_customer;
