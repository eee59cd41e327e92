package io.github.mysqlexactlyonce.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.mysqlexactlyonce.sink.SinkOptions;
import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A job is stopped with a savepoint, edited, and restored. Each table has a source of its own and no key. */
class EditedJobITCase {
    private static final int ROWS = 3000;

    private final TestDatabase db = MySqlServer.shared().newDatabase();
    private final Map<String, String> settings = new HashMap<>(Map.of("parallelism.default", "1"));
    private final Map<String, String> options = new HashMap<>();
    private boolean sourcesHaveUids = true;

    @AfterEach
    void dropDatabase() {
        db.close();
    }

    @Test
    void insertsMayBeReorderedAddedAndRemoved() throws Exception {
        runAndStop("a", "b");
        runAndStop("b", "a", "c");
        settings.put("execution.state-recovery.ignore-unclaimed-state", "true");
        runToTheEnd("b", "a");

        assertEachOnce("a");
        assertEachOnce("b");
        assertThat(db.rows("SELECT COUNT(*) FROM flink_sink_ledger WHERE slot = 'head' GROUP BY target_table"))
                .containsExactly("1", "1", "1");
    }

    @Test
    void stateThatIsMatchedByPositionIsNeverAppliedToAnotherTable() throws Exception {
        options.put("sink.operator-ids", "by-position");
        sourcesHaveUids = false;
        runAndStop("a", "b");

        assertThatThrownBy(() -> runToTheEnd("b", "a"))
                .hasStackTraceContaining("belongs to " + db.name())
                .hasStackTraceContaining("put them back");
    }

    @Test
    void theGuaranteeMayBeSwitchedBothWays() throws Exception {
        runAndStop("a");
        options.put("sink.delivery-guarantee", "at-least-once");
        runAndStop("a");
        options.clear();
        runToTheEnd("a");

        assertEachOnce("a");
    }

    @Test
    void aSwitchIsRefusedWhileTheSavepointHoldsRowsThatMySqlLacks() throws Exception {
        db.execute(FaultCase.KEYLESS);
        try (SinkJob job = new SinkJob(db)) {
            job.start().sendNumbered(10);
            String savepoint = job.savepoint();
            job.cancel();

            job.with(SinkOptions.DELIVERY_GUARANTEE, "at-least-once").restore(savepoint);

            assertThat(job.failure()).contains("holds rows that", "stop the job with a savepoint");
        }
    }

    @Test
    void aJobFollowsItsTableToANewNameWhenToldTo() throws Exception {
        runAndStop("a");
        db.execute("RENAME TABLE a TO renamed");
        assertThatThrownBy(() -> runToTheEnd("renamed"))
                .hasStackTraceContaining("Cannot map checkpoint/savepoint state");

        options.put("sink.previous-table-names", " `a` ");
        runAndStop("renamed");
        runToTheEnd("renamed");

        assertEachOnce("renamed");
    }

    @Test
    void aJournalMayBeMovedWithItsSavepoint() throws Exception {
        db.execute(FaultCase.KEYLESS);
        try (SinkJob job = new SinkJob(db)) {
            Path journal = job.folder().resolve("journal");
            job.with(SinkOptions.JOURNAL_DIR, journal.toUri().toString())
                    .start()
                    .sendNumbered(30_000);
            String savepoint = job.savepoint();
            job.cancel();
            assertThat(job.files(".segment")).isNotEmpty();

            Path moved = Files.move(journal, job.folder().resolve("moved"));
            job.with(SinkOptions.JOURNAL_DIR, moved.toUri().toString())
                    .restore(savepoint)
                    .commit();
        }

        FaultCase.assertEachOnce(db, 30_000);
    }

    private void runAndStop(String... tables) throws Exception {
        try (FlinkJob flink = start(20, tables)) {
            for (String table : tables) {
                long before = db.number("SELECT COUNT(*) FROM " + table);
                FlinkJob.await(() -> db.number("SELECT COUNT(*) FROM " + table) > before);
            }
            settings.put(FlinkJob.RESTORE_FROM, flink.stopWithSavepoint());
        }
    }

    private void runToTheEnd(String... tables) throws Exception {
        try (FlinkJob flink = start(10_000, tables)) {
            flink.awaitEnd();
        }
    }

    private FlinkJob start(int perSecond, String... tables) {
        FlinkJob flink = FlinkJob.streaming(settings);
        StringBuilder inserts = new StringBuilder();
        for (String table : tables) {
            db.execute("CREATE TABLE IF NOT EXISTS " + table + " (n BIGINT)");
            Map<String, String> all = db.options(table);
            all.putAll(options);
            flink.declare(table, "n BIGINT", all);
            // Flink itself restores a source wherever it stands only if it has a uid.
            var numbers = (SingleOutputStreamOperator<Long>) flink.generate(ROWS, perSecond, Types.LONG, n -> n);
            if (sourcesHaveUids) {
                numbers.uid("source " + (table.equals("renamed") ? "a" : table));
            }
            flink.tables().createTemporaryView("into_" + table, numbers);
            inserts.append("INSERT INTO ")
                    .append(table)
                    .append(" SELECT * FROM into_")
                    .append(table)
                    .append("; ");
        }
        flink.start("EXECUTE STATEMENT SET BEGIN " + inserts + "END");
        return flink;
    }

    private void assertEachOnce(String table) {
        assertThat(db.rows("SELECT COUNT(*), COUNT(DISTINCT n) FROM " + table)).containsExactly(ROWS + "|" + ROWS);
    }
}
