-- A paid order has its shipment, in the state that the order's status calls for.
-- While fulfilment has an event of the order still to apply, it may be missing or open.
WITH lagging AS (
    SELECT subject FROM outbox
    WHERE type IN ('oncecart.order.paid', 'oncecart.order.cancelled')
        AND NOT EXISTS (SELECT FROM consumed_messages WHERE message_id = outbox.id AND consumer = 'fulfilment')
    UNION
    SELECT subject FROM held_messages WHERE consumer = 'fulfilment'
), expected AS (
    SELECT o.id, o.status, coalesce(s.status, 'missing') AS is_now, CASE
        WHEN o.status = 'PAID' THEN 'OPEN'
        WHEN o.status IN ('SHIPPED', 'COMPLETED') THEN 'SHIPPED'
        WHEN EXISTS (SELECT FROM order_history h WHERE h.order_id = o.id AND h.status = 'PAID') THEN 'WITHDRAWN'
        ELSE 'missing'
    END AS should_be
    FROM orders o LEFT JOIN shipments s ON s.order_id = o.id
)
SELECT 'order ' || id, format('it is %s, but its shipment is %s', status, is_now)
FROM expected LEFT JOIN lagging ON subject = id
WHERE is_now <> should_be
    AND NOT (subject IS NOT NULL AND should_be IN ('OPEN', 'WITHDRAWN') AND is_now IN ('missing', 'OPEN'))
