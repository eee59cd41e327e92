package io.github.mysqlexactlyonce.benchmark;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The table {@code t}, as MySQL and Flink declare it. */
final class Shape {
    static final int WIDE_COLUMNS = 100;

    static final int MANY = 100;
    static final String ORDER_NAMES = "id, user_id, status, amount, note, updated_at";
    private static final String ORDER_MYSQL =
            ", user_id INT, status VARCHAR(16), amount DECIMAL(12,2), note VARCHAR(100), updated_at DATETIME(3)";
    private static final String ORDER_FLINK =
            ", user_id INT, status STRING, amount DECIMAL(12,2), note STRING, updated_at TIMESTAMP(3)";
    private static final String FLINK_KEY = "id BIGINT PRIMARY KEY NOT ENFORCED";

    /** Six columns, about 100 bytes a row. */
    static final Shape ORDERS = orders("id BIGINT PRIMARY KEY", FLINK_KEY);

    static final Shape KEYLESS = orders("seq BIGINT AUTO_INCREMENT PRIMARY KEY, id BIGINT", "id BIGINT");
    static final Shape BUSINESS_KEY =
            orders("seq BIGINT AUTO_INCREMENT PRIMARY KEY, id BIGINT NOT NULL UNIQUE", FLINK_KEY);
    static final Shape STRING_KEY = orders("id VARCHAR(36) PRIMARY KEY", "id STRING PRIMARY KEY NOT ENFORCED");

    static final Shape WIDE = new Shape(
            "id BIGINT PRIMARY KEY" + wide(i -> i % 2 == 0 ? " INT" : " VARCHAR(16)"),
            FLINK_KEY + wide(i -> i % 2 == 0 ? " INT" : " STRING"),
            "id" + wide(i -> ""),
            "");

    static final Shape DOCUMENTS =
            new Shape("id BIGINT PRIMARY KEY, body MEDIUMTEXT", FLINK_KEY + ", body STRING", "id, body", "");

    final String flinkColumns;
    private final String mysqlColumns;
    private final String comparedColumns;
    private final String indexes;
    private List<String> tables = List.of("t");
    private List<String> alsoCreated = List.of();

    private Shape(String mysqlColumns, String flinkColumns, String comparedColumns, String indexes) {
        this.mysqlColumns = mysqlColumns;
        this.flinkColumns = flinkColumns;
        this.comparedColumns = comparedColumns;
        this.indexes = indexes;
    }

    /** With the given ALTER TABLE clauses applied, after the stored rows are loaded. */
    Shape with(String indexes) {
        return new Shape(mysqlColumns, flinkColumns, comparedColumns, indexes);
    }

    /** For a merge rule that the peer cannot follow in the other columns. */
    Shape comparing(String columns) {
        return new Shape(mysqlColumns, flinkColumns, columns, indexes);
    }

    /** With its rows in the tables {@code t0}, {@code t1} and so on. */
    Shape spread() {
        Shape spread = with(indexes);
        spread.tables = IntStream.range(0, MANY).mapToObj(table -> "t" + table).collect(toList());
        spread.alsoCreated = spread.tables.stream()
                .map(table -> "CREATE TABLE " + table + " LIKE t")
                .collect(toList());
        return spread;
    }

    /** Beside a table {@code child}, whose index on its parent is there with or without the foreign key. */
    Shape withChild(boolean hasForeignKey) {
        Shape parent = with(indexes);
        parent.alsoCreated =
                List.of("CREATE TABLE child (id BIGINT PRIMARY KEY, parent BIGINT, note VARCHAR(100), KEY (parent)"
                        + (hasForeignKey ? ", FOREIGN KEY (parent) REFERENCES t (id))" : ")"));
        parent.tables = List.of("t JOIN (SELECT parent AS id FROM child) children USING (id)");
        return parent;
    }

    /** Creates the table. The stored rows are orders, with ids from 0. */
    void create(TestDatabase db, long storedRows) {
        db.execute("CREATE TABLE t (" + mysqlColumns + ")");
        db.execute(alsoCreated.toArray(String[]::new));
        if (storedRows > 0) {
            db.execute(
                    "SET sql_log_bin = 0, cte_max_recursion_depth = " + storedRows,
                    "INSERT INTO t (" + ORDER_NAMES + ") WITH RECURSIVE numbers (n) AS"
                            + " (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < " + storedRows + ")"
                            + " SELECT n, n % 9973, 'NEW', n % 100000 / 100,"
                            + " CONCAT('order ', HEX(CRC32(n)), ' is waiting to be packed at warehouse ', n),"
                            + " TIMESTAMP '2020-01-01 00:00:00' + INTERVAL n SECOND FROM numbers");
        }
        if (!indexes.isEmpty()) {
            db.execute("ALTER TABLE t " + indexes);
        }
    }

    String checksum(TestDatabase db) {
        String sums = tables.stream()
                .map(table ->
                        "SELECT COUNT(*) n, SUM(CRC32(CONCAT_WS('|', " + comparedColumns + "))) crc FROM " + table)
                .collect(joining(" UNION ALL "));
        return db.rows("SELECT SUM(n), SUM(crc) FROM (" + sums + ") sums").get(0);
    }

    private static Shape orders(String mysqlKey, String flinkKey) {
        return new Shape(mysqlKey + ORDER_MYSQL, flinkKey + ORDER_FLINK, ORDER_NAMES, "");
    }

    private static String wide(IntFunction<String> type) {
        return IntStream.range(1, WIDE_COLUMNS)
                .mapToObj(i -> ", c" + i + type.apply(i))
                .collect(joining());
    }
}
