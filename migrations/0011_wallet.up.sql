-- The sum of a customer's entries, kept so that it can be guarded. The shop's own
-- account has no such row: every payment would queue for it.
CREATE TABLE wallets (
    customer_id uuid PRIMARY KEY REFERENCES customers,
    balance     bigint NOT NULL CONSTRAINT ck_wallets_not_negative CHECK (balance >= 0)
);

CREATE TABLE ledger_movements (
    id          uuid PRIMARY KEY,
    kind        text        NOT NULL CHECK (kind IN ('credit', 'payment', 'refund', 'transfer')),
    customer_id uuid        NOT NULL REFERENCES customers,
    reference   text, -- a credit's own reference, or the id of a payment or refund
    amount      bigint      NOT NULL CHECK (amount > 0),
    created_at  timestamptz NOT NULL DEFAULT now(),
    -- The business key. Unlike an idempotency key, it is never pruned.
    CONSTRAINT uk_ledger_movements_reference UNIQUE (customer_id, kind, reference)
);

CREATE TABLE ledger_entries (
    id          uuid PRIMARY KEY,
    movement_id uuid   NOT NULL REFERENCES ledger_movements,
    customer_id uuid REFERENCES customers, -- NULL is the shop's account
    amount      bigint NOT NULL CHECK (amount <> 0)
);

CREATE INDEX ix_ledger_entries_customer ON ledger_entries (customer_id, id);

CREATE FUNCTION require_balanced_entries() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM inserted GROUP BY movement_id HAVING sum(amount) <> 0) THEN
        RAISE check_violation USING MESSAGE = 'the entries of a movement must sum to zero';
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER balanced AFTER INSERT ON ledger_entries REFERENCING NEW TABLE AS inserted
    FOR EACH STATEMENT EXECUTE FUNCTION require_balanced_entries();

CREATE FUNCTION refuse_ledger_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE restrict_violation USING MESSAGE = 'the ledger is append-only: correct it with a new movement';
END $$;

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON ledger_movements
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_ledger_change();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON ledger_entries
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_ledger_change();
