DROP TABLE ledger_entries, ledger_movements, wallets;
DROP FUNCTION refuse_ledger_change, require_balanced_entries;
