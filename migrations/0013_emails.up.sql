-- A mail to send. It holds no text, and so no link with a key in it: the text
-- is made from the order when the mail is sent.
CREATE TABLE emails (
    id         uuid PRIMARY KEY,
    order_id   uuid        NOT NULL REFERENCES orders,
    kind       text        NOT NULL CHECK (kind IN ('receipt', 'shipped', 'refund')),
    refund_id  uuid        CHECK ((kind = 'refund') = (refund_id IS NOT NULL)),
    resend     boolean     NOT NULL, -- the shopper asked for another copy
    recipient  text        NOT NULL,
    status     text        NOT NULL DEFAULT 'PENDING' CHECK (status IN ('PENDING', 'SENT', 'FAILED')),
    tries      integer     NOT NULL DEFAULT 0,
    error      text,
    due_at     timestamptz DEFAULT now(),
    created_at timestamptz NOT NULL DEFAULT now(),
    sent_at    timestamptz,
    CONSTRAINT ck_emails_due CHECK ((status = 'PENDING') = (due_at IS NOT NULL))
);

CREATE INDEX ix_emails_order ON emails (order_id);
CREATE INDEX ix_emails_due ON emails (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX ix_emails_failed ON emails (id) WHERE status = 'FAILED';
