DROP INDEX ix_payments_sales, ix_refunds_sales, ix_orders_status, ix_findings_open;
DROP TABLE duplicates;
