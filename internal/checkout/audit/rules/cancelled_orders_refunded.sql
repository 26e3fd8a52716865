-- A cancelled order keeps no money. A failed refund or a dispute has its own finding.
SELECT 'order ' || o.id, format('it is cancelled, but only %s of %s has gone back', coalesce(sum(r.amount), 0), p.amount)
FROM orders o
JOIN payments p ON p.order_id = o.id AND p.status = 'SUCCEEDED' AND p.dispute IS NULL
LEFT JOIN refunds r ON r.order_id = o.id AND r.origin <> 'surplus'
WHERE o.status = 'CANCELLED'
GROUP BY o.id, p.amount
HAVING coalesce(sum(r.amount), 0) < p.amount
