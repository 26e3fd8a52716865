-- One receipt for a paid order, and one notice for a shipped one, not counting copies that
-- the shopper asked for. While notifications has an event still to apply, one may be missing.
WITH lagging AS (
    SELECT subject FROM outbox
    WHERE type IN ('oncecart.order.paid', 'oncecart.order.shipped')
        AND NOT EXISTS (SELECT FROM consumed_messages WHERE message_id = outbox.id AND consumer = 'notifications')
    UNION
    SELECT subject FROM held_messages WHERE consumer = 'notifications'
), counted AS (
    SELECT order_id, kind, sum(owed) AS owed, sum(queued) AS queued
    FROM (
        SELECT DISTINCT order_id, CASE status WHEN 'PAID' THEN 'receipt' ELSE 'shipped' END AS kind, 1 AS owed, 0 AS queued
        FROM order_history WHERE status IN ('PAID', 'SHIPPED')
        UNION ALL
        SELECT order_id, kind, 0, 1 FROM emails WHERE kind <> 'refund' AND NOT resend
    ) mail
    GROUP BY order_id, kind
)
SELECT 'order ' || order_id, format('it should have %s %s mail, but has %s', owed, kind, queued)
FROM counted LEFT JOIN lagging ON subject = order_id
WHERE queued > owed OR (queued < owed AND subject IS NULL)
UNION ALL
SELECT 'refund ' || refund_id, format('it has %s mails', count(*))
FROM emails WHERE kind = 'refund' GROUP BY refund_id HAVING count(*) > 1
