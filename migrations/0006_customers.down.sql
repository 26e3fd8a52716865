DROP TABLE customer_tokens, customers;
