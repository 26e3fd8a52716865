DROP TABLE coupon_redemptions, coupons;
