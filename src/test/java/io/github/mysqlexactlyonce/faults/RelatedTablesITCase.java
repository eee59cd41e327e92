package io.github.mysqlexactlyonce.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.sink.SinkOptions;
import io.github.mysqlexactlyonce.testing.FlinkJob;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One job writes tables that foreign keys tie together, and their rows come in any order. */
class RelatedTablesITCase extends FaultCase {
    private static final String COLUMNS = "id BIGINT PRIMARY KEY NOT ENFORCED, v BIGINT";
    private static final String BAD_IDS = "SELECT change_json->>'$.row.id' FROM rejected";
    private static final String ORDERS = "SELECT * FROM orders ORDER BY id";

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void childrenWaitForParentsAndParentsForChildrenToGo(boolean deadLetters) throws Exception {
        createTables("RESTRICT");
        job.with(SinkOptions.DEAD_LETTER_TABLE, deadLetters ? "rejected" : "")
                .writing("items", "orders", "customers")
                .checkpointingByItself()
                .start();

        checkpoint(row("items", 100, 10), row("items", 101, 99), row("items", 102, 99));
        checkpoint(row("orders", 10, 1), row("items", 101, 10), delete("items", 102));
        checkpoint(row("customers", 1, 0), row("customers", 2, 0));
        awaitRows("SELECT id, v FROM items ORDER BY id", "100|10", "101|10");

        checkpoint(delete("customers", 1));
        checkpoint(delete("orders", 10));
        checkpoint(delete("items", 100), delete("items", 101));
        awaitRows("SELECT id FROM customers", "2");
        assertThat(deadLetters ? db.rows(BAD_IDS) : List.<String>of()).isEmpty();
    }

    @Test
    void aParentsDeleteReachesOnlyTheChildrenThatItHadThen() throws Exception {
        createTables("CASCADE");
        db.execute(
                "INSERT INTO customers (id) VALUES (1), (2), (3), (4)",
                "INSERT INTO orders VALUES (10, 1, 'mine'), (20, 2, 'mine'), (21, 2, 'mine')",
                "INSERT INTO items (id, v) VALUES (200, 20), (210, 21)");
        job.writing("items", "orders", "customers").start();

        checkpoint(
                delete("customers", 1),
                row("customers", 1, 0),
                row("orders", 11, 1),
                row("orders", 20, 3),
                row("items", 210, 20),
                delete("customers", 2),
                row("orders", 40, 4),
                row("items", 400, 40),
                delete("customers", 4));

        awaitRows("SELECT id FROM customers ORDER BY id", "1", "3");
        awaitRows(ORDERS, "11|1|NULL", "20|3|mine");
        awaitRows("SELECT id, v FROM items ORDER BY id", "200|20", "210|20");
    }

    @Test
    void aParentIsReplacedTogetherWithChildrenThatRestrictIt() throws Exception {
        createTables("RESTRICT");
        db.execute(
                "INSERT INTO customers (id) VALUES (1)",
                "INSERT INTO orders VALUES (10, 1, 'mine')",
                "INSERT INTO items (id, v) VALUES (100, 10), (101, 10)",
                "CREATE TABLE notes (v BIGINT, FOREIGN KEY (v) REFERENCES orders (id) ON DELETE CASCADE)",
                "INSERT INTO notes VALUES (10)");
        job.writing("items", "orders").start();

        checkpoint(
                delete("items", 100),
                delete("items", 101),
                delete("orders", 10),
                row("orders", 10, 1),
                row("items", 101, 10),
                row("items", 102, 10));

        awaitRows("SELECT id FROM items ORDER BY id", "101", "102");
        assertThat(db.rows(ORDERS)).containsExactly("10|1|NULL");
        assertThat(db.rows("SELECT * FROM notes")).isEmpty();
    }

    @Test
    void aChildWhoseParentNeverComesIsBadAfterItsWait() throws Exception {
        createTables("RESTRICT");
        job.with(SinkOptions.DEAD_LETTER_TABLE, "rejected")
                .with(SinkOptions.MAX_ROW_WAIT, Duration.ofSeconds(1))
                .writing("orders", "customers")
                .checkpointingByItself()
                .start();

        checkpoint(row("orders", 10, 1), row("orders", 90, 9), row("customers", 1, 0));

        awaitRows(BAD_IDS, "90");
        assertThat(db.rows(ORDERS)).containsExactly("10|1|NULL");
    }

    @Test
    void withoutADeadLetterTableItFailsTheJob() throws Exception {
        createTables("RESTRICT");
        job.with(SinkOptions.MAX_ROW_WAIT, Duration.ofSeconds(1))
                .writing("orders")
                .checkpointingByItself()
                .start();

        job.send(row("orders", 90, 9));

        assertThat(job.failure()).contains("id=90", ".orders", "foreign key");
    }

    @ParameterizedTest
    @CsvSource({"STREAMING, exactly-once", "BATCH, exactly-once", "STREAMING, at-least-once"})
    void childrenWhoseInputEndsFirstStillFindTheirParents(String mode, String guarantee) throws Exception {
        createTables("RESTRICT");
        try (FlinkJob flink = mode.equals("BATCH") ? FlinkJob.batch() : FlinkJob.streaming()) {
            declare(
                    flink,
                    List.of("customers", "orders", "items"),
                    "sink.dead-letter-table",
                    "rejected",
                    "sink.delivery-guarantee",
                    guarantee);
            flink.declareNumbers("slow", 20, 10);
            flink.declareNumbers("fast", 200, 0);
            flink.run(
                    "EXECUTE STATEMENT SET BEGIN INSERT INTO items SELECT n, IF(n = 7, -1, n) FROM fast; INSERT INTO orders SELECT n, MOD(n, 20) FROM fast; INSERT INTO customers SELECT n, 0 FROM slow; END");
        }

        assertThat(db.rows("SELECT COUNT(*), (SELECT COUNT(*) FROM orders) FROM items"))
                .containsExactly("199|200");
        assertThat(db.rows(BAD_IDS)).containsExactly("7");
    }

    @Test
    void withTrustABatchJobCopiesTablesThatReferToEachOther() throws Exception {
        db.execute(
                "CREATE TABLE store (id BIGINT PRIMARY KEY, v BIGINT NOT NULL UNIQUE)",
                "CREATE TABLE staff (id BIGINT PRIMARY KEY, v BIGINT NOT NULL, FOREIGN KEY (v) REFERENCES store (id) ON UPDATE CASCADE)",
                "ALTER TABLE store ADD FOREIGN KEY (v) REFERENCES staff (id) ON UPDATE CASCADE",
                "CREATE TABLE rental (id BIGINT PRIMARY KEY, v BIGINT NOT NULL, FOREIGN KEY (v) REFERENCES staff (id) ON UPDATE CASCADE)");
        try (FlinkJob flink = FlinkJob.batch()) {
            declare(flink, List.of("store", "staff", "rental"), "sink.foreign-keys", "trust");
            flink.declareNumbers("numbers", 5000, 0);
            flink.run(
                    "EXECUTE STATEMENT SET BEGIN INSERT INTO rental SELECT n, MOD(n, 10) FROM numbers; INSERT INTO store SELECT n, n + 4 FROM numbers WHERE n < 2; INSERT INTO staff SELECT n, MOD(n, 2) FROM numbers WHERE n < 10; END");
        }

        assertThat(
                        db.number(
                                "SELECT COUNT(*) FROM rental JOIN staff ON staff.id = rental.v JOIN store ON store.id = staff.v JOIN staff manager ON manager.id = store.v"))
                .isEqualTo(5000);
    }

    @Test
    void deferredRowsOfASlowTableGoInStatementsThatEndInTime() throws Exception {
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, v INT, FOREIGN KEY (v) REFERENCES t (id))",
                "CREATE TRIGGER slow BEFORE INSERT ON t FOR EACH ROW DO SLEEP(0.05)");
        job.url(db.url() + "&socketTimeout=3000").writing("t").start();

        job.send(IntStream.range(0, 80).mapToObj(id -> Row.of(id, null, "t")).toArray(Row[]::new));
        checkpoint(delete("t", 999));

        awaitRows("SELECT COUNT(*) FROM t", "80");
    }

    private void createTables(String onDelete) {
        db.execute(
                "CREATE TABLE customers (id BIGINT PRIMARY KEY, v BIGINT)",
                "CREATE TABLE orders (id BIGINT PRIMARY KEY, v BIGINT NOT NULL, own TEXT, FOREIGN KEY (v) REFERENCES customers (id) ON DELETE "
                        + onDelete + ")",
                "CREATE TABLE items (id BIGINT PRIMARY KEY, v BIGINT NOT NULL, FOREIGN KEY (v) REFERENCES orders (id) ON DELETE "
                        + onDelete + ")");
    }

    private void declare(FlinkJob flink, List<String> tables, String... options) {
        tables.forEach(table -> flink.declare(table, COLUMNS, db.options(table, options)));
    }

    private void checkpoint(Row... rows) throws Exception {
        job.send(rows);
        job.checkpoint();
    }

    private void awaitRows(String query, String... rows) {
        job.await(() -> db.rows(query).equals(List.of(rows)));
    }

    private static Row row(String table, int id, int parent) {
        return Row.of(id, Integer.toString(parent), table);
    }

    private static Row delete(String table, int id) {
        return Row.ofKind(RowKind.DELETE, id, null, table);
    }
}
