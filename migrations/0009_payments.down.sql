DROP TABLE webhook_events, refunds, payments;
