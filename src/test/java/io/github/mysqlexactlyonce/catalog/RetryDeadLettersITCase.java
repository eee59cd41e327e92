package io.github.mysqlexactlyonce.catalog;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.mysqlexactlyonce.testing.CatalogSession;
import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TcpProxy;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RetryDeadLettersITCase {
    private static final String KEYED = "id INT, v STRING, PRIMARY KEY (id) NOT ENFORCED";
    private static final String NARROW = "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(3))";

    /** What only MySQL can judge. */
    private static final String POLITE =
            "CREATE TRIGGER polite BEFORE INSERT ON t FOR EACH ROW IF NEW.v = 'boo' THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'be polite'; END IF";

    private static final String STAY_POLITE = POLITE.replace("polite BEFORE INSERT", "stay_polite BEFORE UPDATE");
    private static final String[] FIX = {
        "ALTER TABLE t MODIFY v VARCHAR(20)", "DROP TRIGGER IF EXISTS polite", "DROP TRIGGER IF EXISTS stay_polite"
    };

    private final TestDatabase db = MySqlServer.shared().newDatabase();
    private final CatalogSession sql = new CatalogSession(db);
    private final Map<String, String> options =
            db.options("t", "sink.dead-letter-table", "dead", "sink.parallelism", "1");

    @AfterEach
    void close() {
        sql.close();
        db.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"exactly-once", "at-least-once"})
    void onlyTheLastChangeOfAKeyIsApplied(String guarantee) throws Exception {
        options.put("sink.delivery-guarantee", guarantee);
        db.execute(NARROW, POLITE, STAY_POLITE, "INSERT INTO t VALUES (4, 'old'), (5, 'old'), (9, 'old'), (10, 'old')");
        write(
                KEYED,
                "+I 1|long one",
                "+I 2|long two",
                "+I 2|ok",
                "+I 3|long three",
                "+I 4|boo",
                "+I 5|boo",
                "+I 6|ok",
                "+I 6|boo",
                "+I 7|boo",
                "+I 7|long seven",
                "+I 8|long eight",
                "-D 8|x",
                "+I 9|boo",
                "+I 10|boo",
                "+I 11|boo");
        // Neither of the first two leaves a trace in the table.
        write(KEYED, "-D 3|x", "+I 4|old", "+I 5|new");
        db.execute(
                "UPDATE t SET v = 'own' WHERE id = 9",
                "DELETE FROM t WHERE id = 10",
                "DELETE FROM dead WHERE JSON_EXTRACT(change_json, '$.row.id') = 11");

        assertThat(sql.call("retry_dead_letters('dead')", 1, 2, 3).get(0))
                .startsWith("failed|3|")
                .contains("key (id=6)", "polite");
        db.execute(FIX);

        assertThat(retry()).containsExactly("applied|3", "superseded|8");
        assertThat(rows()).containsExactly("1|long one", "2|ok", "4|old", "5|new", "6|boo", "7|long seven", "9|own");
        db.execute("DELETE FROM t");
        assertThat(retry()).containsExactly("superseded|8");
        assertThat(rows()).isEmpty();
    }

    /** A few keys have so many changes that they are applied in pieces. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theTableEndsAsIfEveryChangeHadFitted(boolean hasVersion) throws Exception {
        db.execute("CREATE TABLE t (k VARCHAR(9) COLLATE utf8mb4_general_ci PRIMARY KEY, ver INT, v VARCHAR(3))");
        if (hasVersion) {
            options.put("sink.version-column", "ver");
        }
        var random = new Random(7);
        Map<String, String[]> expected = new TreeMap<>();
        for (int job = 0; job < 3; job++) {
            List<String> changes = new ArrayList<>();
            for (int i = 0; i < 2000; i++) {
                boolean isHot = random.nextInt(10) < 6;
                String key = isHot ? "hot" : "k" + random.nextInt(600);
                String[] row = {
                    key,
                    String.valueOf(random.nextInt(9)),
                    random.nextInt(isHot ? 50 : 2) == 0 ? "long" + i : String.valueOf(i % 1000)
                };
                boolean deletes = !hasVersion && random.nextInt(4) == 0;
                changes.add((deletes ? "-D " : "+I ") + (random.nextBoolean() ? key : key.toUpperCase(Locale.ROOT))
                        + "|" + row[1] + "|" + row[2]);
                expected.compute(
                        key,
                        (same, old) ->
                                deletes ? null : hasVersion && old != null && old[1].compareTo(row[1]) > 0 ? old : row);
            }
            write("k STRING, ver INT, v STRING, PRIMARY KEY (k) NOT ENFORCED", changes.toArray(String[]::new));
        }
        db.execute(FIX);

        assertThat(sql.call("retry_dead_letters('dead')", 1)).containsExactly("applied", "superseded");
        assertThat(db.rows("SELECT LOWER(k), ver, v FROM t ORDER BY 1"))
                .isEqualTo(expected.values().stream()
                        .map(row -> String.join("|", row))
                        .collect(toList()));
    }

    @Test
    void theFixMayChangeWhatIsOneKey() throws Exception {
        String columns = "k STRING, n DECIMAL(5, 2), v STRING, PRIMARY KEY (k, n) NOT ENFORCED";
        db.execute(
                "CREATE TABLE t (k VARCHAR(3) COLLATE utf8mb4_bin, n DECIMAL(5, 0), v VARCHAR(3), PRIMARY KEY (k, n))");
        write(columns, "+I a|1|long", "+I long key|1.5|x", "+I kept|2.5|x");
        db.execute(
                "ALTER TABLE t MODIFY k VARCHAR(20) COLLATE utf8mb4_general_ci, MODIFY n DECIMAL(5, 2), MODIFY v TEXT");
        write(columns, "-D Á|1|x", "-D LONG KEY|1.5|x");

        assertThat(retry()).containsExactly("applied|1", "superseded|2");
        assertThat(rows()).containsExactly("kept|2.50|x");
    }

    @Test
    void theJobsMergeRulesAndMappingHold() throws Exception {
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, ver INT, amount DECIMAL(5, 0), note VARCHAR(9), born VARCHAR(9))",
                "INSERT INTO t VALUES (1, 1, 1, 'kept', 'first'), (2, 1, 1, 'kept', 'first'), (3, 1, 1, 'kept', 'first'), (4, 9, 1, 'kept', 'first')");
        options.putAll(Map.of(
                "sink.version-column",
                "ver",
                "sink.ignore-null-when-update",
                "true",
                "sink.update-columns",
                "ver, v, note",
                "sink.column-mapping",
                "v:amount"));
        String columns = "id INT, ver INT, v DECIMAL(5, 1), note STRING, born STRING, PRIMARY KEY (id) NOT ENFORCED";
        write(
                columns,
                "+I 1|5|5.5|NULL|second",
                "+I 1|2|2|NULL|second",
                "+I 2|5|5.5|NULL|second",
                "+I 3|5|5.5|NULL|second",
                "+I 4|5|5.5|NULL|second");
        write(columns, "+I 2|3|3|later|third", "+I 3|5|6|NULL|third");
        db.execute("ALTER TABLE t MODIFY amount DECIMAL(5, 1)");

        assertThat(retry()).containsExactly("applied|3", "superseded|1");
        assertThat(rows())
                .containsExactly(
                        "1|5|5.5|kept|first", "2|5|5.5|later|first", "3|5|6.0|kept|first", "4|9|1.0|kept|first");
    }

    @Test
    void twinsWithoutAKeyArriveOnceThoughTheReplyToTheCommitIsLost() throws Exception {
        db.execute("CREATE TABLE t (id INT, v VARCHAR(3))");
        write("id INT, v STRING", "+I 1|it's long", "+I 1|it's long", "+I 1|ok");
        db.execute(FIX);

        try (var proxy = new TcpProxy(MySqlServer.shared().port())) {
            var hasWritten = new AtomicBoolean();
            proxy.loseRepliesTo(request -> {
                hasWritten.compareAndSet(false, request.contains("INSERT INTO"));
                return hasWritten.get() && request.contains("COMMIT") && proxy.lostReplies() == 0;
            });
            sql.open("flaky", db, db.url(proxy.port()));
            sql.job().run("CALL flaky.sys.retry_dead_letters('dead')");
            assertThat(proxy.lostReplies()).isOne();
        }

        assertThat(retry()).isEmpty();
        assertThat(rows()).containsExactly("1|it's long", "1|it's long", "1|ok");
    }

    @Test
    void aLetterOfAnUpdateOnlySinkInsertsNothing() throws Exception {
        db.execute(NARROW, "INSERT INTO t VALUES (1, 'old')");
        options.put("sink.update-only", "true");
        write(KEYED, "+I 1|long one", "+I 2|long two");
        db.execute(FIX);

        assertThat(retry()).containsExactly("applied|2");
        assertThat(rows()).containsExactly("1|long one");
    }

    @Test
    void aDeleteThatClearsColumnsStillKeepsTheRow() throws Exception {
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(3), other INT)",
                "INSERT INTO t VALUES (1, 'old', 7), (2, NULL, 7)",
                STAY_POLITE.replace("NEW.v = 'boo'", "NEW.id = 1 AND NEW.v IS NULL"));
        options.put("sink.clear-on-delete", "true");
        write(KEYED, "-D 1|old", "+I 2|long two");
        write(KEYED, "-D 2|long two");
        db.execute(FIX);

        assertThat(retry()).containsExactly("applied|1", "superseded|1");
        assertThat(rows()).containsExactly("1|NULL|7", "2|NULL|7");
    }

    @Test
    void aLetterThatClashedIsAppliedOnceTheOtherRowHasMoved() throws Exception {
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(3) UNIQUE)", "INSERT INTO t VALUES (8, 'a'), (9, 'b')");
        write(KEYED, "+I 1|a", "+I 2|b", "-D 2|b");
        assertThat(retry()).contains("failed|1");
        write(KEYED, "-D 8|a", "-D 9|b");

        assertThat(retry()).contains("applied|1");
        assertThat(rows()).containsExactly("1|a");
    }

    @Test
    void aLetterMayNeedAnotherTables() throws Exception {
        db.execute(
                "CREATE TABLE u (id INT PRIMARY KEY, v VARCHAR(3))",
                "CREATE TABLE t (id INT PRIMARY KEY, v TEXT, FOREIGN KEY (id) REFERENCES u (id))");
        write(KEYED, "+I 1|child");
        options.put("table-name", "u");
        write(KEYED, "+I 1|parent");
        db.execute("ALTER TABLE u MODIFY v TEXT");

        assertThat(sql.call("retry_dead_letters('dead', 't')", 1, 2)).containsExactly("failed|1");
        assertThat(retry()).containsExactly("applied|1", "applied|1");
        assertThat(rows()).containsExactly("1|child");
    }

    @Test
    void anOverwriteSupersedesAll() throws Exception {
        db.execute(NARROW, POLITE, STAY_POLITE);
        write(KEYED, "+I 1|boo");
        sql.job().declare("t", KEYED, options);
        sql.job().run("INSERT OVERWRITE t VALUES (2, 'boo')");
        db.execute(FIX);

        assertThat(retry()).containsExactly("applied|1", "superseded|1");
        assertThat(rows()).containsExactly("2|boo");
    }

    @Test
    void anAccountThatMayOnlyAddLettersGoesOnAndTheyAreNotGuessedAt() throws Exception {
        db.execute(
                NARROW,
                POLITE,
                STAY_POLITE,
                "CREATE TABLE dead (id BIGINT AUTO_INCREMENT PRIMARY KEY, target_table VARCHAR(130) NOT NULL, change_json JSON NOT NULL,"
                        + " error TEXT NOT NULL, failed_at TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3))");
        try (TestDatabase other = MySqlServer.shared().newDatabase()) {
            db.execute("GRANT ALL ON t TO " + other.username(), "GRANT INSERT ON dead TO " + other.username());
            options.putAll(Map.of("username", other.username(), "sink.ledger-table", other.name() + ".ledger"));
            write(KEYED, "+I 1|boo", "+I 2|ok");
        }
        db.execute(FIX);
        assertThat(retry()).containsExactly("unknown|1");

        options.put("username", db.username());
        options.remove("sink.ledger-table");
        write(KEYED, "+I 3|" + "long".repeat(6));
        db.execute("ALTER TABLE t MODIFY v TEXT");
        assertThat(retry()).containsExactly("applied|1", "unknown|1");
        assertThat(db.rows("SELECT id FROM t")).containsExactly("2", "3");
    }

    @Test
    void mistakesAreExplained() {
        db.execute(NARROW);
        assertThatThrownBy(() -> sql.rows("retry_dead_letters('t')"))
                .rootCause()
                .hasMessageContaining("no dead-letter table " + db.name() + ".t");
        assertThatThrownBy(() -> sql.rows("retry_dead_letters('a.b.c')"))
                .rootCause()
                .hasMessageContaining("not a table name");
    }

    private void write(String columns, String... changes) throws Exception {
        try (FlinkJob job = FlinkJob.streaming(
                Map.of("execution.checkpointing.interval", FlinkJob.UNSET, "parallelism.default", "1"))) {
            job.declare("t", columns, options);
            job.write("t", changes);
        }
    }

    private List<String> retry() {
        return sql.call("retry_dead_letters('dead')", 1, 2);
    }

    private List<String> rows() {
        return db.rows("SELECT * FROM t ORDER BY 1, 2");
    }
}
