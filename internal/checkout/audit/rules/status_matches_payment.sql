-- An order is paid exactly when a payment of its total has succeeded, or it is free.
SELECT 'order ' || o.id, format('it is %s for %s %s, and its live payment is %s', o.status, total, o.currency,
    coalesce(p.id || ': ' || p.status || ' for ' || p.amount || ' ' || p.currency, 'none'))
FROM orders o LEFT JOIN payments p ON order_id = o.id AND p.status <> 'FAILED'
WHERE (p.amount, p.currency) <> (total, o.currency) OR CASE o.status
    WHEN 'PENDING_PAYMENT' THEN p.status = 'SUCCEEDED'
    WHEN 'CANCELLED' THEN p.status <> 'SUCCEEDED'
    ELSE total > 0 AND p.status IS DISTINCT FROM 'SUCCEEDED'
END
