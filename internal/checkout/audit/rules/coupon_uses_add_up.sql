-- A coupon's count is its redemptions, and every order that used one has one until it is cancelled.
SELECT 'coupon ' || code, format('it counts %s uses, but %s orders hold it', uses, count(order_id))
FROM coupons LEFT JOIN coupon_redemptions USING (code)
GROUP BY coupons.code
HAVING uses <> count(order_id)
UNION ALL
SELECT 'order ' || id, format('it is %s with coupon %s, but has redeemed %s', status, coupon_code, coalesce(code, 'none'))
FROM orders LEFT JOIN coupon_redemptions ON order_id = id
WHERE code IS DISTINCT FROM CASE
    WHEN coupon_code IS NULL OR status <> 'CANCELLED' THEN coupon_code
    WHEN EXISTS (SELECT FROM order_history h WHERE h.order_id = orders.id AND h.status = 'PAID') THEN coupon_code
END
