-- One row a subject. It numbers the subject's events, and its lock makes them
-- commit in that order. It outlives them, so a number is never used twice.
CREATE TABLE outbox_streams (
    subject  uuid PRIMARY KEY,
    sequence bigint NOT NULL
);

CREATE TABLE outbox (
    position bigint GENERATED ALWAYS AS IDENTITY,
    id       uuid        NOT NULL,
    subject  uuid        NOT NULL,
    sequence bigint      NOT NULL,
    type     text        NOT NULL,
    data     json        NOT NULL,
    time     timestamptz NOT NULL DEFAULT clock_timestamp(),
    sent_at  timestamptz,
    CONSTRAINT pk_outbox PRIMARY KEY (subject, sequence)
) WITH (autovacuum_vacuum_scale_factor = 0.02); -- each poll steps over what vacuum has not yet cleared

CREATE INDEX ix_outbox_unsent ON outbox (position) WHERE sent_at IS NULL;
CREATE INDEX ix_outbox_sent ON outbox (sent_at) WHERE sent_at IS NOT NULL;

-- A row commits with the message's effect, or with its place in held_messages.
CREATE TABLE consumed_messages (
    message_id uuid NOT NULL,
    consumer   text NOT NULL,
    CONSTRAINT pk_consumed_messages PRIMARY KEY (message_id, consumer)
);

-- Messages that failed, and the later ones of their subjects. Normally empty.
CREATE TABLE held_messages (
    id         uuid PRIMARY KEY,
    consumer   text        NOT NULL,
    message_id uuid        NOT NULL,
    subject    uuid        NOT NULL,
    sequence   bigint      NOT NULL,
    body       bytea       NOT NULL, -- not json: it may be unreadable
    tries      integer     NOT NULL DEFAULT 0,
    error      text        NOT NULL DEFAULT '',
    due_at     timestamptz DEFAULT now(), -- NULL once parked
    held_at    timestamptz NOT NULL DEFAULT now()
);

CREATE INDEX ix_held_messages_stream ON held_messages (consumer, subject, sequence);
