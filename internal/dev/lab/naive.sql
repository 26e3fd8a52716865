-- The naive shop's tables. They have the real shop's names, so that one check
-- can read either, and none of its guards.
CREATE TABLE products (sku text, name text, price bigint, version bigint DEFAULT 1);
CREATE TABLE stock (available bigint);
CREATE TABLE wallets (customer_id uuid, balance bigint);
CREATE TABLE carts (id uuid, status text DEFAULT 'ACTIVE');
CREATE TABLE orders (
    id          uuid DEFAULT gen_random_uuid(),
    number      integer GENERATED ALWAYS AS IDENTITY (START 1001),
    customer_id uuid,
    cart_id     uuid,
    checkout_id uuid,
    status      text DEFAULT 'PENDING_PAYMENT'
);
CREATE TABLE payments (order_id uuid, intent_id text, status text, due_at timestamptz);
CREATE TABLE shipments (order_id uuid, status text DEFAULT 'SHIPPED');
CREATE TABLE emails (order_id uuid, kind text);
CREATE TABLE idempotency_keys (key text PRIMARY KEY);
CREATE TABLE leases (name text, expires_at timestamptz, acquired_at timestamptz);
INSERT INTO leases VALUES ('report', '-infinity');

-- Stands in for a message broker, so it is never written in a business transaction.
CREATE TABLE broker (order_id uuid, sent_at timestamptz);
