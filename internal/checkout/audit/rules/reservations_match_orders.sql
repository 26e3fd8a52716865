-- A reservation is for its line's quantity, and has moved with its order.
SELECT 'order ' || order_id, format('it is %s with %s of product %s, but %s are %s',
    o.status, l.quantity, product_id, r.quantity, r.status)
FROM reservations r JOIN orders o ON id = order_id LEFT JOIN order_lines l USING (order_id, product_id)
WHERE r.quantity IS DISTINCT FROM l.quantity OR NOT CASE o.status
    WHEN 'PENDING_PAYMENT' THEN r.status = 'RESERVED'
    WHEN 'PAID' THEN r.status IN ('DEDUCTED', 'RELEASED')
    WHEN 'CANCELLED' THEN r.status = 'RELEASED'
    ELSE r.status IN ('OCCUPIED', 'RELEASED')
END
