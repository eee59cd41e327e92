-- No key from Flink: a payment written twice would be here twice.
CREATE TABLE payments (
  id      BIGINT AUTO_INCREMENT PRIMARY KEY,
  receipt BIGINT NOT NULL,
  account INT NOT NULL,
  amount  DECIMAL(10, 2) NOT NULL
);

CREATE TABLE balances (
  account  INT PRIMARY KEY,
  payments BIGINT NOT NULL,
  total    DECIMAL(14, 2) NOT NULL
);
