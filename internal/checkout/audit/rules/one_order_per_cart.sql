-- An order and its checked-out cart point at each other.
SELECT 'order ' || orders.id, format('its cart %s is %s, with order %s', carts.id, carts.status, carts.order_id)
FROM orders JOIN carts ON carts.id = cart_id
WHERE carts.order_id IS DISTINCT FROM orders.id
UNION ALL
SELECT 'cart ' || id, format('it became order %s, which is missing or is another cart''s', order_id)
FROM carts
WHERE status = 'CHECKED_OUT' AND NOT EXISTS (SELECT FROM orders WHERE orders.id = order_id AND cart_id = carts.id)
