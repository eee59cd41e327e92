package io.github.mysqlexactlyonce.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.mysqlexactlyonce.journal.Sealer;
import io.github.mysqlexactlyonce.sink.committer.Sequencer;
import io.github.mysqlexactlyonce.sink.config.JobSettings;
import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import io.github.mysqlexactlyonce.sink.writer.Committable;
import io.github.mysqlexactlyonce.sink.writer.Intakes;
import io.github.mysqlexactlyonce.sink.writer.RowIntake;
import io.github.mysqlexactlyonce.target.ColumnHistory;
import io.github.mysqlexactlyonce.target.encoding.InputFields;
import io.github.mysqlexactlyonce.testing.FlinkJob;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.CommittableWithLineage;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.util.OneInputStreamOperatorTestHarness;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real sequencer and its applier on Flink's operator harness, which lets a test lose and delay notifications. */
class SequencerITCase extends SinkCase {
    @TempDir
    private Path journal;

    private SinkSpec spec;
    private Intakes intakes;
    private RowIntake intake;
    private OneInputStreamOperatorTestHarness<CommittableMessage<Committable>, CommittableMessage<Committable>> harness;

    @BeforeEach
    void open() throws IOException {
        db.execute("CREATE TABLE t (n INT)");
        var fields = new InputFields(
                RowType.of(new LogicalType[] {new IntType()}, new String[] {"n"}),
                List.of(0),
                InputFields.NO_OPERATION,
                ZoneOffset.UTC);
        spec = SinkParts.spec(db, "", new Configuration(), fields, List.of());
        intakes = new Intakes(spec, SinkParts.context(0, 1), full -> {});
        intake = intakes.openOnlyTable(ColumnHistory.EMPTY);
    }

    @AfterEach
    void closeIntake() {
        intakes.close();
    }

    @Test
    void aLostNotificationIsMadeUpForByTheNext() throws Exception {
        start(null);
        checkpoint(1, 10);
        checkpoint(2, 20);
        checkpoint(3, 30);

        harness.notifyOfCompletedCheckpoint(2);

        assertThat(rowsAtClose()).containsExactly("10", "20");
    }

    @Test
    void aLateNotificationChangesNothing() throws Exception {
        start(null);
        checkpoint(1, 10);
        checkpoint(2, 20);
        harness.notifyOfCompletedCheckpoint(2);
        checkpoint(3, 30);

        harness.notifyOfCompletedCheckpoint(1);
        harness.notifyOfCompletedCheckpoint(2);

        assertThat(rowsAtClose()).containsExactly("10", "20");
    }

    @Test
    void aRestoreAppliesWhatNoNotificationCameForAndNothingLater() throws Exception {
        start(null);
        checkpoint(1, 10);
        harness.notifyOfCompletedCheckpoint(1);
        OperatorSubtaskState second = checkpoint(2, 20);
        checkpoint(3, 30);
        assertThat(rowsAtClose()).containsExactly("10");

        for (int restores = 0; restores < 2; restores++) {
            start(second);
            assertThat(rowsAtClose()).containsExactly("10", "20");
        }
    }

    @Test
    void theLastRowsWaitForTheCheckpointAfterTheEndOfTheInput() throws Exception {
        start(null);
        checkpoint(1, 10);
        write(2, 20);
        harness.getOperator().finish();
        harness.notifyOfCompletedCheckpoint(1);
        FlinkJob.await(() -> db.number("SELECT COUNT(*) FROM t") > 0);
        assertThat(db.rows("SELECT n FROM t")).containsExactly("10");

        harness.snapshot(2, 0);
        harness.notifyOfCompletedCheckpoint(2);

        assertThat(rowsAtClose()).containsExactly("10", "20");
    }

    @Test
    void aNotificationDoesNotWaitForMySql() throws Exception {
        start(null);
        checkpoint(1, 10);
        try (Connection other = db.connect();
                Statement statement = other.createStatement()) {
            statement.execute("LOCK TABLES t READ");
            harness.notifyOfCompletedCheckpoint(1);
            checkpoint(2, 20);
            harness.notifyOfCompletedCheckpoint(2);
        }

        assertThat(rowsAtClose()).containsExactly("10", "20");
    }

    @Test
    void aFailureInTheBackgroundFailsTheStop() throws Exception {
        db.execute("ALTER TABLE t ADD CONSTRAINT small CHECK (n < 5)");
        start(null);
        checkpoint(1, 10);
        harness.notifyOfCompletedCheckpoint(1);

        assertThatThrownBy(this::rowsAtClose).hasMessageContainingAll("small", "n=10");
    }

    private void start(OperatorSubtaskState restored) throws Exception {
        var env = new StreamExecutionEnvironment(Configuration.fromMap(Map.of(
                "execution.checkpointing.interval",
                "1 s",
                "execution.checkpointing.dir",
                journal.toUri().toString())));
        var job =
                new JobSettings(spec, env.fromSequence(0, 1), UUID.randomUUID().toString(), 0);
        harness = new OneInputStreamOperatorTestHarness<>(new Sequencer(spec, job, List.of()));
        harness.setup();
        if (restored != null) {
            harness.initializeState(restored);
        }
        harness.open();
    }

    private OperatorSubtaskState checkpoint(long id, int row) throws Exception {
        write(id, row);
        return harness.snapshot(id, 0);
    }

    private void write(long checkpoint, int row) throws Exception {
        var sealer = new Sealer(null, 0, 1);
        intake.add(GenericRowData.of(row));
        intake.drainTo(sealer::seal);
        var written = new Committable(List.of(intake.partOf(sealer.handOver())), false, null);
        harness.processElement(new CommittableWithLineage<>(written, checkpoint, 0), 0);
    }

    /** Closing waits until all that is complete is applied. */
    private List<String> rowsAtClose() throws Exception {
        harness.getOperator().close();
        return db.rows("SELECT n FROM t ORDER BY n");
    }
}
