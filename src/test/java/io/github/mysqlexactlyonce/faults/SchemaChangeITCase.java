package io.github.mysqlexactlyonce.faults;

import static org.apache.flink.table.api.DataTypes.FIELD;
import static org.apache.flink.table.api.DataTypes.INT;
import static org.apache.flink.table.api.DataTypes.STRING;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.sink.SinkOptions;
import io.github.mysqlexactlyonce.testing.FlinkJob;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaChangeITCase extends FaultCase {
    private static final List<List<String>> CHANGES_THAT_KEEP_THE_VALUES = List.of(
            List.of("ALTER TABLE t ADD a INT FIRST, ADD b INT NOT NULL DEFAULT 7 AFTER id"),
            List.of("ALTER TABLE t MODIFY v VARCHAR(20) FIRST"),
            List.of("ALTER TABLE t MODIFY v VARCHAR(200), MODIFY id BIGINT"),
            List.of("ALTER TABLE t MODIFY v VARCHAR(5)"),
            List.of("ALTER TABLE t ADD UNIQUE (v)"),
            List.of("ALTER TABLE t DROP a, CHANGE v V VARCHAR(5)"),
            List.of(
                    "INSERT INTO ghost (id, v) SELECT id, v FROM t",
                    "RENAME TABLE t TO old, ghost TO t, old TO ghost"));

    private enum Moment {
        WHILE_WRITERS_HOLD_ROWS,
        BETWEEN_A_CHECKPOINT_AND_ITS_COMMIT,
        WHILE_STOPPED
    }

    @BeforeEach
    void createTable() {
        db.execute(KEYED, "CREATE TABLE ghost (g INT DEFAULT 1, id INT PRIMARY KEY, v VARCHAR(30))");
        job.keyed();
    }

    @ParameterizedTest
    @EnumSource
    void followsTheTable(Moment moment) throws Exception {
        job.start().writeNumbered(5);
        for (List<String> statements : CHANGES_THAT_KEEP_THE_VALUES) {
            job.sendNumbered(5);
            change(moment, statements);
            job.writeNumbered(5);
            awaitEachOnce(db);
        }
        job.sendNumbered(5);
        change(moment, List.of("ALTER TABLE t DROP v"));
        job.writeNumbered(5);

        assertThat(db.number("SELECT COUNT(*) FROM t")).isEqualTo(job.feed().size());
        assertThat(job.metric("droppedColumns")).isOne();
        assertThat(log.has("WARN", "no longer has the columns [v]")).isTrue();
    }

    @ParameterizedTest
    @EnumSource
    void waitsAtARenameUntilItIsUndone(Moment moment) throws Exception {
        job.start().writeNumbered(5);
        if (moment != Moment.WHILE_STOPPED) {
            job.sendNumbered(5);
        }
        change(moment, List.of("ALTER TABLE t RENAME COLUMN v TO w"));
        if (moment != Moment.BETWEEN_A_CHECKPOINT_AND_ITS_COMMIT) {
            job.sendNumbered(5);
            job.checkpoint();
        }
        job.awaitMetric("waitingForFix", 1);
        assertThat(log.has("ERROR", "'sink.column-mapping' = 'v:w'")).isTrue();
        db.execute("ALTER TABLE t RENAME COLUMN w TO v");

        awaitEachOnce(db);
        assertThat(job.metric("waitingForFix")).isZero();
    }

    @Test
    void waitsAtARenameThatAlsoMovesTheColumn() throws Exception {
        job.start().write(Row.of(1, "a"));
        db.execute("ALTER TABLE t CHANGE v w TEXT FIRST");
        job.send(Row.of(2, "b"));
        job.checkpoint();
        job.awaitMetric("waitingForFix", 1);
        db.execute("ALTER TABLE t RENAME COLUMN w TO v");

        FlinkJob.await(() -> db.rows("SELECT id, v FROM t").equals(List.of("1|a", "2|b")));
        assertThat(log.has("ERROR", "'sink.column-mapping' = 'v:w'")).isTrue();
    }

    @Test
    void aMappingGetsAJobPastARename() throws Exception {
        job.with(sink -> sink.setMaxRetryTimeout(Duration.ofSeconds(2))).start().write(Row.of(1, "a"));
        db.execute("ALTER TABLE t RENAME COLUMN v TO w");
        job.send(Row.of(2, "b"));
        String checkpoint = job.checkpoint();

        assertThat(job.failure()).contains("looks like a rename", "Nothing is lost");
        job.with(SinkOptions.COLUMN_MAPPING, "v:w").restore(checkpoint).write(Row.of(3, "c"));
        assertThat(db.rows("SELECT id, w FROM t")).containsExactly("1|a", "2|b", "3|c");
    }

    @Test
    void aColumnThatIsGeneratedOrAddedLaterIsNoRename() throws Exception {
        job.start().write(Row.of(1, "a"));
        db.execute("ALTER TABLE t DROP v, ADD computed INT AS (id + 1) FIRST");
        job.write(Row.of(2, "b"));
        db.execute("ALTER TABLE t ADD later VARCHAR(20)");
        job.write(Row.of(3, "c"));
        db.execute("ALTER TABLE t ADD v VARCHAR(20)");
        job.write(Row.of(4, "d"));

        assertThat(db.rows("SELECT id, later, v FROM t"))
                .containsExactly("1|NULL|NULL", "2|NULL|NULL", "3|NULL|NULL", "4|NULL|d");
        assertThat(job.metric("droppedColumns")).isZero();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "ALTER TABLE t ADD email INT NOT NULL; email; ALTER TABLE t ALTER email SET DEFAULT 0",
                "RENAME TABLE t TO away; does not exist; RENAME TABLE away TO t",
                "ALTER TABLE t DROP PRIMARY KEY; key; ALTER TABLE t ADD PRIMARY KEY (id)"
            })
    void keepsItsRowsUntilTheTableIsFixed(String damage, String logged, String fix) throws Exception {
        job.start().writeNumbered(5);
        job.commit();
        db.execute(damage);
        job.sendNumbered(5);
        job.checkpoint();
        job.awaitMetric("waitingForFix", 1);
        assertThat(log.has("ERROR", logged)).isTrue();
        db.execute(fix);

        awaitEachOnce(db);
        assertThat(job.metric("waitingForFix")).isZero();
    }

    @Test
    void aWidenedColumnTakesLongerValuesAtOnce() throws Exception {
        job.start().write(Row.of(1, "a"));
        db.execute("ALTER TABLE t MODIFY v TEXT");
        job.write(Row.of(2, "b".repeat(500)));

        assertThat(db.rows("SELECT LENGTH(v) FROM t")).containsExactly("1", "500");
    }

    @ParameterizedTest
    @ValueSource(strings = {"MODIFY v VARCHAR(3)", "ADD UNIQUE (v(1))"})
    void aRowThatTheChangeLeavesNoRoomForIsABadRow(String alteration) throws Exception {
        job.with(SinkOptions.DEAD_LETTER_TABLE, "dead").start().write(Row.of(1, "a"));
        job.send(Row.of(2, "a   long one"), Row.of(3, "c"));
        change(Moment.BETWEEN_A_CHECKPOINT_AND_ITS_COMMIT, List.of("ALTER TABLE t " + alteration));
        job.commit();

        assertThat(db.rows("SELECT id, v FROM t ORDER BY id")).containsExactly("1|a", "3|c");
        assertThat(db.rows("SELECT change_json->'$.row.id' FROM dead")).containsExactly("2");
    }

    @Test
    void aRestoredJobRefusesAColumnThatItNeverSaw() throws Exception {
        job.start().writeNumbered(5);
        String savepoint = job.stop();
        job.with(sink -> sink.setColumns(FIELD("id", INT()), FIELD("typo", STRING())));

        assertThat(job.restore(savepoint).failure()).contains("typo");
    }

    @Test
    void stopsAtAnyChangeIfToldTo() throws Exception {
        job.with(SinkOptions.SCHEMA_CHANGE, "fail").restarting().start().writeNumbered(5);
        db.execute("ALTER TABLE t ADD a INT");
        job.sendNumbered(5);
        job.checkpoint();

        assertThat(job.failure()).contains("'sink.schema-change' is 'fail'");
        assertEachOnce(db, 5);
    }

    @Test
    void anAlterGetsInBetweenTwoTransactionsOfOneCommit() throws Exception {
        db.execute("ALTER TABLE t ADD altered INT DEFAULT 0");
        job.with(SinkOptions.CONNECTIONS, 1).start().commit();
        CompletableFuture<Void> alter;
        Connection rival = Sessions.holding(db, "SELECT * FROM t FOR UPDATE");
        try (rival) {
            job.sendNumbered(45_000);
            job.checkpoint();
            job.await(() -> Sessions.waitsForRow(db));
            alter = CompletableFuture.runAsync(() -> db.execute("ALTER TABLE t ALTER altered SET DEFAULT 1"));
            job.await(() -> Sessions.waitingForTable(db) > 0);
        }
        alter.join();

        awaitEachOnce(db);
        assertThat(db.number("SELECT COUNT(*) FROM t WHERE altered = 0")).isLessThanOrEqualTo(20_000);
    }

    private void change(Moment moment, List<String> statements) throws Exception {
        job.awaitAllRead();
        if (moment == Moment.WHILE_STOPPED) {
            String savepoint = job.stop();
            db.execute(statements.toArray(String[]::new));
            job.restore(savepoint);
            return;
        }
        try (Connection dba = Sessions.holding(db, "LOCK TABLES t WRITE, ghost WRITE")) {
            if (moment == Moment.BETWEEN_A_CHECKPOINT_AND_ITS_COMMIT) {
                job.checkpoint();
                job.await(() -> Sessions.waitingForTable(db) > 0);
            }
            for (String sql : statements) {
                Sessions.run(dba, sql);
            }
        }
    }
}
