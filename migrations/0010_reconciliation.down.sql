DROP TABLE findings, reconciliation_seen, reconciliations;
