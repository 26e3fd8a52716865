-- What a line counts as refunded is what the refunds that did not fail say.
SELECT 'order ' || order_id, format('%s counts %s units and %s as refunded, but its refunds have %s and %s',
    sku, refunded_quantity, refunded_amount, coalesce(units, 0), coalesce(amount, 0))
FROM order_lines LEFT JOIN (
    SELECT order_id, product_id, sum(item.quantity) AS units, sum(item.amount) AS amount
    FROM refunds, jsonb_to_recordset(items) AS item (product_id uuid, quantity bigint, amount bigint)
    WHERE status <> 'FAILED' GROUP BY order_id, product_id
) refunded USING (order_id, product_id)
WHERE (refunded_quantity, refunded_amount) <> (coalesce(units, 0), coalesce(amount, 0))
