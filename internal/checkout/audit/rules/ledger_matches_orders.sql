-- Each payment from a wallet, and each refund to one, is one movement of its amount.
SELECT kind || ' ' || reference, format('it is for %s, but the ledger moved %s', coalesce(ours.amount, 0), coalesce(moved.amount, 0))
FROM (
    SELECT 'payment' AS kind, id::text AS reference, amount FROM payments WHERE status = 'SUCCEEDED' AND method = 'wallet'
    UNION ALL
    SELECT 'refund', id::text, amount FROM refunds WHERE status = 'SUCCEEDED' AND intent_id IS NULL
) ours
FULL JOIN (SELECT * FROM ledger_movements WHERE kind IN ('payment', 'refund')) moved USING (kind, reference)
WHERE ours.amount IS DISTINCT FROM moved.amount
