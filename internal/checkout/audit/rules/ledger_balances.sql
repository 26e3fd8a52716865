-- A movement takes its amount from one account, and gives it to another.
SELECT 'movement ' || m.id, format('it is for %s, but its entries are %s', m.amount, array_agg(e.amount))
FROM ledger_movements m LEFT JOIN ledger_entries e ON movement_id = m.id
GROUP BY m.id
HAVING array_agg(e.amount ORDER BY e.amount) <> ARRAY[-m.amount, m.amount]
