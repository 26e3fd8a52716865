DROP TABLE held_messages, consumed_messages, outbox, outbox_streams;
