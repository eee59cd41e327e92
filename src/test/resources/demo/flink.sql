-- The job that `mvn -q -Pdemo` runs. It supplies the ${...} values, and the
-- source `numbers`, which counts up from 0 and crashes twice on the way.

CREATE TEMPORARY VIEW incoming_payments AS
SELECT n AS receipt,
       CAST(MOD(n * 7919, 1000) AS INT) AS account,
       CAST((MOD(n * 31, 9973) + 1) * 0.01 AS DECIMAL(10, 2)) AS amount
FROM numbers;

CREATE TEMPORARY VIEW running_balances AS
SELECT account, COUNT(*) AS payments, SUM(amount) AS total
FROM incoming_payments
GROUP BY account;

-- Without a primary key, rows are appended.
CREATE TABLE payments (
  receipt BIGINT,
  account INT,
  amount  DECIMAL(10, 2)
) WITH (
  'connector'  = 'mysql-exactly-once',
  'url'        = '${url}',
  'table-name' = 'payments',
  'username'   = '${username}',
  'password'   = '${password}'
);

-- With one, they are inserted, updated and deleted by that key.
CREATE TABLE balances (
  account  INT PRIMARY KEY NOT ENFORCED,
  payments BIGINT,
  total    DECIMAL(14, 2)
) WITH (
  'connector'  = 'mysql-exactly-once',
  'url'        = '${url}',
  'table-name' = 'balances',
  'username'   = '${username}',
  'password'   = '${password}'
);

INSERT INTO payments SELECT * FROM incoming_payments;

INSERT INTO balances SELECT * FROM running_balances;
