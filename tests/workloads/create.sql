-- Fills a database, which query.sql then reads in another process.
CREATE TABLE customer (id INT PRIMARY KEY, name VARCHAR(40) NOT NULL, region INT);
CREATE TABLE sale (id INT PRIMARY KEY, customer INT REFERENCES customer, amount DECIMAL(10, 2), sold DATE);
INSERT INTO customer SELECT x, 'customer ' || x, MOD(x, 7) FROM SYSTEM_RANGE(1, 500);
INSERT INTO sale SELECT x, 1 + MOD(x * 31, 500), MOD(x * 7919, 10000) / 100.0, DATEADD(DAY, MOD(x, 365), DATE '2020-01-01')
    FROM SYSTEM_RANGE(1, 10000);
CREATE INDEX by_date ON sale (sold);
UPDATE sale SET amount = amount * 2 WHERE MOD(id, 10) = 0;
SET AUTOCOMMIT OFF;
DELETE FROM sale WHERE id > 100;
ROLLBACK;
DELETE FROM sale WHERE amount < 1;
COMMIT;
