package io.github.mysqlexactlyonce.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.source.scan.ReadFixture;
import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TcpProxy;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BatchStatementsITCase extends ReadFixture {
    private static final String KEYED = "id INT, v STRING, n INT, PRIMARY KEY (id) NOT ENFORCED";

    private final FlinkJob job = FlinkJob.batch();

    @BeforeEach
    void createTable() {
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(9) CHARSET latin1, n INT, note INT DEFAULT 0, KEY (v))",
                "INSERT INTO t VALUES (1, 'a', 10, 7), (2, 'A', 20, 7), (3, NULL, 30, 7)");
    }

    @AfterEach
    void closeJob() {
        job.close();
    }

    @Test
    void anUpdateSetsOnlyItsColumnsWhateverTheMergeRules() throws Exception {
        db.execute("ALTER TABLE t ADD at TIMESTAMP NULL", "UPDATE t SET at = '2024-10-27 01:30:00+00:00'");
        job.declare(
                "t",
                "`at` TIMESTAMP(0), " + KEYED,
                options(
                        "url", BerlinZone.in(db.url()),
                        "sink.delivery-guarantee", "at-least-once",
                        "sink.version-column", "n",
                        "sink.ignore-null-when-update", "true"));
        job.run("UPDATE t SET n = n - 1, v = CAST(NULL AS STRING) WHERE v = 'a' OR n * 2 = 60");
        assertThat(db.rows("SELECT id, v, n, note, UNIX_TIMESTAMP(at) FROM t"))
                .containsExactly("1|NULL|9|7|1729992600", "2|A|20|7|1729992600", "3|NULL|29|7|1729992600");
    }

    @Test
    void anUpdateInsertsNothingAndSoNeedsOnlyItsColumns() throws Exception {
        db.execute("ALTER TABLE t MODIFY note INT NOT NULL");

        runBeside("UPDATE t SET n = n + 1", "DELETE FROM t WHERE id = 2");
        assertThat(db.rows("SELECT id, n, note FROM t ORDER BY id")).containsExactly("1|11|7", "3|31|7");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '"',
            value = {
                "UPDATE t SET n = n + 1; n = 25; 1|a|10|7 2|A|25|7 3|NULL|30|7",
                "UPDATE t SET n = 0, v = 'x' WHERE id <= (SELECT MAX(id) FROM t); v = 'A '; 1|a|10|7 2|A |20|7 3|NULL|30|7",
                "DELETE FROM t WHERE n * 2 < 50; n = 99; 1|a|10|7 2|A|99|7 3|NULL|30|7"
            })
    void aStatementThatWouldLoseAnothersChangeChangesNothing(String statement, String meanwhile, String rows) {
        assertFails(
                () -> runBeside(statement, "UPDATE t SET " + meanwhile + " WHERE id = 2"),
                "Another session changed key (id=2)",
                "Nothing was changed");

        assertThat(String.join(" ", db.rows("SELECT * FROM t ORDER BY id"))).isEqualTo(rows);
    }

    @Test
    void anUpdateKeepsAnothersChangeToOtherColumns() throws Exception {
        runBeside("UPDATE t SET n = n + 1", "UPDATE t SET v = 'new', note = 8 WHERE id = 2");

        assertThat(db.rows("SELECT * FROM t ORDER BY id")).containsExactly("1|a|11|7", "2|new|21|8", "3|NULL|31|7");
    }

    /** Has MySQL run another session's statement between the scan and the write. */
    private void runBeside(String statement, String meanwhile) throws Exception {
        try (var proxy = new TcpProxy(MySqlServer.shared().port())) {
            // The scan is over by the time that the sink looks for its rows.
            var hasRun = new AtomicBoolean();
            proxy.loseRepliesTo(request -> {
                if (request.contains("`new row`") && !hasRun.getAndSet(true)) {
                    db.execute(meanwhile);
                }
                return false;
            });
            job.declare("t", KEYED, options("url", db.url(proxy.port())));
            job.run(statement);
        }
    }

    @Test
    void aFilterOnAViewsRepeatedHourFailsRatherThanGuess() throws Exception {
        db.execute(
                "RENAME TABLE t TO base",
                "ALTER TABLE base ADD at TIMESTAMP NULL",
                "SET time_zone = '+00:00'",
                "UPDATE base SET at = ELT(id, '2024-10-27 00:30:00', '2024-10-27 01:30:00', '2024-12-01 00:00:00')",
                "CREATE VIEW t AS SELECT id, at FROM base");
        job.declare("t", "id INT, `at` TIMESTAMP_LTZ(0)", options("url", BerlinZone.in(db.url())));
        String fromTheSecondHalf = " FROM t WHERE `at` > TO_TIMESTAMP_LTZ(1729991000, 0)";

        assertFails(() -> job.select("SELECT id" + fromTheSecondHalf), "repeated daylight-saving hour");
        assertFails(
                () -> deleteWithoutAJob(fromTheSecondHalf.replace(" FROM t ", "")), "repeated daylight-saving hour");
        assertThat(job.select("SELECT id FROM t WHERE `at` > TO_TIMESTAMP_LTZ(1730100000, 0)"))
                .containsExactly("3");
        assertThat(db.number("SELECT COUNT(*) FROM base")).isEqualTo(3);
    }

    @Test
    void anUpdateThatFailsChangesNothing() {
        db.execute("ALTER TABLE t ADD CHECK (n < 35)");
        job.declare("t", KEYED, options());
        assertFails(() -> job.run("UPDATE t SET n = n + 10"), "t_chk_1");
        assertThat(db.rows("SELECT n FROM t")).containsExactly("10", "20", "30");
    }

    @Test
    void aTableWithTheOpColumnCanBeReadAndIsChangedThroughAPlainCopy() throws Exception {
        job.declare("t", "op STRING METADATA, twice AS n * 2, " + KEYED, options());
        assertFails(
                () -> job.run("UPDATE t SET v = 'x' WHERE id = 1"),
                "computed or metadata columns",
                "EXCLUDING GENERATED");
        job.run("CREATE TEMPORARY TABLE plain LIKE t (EXCLUDING GENERATED EXCLUDING METADATA EXCLUDING WATERMARKS)");
        job.run("UPDATE plain SET v = 'x' WHERE id = 1");
        job.run("DELETE FROM plain WHERE n * 2 = 40");
        assertThat(job.select("SELECT v, op FROM t")).containsExactly("NULL|INSERT", "x|INSERT");
    }

    @Test
    void aSimpleDeleteNeedsNeitherAJobNorAKey() {
        job.declare("t", "id INT, v STRING", options());
        assertThat(deleteWithoutAJob("WHERE 1 = 0")).isZero();
        assertThat(deleteWithoutAJob("WHERE v = 'a' OR v = '😀'")).isOne();
        assertThat(deleteWithoutAJob("WHERE NOT (v = 'b')")).isOne();
        assertThat(db.rows("SELECT id FROM t")).containsExactly("3");
        assertThat(deleteWithoutAJob("")).isOne();
    }

    @Test
    void aSimpleDeleteRunsInTheSessionOfAnyClient() {
        db.execute(
                "SET sql_mode = '', time_zone = '+00:00'",
                "ALTER TABLE t ADD at TIMESTAMP NULL",
                "CREATE TABLE audit (zone TEXT)",
                "UPDATE t SET at = ELT(id, '2024-10-27 00:30:00', '2024-10-27 01:30:00', '0000-00-00')",
                "CREATE TRIGGER log AFTER DELETE ON t FOR EACH ROW INSERT INTO audit (zone) VALUES (@@time_zone)");
        job.declare(
                "t",
                "id INT, `at` TIMESTAMP_LTZ(0)",
                options("url", BerlinZone.in(db.url()) + "&zeroDateTimeBehavior=CONVERT_TO_NULL"));

        assertThat(deleteWithoutAJob("WHERE `at` > TO_TIMESTAMP_LTZ(1729991000, 0)"))
                .isOne();
        assertThat(db.rows("SELECT id FROM t ORDER BY id")).containsExactly("1", "3");
        assertThat(deleteWithoutAJob("WHERE `at` IS NULL")).isOne();
        assertThat(db.rows("SELECT zone FROM audit")).containsExactly("Test/Berlin", "Test/Berlin");
    }

    @Test
    @SuppressWarnings("try") // The primary goes before the test ends.
    void whatIsWrittenBackIsNeverReadFromAReplica() throws Exception {
        try (var replica = MySqlServer.start();
                var primary = new TcpProxy(MySqlServer.shared().port())) {
            replica.execute(
                    "CREATE DATABASE " + db.name(),
                    "CREATE USER " + db.username() + " IDENTIFIED BY '" + db.password() + "'",
                    "GRANT ALL ON " + db.name() + ".* TO " + db.username());
            db.on(replica)
                    .execute(
                            "CREATE TABLE t (id INT PRIMARY KEY, v TEXT, n INT)",
                            "INSERT INTO t VALUES (1, 'stale', 0)",
                            "SET GLOBAL super_read_only = ON");
            String url = db.url(primary.port()).replace("//", "//127.0.0.1:" + replica.port() + ",");
            job.declare("t", KEYED, options("url", url));
            job.declare("lagging", KEYED, options("url", db.url(replica.port())));

            job.run("INSERT OVERWRITE t SELECT * FROM t");
            // For a while the primary fails only the sessions that read.
            primary.loseRepliesTo(request -> primary.lostReplies() < 8
                    && request.contains("SET sql_mode")
                    && !request.contains("completion_type"));
            job.run("UPDATE t SET n = n + 1 WHERE id NOT IN (SELECT id FROM lagging)");
            assertThat(db.rows("SELECT n FROM t ORDER BY id")).containsExactly("10", "21", "31");

            primary.close();
            assertThat(job.select("SELECT v FROM t")).containsExactly("stale");
        }
    }

    @Test
    void anyOtherDeleteGoesByKeyAndWithinTheScansBounds() throws Exception {
        job.declare("t", KEYED, options("sink.ignore-delete", "true"));
        job.run("DELETE FROM t WHERE id IN (SELECT MIN(id) FROM t)");
        job.declare("part", KEYED, options("scan.partition.column", "id", "scan.partition.lower-bound", "3"));
        job.run("DELETE FROM part");
        assertThat(db.rows("SELECT id FROM t")).containsExactly("2");
    }

    @Test
    void whatCannotBeDoneRightIsRefused() {
        job.declare("t", KEYED, options());
        job.declare("keyless", "id INT, v STRING", options());
        assertFails(() -> job.run("UPDATE t SET id = id + 1"), "cannot set `id`, which is part of the key");
        assertFails(() -> job.run("UPDATE keyless SET v = 'x'"), "UPDATE needs a key");
        assertFails(() -> job.run("DELETE FROM keyless WHERE UPPER(v) = 'A'"), "needs a key");
        try (var streaming = FlinkJob.streaming()) {
            streaming.declare("t", KEYED, options());
            assertFails(() -> streaming.run("INSERT OVERWRITE t VALUES (1, 'a', 1)"), "takes batch mode");
        }
    }

    @Test
    void truncateEmptiesTheTableOrSaysWhatWould() throws Exception {
        job.declare("t", KEYED, options());
        db.execute("CREATE TABLE child (id INT, FOREIGN KEY (id) REFERENCES t (id))");
        assertFails(() -> job.run("TRUNCATE TABLE t"), "foreign key", "DELETE FROM without WHERE");
        db.execute("DROP TABLE child");
        job.run("TRUNCATE TABLE t");
        assertThat(db.rows("SELECT * FROM t")).isEmpty();
    }

    @Test
    void anOverwriteMayReadItsTargetOrNothingAndKeepsTheTriggers() throws Exception {
        db.execute("CREATE TRIGGER mark BEFORE INSERT ON t FOR EACH ROW SET NEW.note = 5");
        job.declare("t", "id INT, v STRING", options());
        job.run("INSERT OVERWRITE t SELECT id + 1, v FROM t WHERE id < 3");
        assertThat(db.rows("SELECT id, v, note FROM t")).containsExactly("2|a|5", "3|A|5");
        job.run("INSERT OVERWRITE t SELECT id, v FROM t WHERE id > 9");
        assertThat(db.rows("SELECT * FROM t")).isEmpty();
    }

    @Test
    void readersSeeAnOverwriteWholeOrNotAtAllThoughItIsRetried() throws Exception {
        Set<List<String>> seen = new HashSet<>();
        var emptied = new AtomicBoolean();
        try (var proxy = new TcpProxy(MySqlServer.shared().port());
                var retried = FlinkJob.batch()) {
            // First the reply to an INSERT is lost, and then the reply to the commit of the second try.
            proxy.loseRepliesTo(request -> {
                if (request.contains("DELETE FROM `" + db.name() + "`.`t`") && !request.contains("WHERE")) {
                    emptied.set(true);
                }
                String doomed = proxy.lostReplies() == 0 ? "insert into" : "commit";
                return proxy.lostReplies() < 2
                        && request.toLowerCase(Locale.ROOT).contains(doomed)
                        && emptied.getAndSet(false);
            });
            retried.declare("t", "id INT, n INT", options("url", db.url(proxy.port())));
            retried.declareNumbers("numbers", 20_000, 0);
            var result = retried.start("INSERT OVERWRITE t SELECT CAST(n AS INT), 1 FROM numbers")
                    .getJobExecutionResult();
            FlinkJob.await(() -> {
                boolean done = result.isDone();
                seen.add(db.rows("SELECT COUNT(*), SUM(n) FROM t"));
                return done;
            });
            retried.awaitEnd();
            assertThat(proxy.lostReplies()).isEqualTo(2);
        }
        assertThat(seen).containsExactlyInAnyOrder(List.of("3|60"), List.of("20000|20000"));
    }

    private long deleteWithoutAJob(String where) {
        var result = job.tables().executeSql("DELETE FROM t " + where);
        assertThat(result.getJobClient()).isEmpty();
        return result.collect().next().getFieldAs(0);
    }
}
