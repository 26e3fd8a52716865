-- An order has the status that its last recorded transition led to.
SELECT 'order ' || id, format('it is %s, but its history ends with %s', orders.status, last.status)
FROM orders LEFT JOIN (
    SELECT DISTINCT ON (order_id) order_id, status FROM order_history
    WHERE kind = 'transition' ORDER BY order_id DESC, id DESC
) last ON order_id = id
WHERE orders.status IS DISTINCT FROM last.status
