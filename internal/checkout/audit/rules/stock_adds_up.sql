-- What is available is what the merchant put in, less what orders hold.
SELECT 'product ' || sku, format('%s are available, but %s were put in and orders hold %s',
    available, coalesce(added, 0), coalesce(held, 0))
FROM stock
JOIN products ON id = product_id
LEFT JOIN (SELECT product_id, sum(delta) AS added FROM stock_adjustments GROUP BY product_id) a USING (product_id)
LEFT JOIN (SELECT product_id, sum(quantity - restocked) AS held FROM reservations GROUP BY product_id) r USING (product_id)
WHERE available <> coalesce(added, 0) - coalesce(held, 0)
