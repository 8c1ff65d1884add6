CREATE TABLE sale (id INT PRIMARY KEY, customer VARCHAR(20), amount DECIMAL(10, 2));
INSERT INTO sale SELECT x, 'customer ' || MOD(x, 7), MOD(x * 7919, 10000) / 100.0 FROM SYSTEM_RANGE(1, 3000);
UPDATE sale SET amount = amount * 2 WHERE MOD(id, 10) = 0;
SELECT customer, COUNT(*), SUM(amount) FROM sale GROUP BY customer ORDER BY customer;
