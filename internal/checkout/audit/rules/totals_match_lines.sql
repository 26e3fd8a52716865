-- An order's amounts are the sums of its lines and its shipping.
SELECT 'order ' || id, format('subtotal, discount, tax and total are %s, but its lines give %s', stated, summed)
FROM (
    SELECT o.id, ARRAY[o.subtotal, o.discount, o.tax, o.total]::numeric[] AS stated,
        ARRAY[sum(quantity * unit_price), sum(l.discount), sum(l.tax) + shipping_tax,
            sum(l.total) + shipping + CASE WHEN prices_include_tax THEN 0 ELSE shipping_tax END] AS summed
    FROM orders o LEFT JOIN order_lines l ON order_id = o.id
    GROUP BY o.id
) sums
WHERE stated <> summed
