-- A balance is the sum of its entries.
SELECT 'customer ' || customer_id, format('the balance is %s, but the entries add up to %s', coalesce(balance, 0), coalesce(entered, 0))
FROM wallets FULL JOIN (
    SELECT customer_id, sum(amount) AS entered FROM ledger_entries WHERE customer_id IS NOT NULL GROUP BY customer_id
) entries USING (customer_id)
WHERE coalesce(balance, 0) <> coalesce(entered, 0)
