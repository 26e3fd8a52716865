DROP TABLE reservations, order_history, order_lines, orders;
DROP SEQUENCE order_numbers;
