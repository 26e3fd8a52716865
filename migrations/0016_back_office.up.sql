-- How many duplicates each layer has caught. Instances add to it in batches.
CREATE TABLE duplicates (
    day    date   NOT NULL,
    layer  text   NOT NULL,
    caught bigint NOT NULL,
    PRIMARY KEY (day, layer)
) WITH (fillfactor = 50);

-- Sales per day are summed from these two indexes alone.
CREATE INDEX ix_payments_sales ON payments (settled_at) INCLUDE (amount) WHERE status = 'SUCCEEDED';
CREATE INDEX ix_refunds_sales ON refunds (settled_at) INCLUDE (amount) WHERE status = 'SUCCEEDED' AND origin <> 'surplus';

-- The few rows that wait for a person, among the many that do not.
CREATE INDEX ix_orders_status ON orders (status, id) WHERE status <> 'PENDING_PAYMENT';
CREATE INDEX ix_findings_open ON findings (id) WHERE resolved_at IS NULL;
