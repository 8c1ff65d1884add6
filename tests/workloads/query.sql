SELECT COUNT(*), SUM(amount), MIN(sold), MAX(sold) FROM sale;
SELECT region, COUNT(*), SUM(amount) FROM sale JOIN customer ON customer = customer.id GROUP BY region ORDER BY region;
SELECT id, amount, RANK() OVER (ORDER BY amount DESC) FROM sale WHERE sold = DATE '2020-02-29' ORDER BY id;
SELECT UPPER(name) FROM customer WHERE name LIKE '%r 49_' ORDER BY id;
