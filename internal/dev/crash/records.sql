-- The database's account of a run, as the JSON of a Database. It is one statement,
-- and so one snapshot. It shares no query with the shop or its audit.
WITH wallet AS (
    SELECT order_id, json_agg(e.amount) AS entries
    FROM (SELECT id, order_id FROM payments UNION ALL SELECT id, order_id FROM refunds) cause
    JOIN ledger_movements m ON m.reference = cause.id::text
    JOIN ledger_entries e ON e.movement_id = m.id AND e.customer_id IS NOT NULL
    GROUP BY order_id
)
SELECT json_build_object(
    'Orders', (
        SELECT json_agg(json_build_object(
            'ID', o.id, 'Email', o.email, 'CustomerID', o.customer_id, 'Status', o.status,
            'Coupon', o.coupon_code, 'Total', o.total, 'WalletEntries', wallet.entries,
            'WasPaid', (SELECT count(*) > 0 FROM order_history h WHERE h.order_id = o.id AND h.status = 'PAID'),
            'Units', (SELECT json_object_agg(sku, quantity) FROM order_lines WHERE order_id = o.id),
            'Payments', (SELECT json_agg(p) FROM (SELECT id, status, amount FROM payments WHERE order_id = o.id) p),
            'Refunds', (SELECT json_agg(r) FROM (
                SELECT id, status, amount, stuck, EXISTS (SELECT FROM findings WHERE subject = refunds.id::text) AS flagged
                FROM refunds WHERE order_id = o.id) r),
            'Receipts', (SELECT count(*) FROM emails WHERE order_id = o.id AND kind = 'receipt'),
            'Shipments', (SELECT json_agg(status) FROM shipments WHERE order_id = o.id)
        ) ORDER BY o.id)
        FROM orders o LEFT JOIN wallet ON wallet.order_id = o.id),
    'Stock', (SELECT json_object_agg(sku, available) FROM stock JOIN products ON id = product_id),
    'Coupons', (
        SELECT json_agg(json_build_object('Code', code, 'Uses', uses, 'MaxUses', max_uses, 'OncePerCustomer', once_per_customer))
        FROM coupons),
    'Wallets', (SELECT json_object_agg(customer_id, balance) FROM wallets)
)
