-- The shop never refunds more than was paid. What is refunded at the provider is beyond its control.
SELECT 'order ' || r.order_id, format('%s was paid, and %s refunded', coalesce(p.amount, 0), sum(r.amount))
FROM refunds r LEFT JOIN payments p ON p.order_id = r.order_id AND p.status = 'SUCCEEDED'
WHERE r.origin = 'shop' AND r.status <> 'FAILED'
GROUP BY r.order_id, p.amount
HAVING sum(r.amount) > coalesce(p.amount, 0)
