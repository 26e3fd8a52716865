ALTER TABLE idempotency_keys DROP COLUMN keep_for;
DROP TABLE guards;
