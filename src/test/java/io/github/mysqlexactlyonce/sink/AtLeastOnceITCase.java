package io.github.mysqlexactlyonce.sink;

import static org.apache.flink.table.api.DataTypes.FIELD;
import static org.apache.flink.table.api.DataTypes.INT;
import static org.apache.flink.table.api.DataTypes.STRING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.mysqlexactlyonce.testing.FlinkJob;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The jobs may not restart. */
class AtLeastOnceITCase extends SinkCase {
    private static final Queue<Row> INPUT = new ConcurrentLinkedQueue<>();

    private FlinkJob flink;

    @BeforeEach
    void createTable() {
        INPUT.clear();
        db.execute("CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(3))");
    }

    @AfterEach
    void cancelJob() {
        flink.close();
    }

    @Test
    void rowsAreWrittenWhenEnoughWait() throws Exception {
        start(FlinkJob.UNSET, sink(3, Duration.ZERO));
        send(Row.of(1, "a"), Row.of(2, "b"), Row.of(3, "c"), Row.of(4, "d"));
        awaitRows("1|a", "2|b", "3|c");
        FlinkJob.await(INPUT::isEmpty);
        flink.close();

        assertThat(db.rows("SELECT * FROM t")).hasSize(3);
        assertThat(db.rows("SHOW TABLES")).containsExactly("t");
    }

    @Test
    void rowsAreWrittenBeforeEachCheckpoint() throws Exception {
        start("100 ms", sink(0, Duration.ZERO));
        send(Row.of(1, "a"));

        awaitRows("1|a");
    }

    @Test
    void rowsAreWrittenAtTheIntervalThroughKilledConnectionsAndSchemaChanges() throws Exception {
        start(FlinkJob.UNSET, sink(0, Duration.ofMillis(50)));
        send(Row.of(1, "a"), Row.of(2, "b"));
        awaitRows("1|a", "2|b");

        List<String> sessions =
                db.rows("SELECT id FROM information_schema.processlist WHERE user = '" + db.username() + "'");
        assertThat(sessions).isNotEmpty();
        sessions.forEach(id -> db.execute("KILL " + id));
        send(Row.ofKind(RowKind.UPDATE_BEFORE, 1, "a"));
        awaitRows("2|b");

        db.execute("ALTER TABLE t MODIFY v VARCHAR(9), ADD extra INT DEFAULT 7 FIRST");
        send(Row.of(3, "longer"));
        awaitRows("7|2|b", "7|3|longer");

        db.execute("ALTER TABLE t DROP v");
        send(Row.of(4, "lost"));
        awaitRows("7|2", "7|3", "7|4");
    }

    @Test
    void failStopsAtTheFirstRowAfterAChange() throws Exception {
        start(FlinkJob.UNSET, sink(1, Duration.ZERO).setOption(SinkOptions.SCHEMA_CHANGE, "fail"));
        send(Row.of(1, "a"));
        awaitRows("1|a");
        db.execute("ALTER TABLE t ADD extra INT");
        send(Row.of(2, "b"));

        assertThatThrownBy(flink::awaitEnd).hasStackTraceContaining("new: [extra int]");
        assertThat(db.rows("SELECT id FROM t")).containsExactly("1");
    }

    private MySqlSinkBuilder<Row> sink(int maxRows, Duration interval) {
        return this.<Row>builder("t")
                .setColumns(FIELD("id", INT()), FIELD("v", STRING()))
                .setPrimaryKey("id")
                .setMapper(row -> row)
                .setOption(SinkOptions.DELIVERY_GUARANTEE, "at-least-once")
                .setOption(SinkOptions.BUFFER_FLUSH_MAX_ROWS, maxRows)
                .setOption(SinkOptions.BUFFER_FLUSH_INTERVAL, interval);
    }

    private void start(String checkpointInterval, MySqlSinkBuilder<Row> sink) throws Exception {
        flink = FlinkJob.streaming(
                Map.of("parallelism.default", "1", "execution.checkpointing.interval", checkpointInterval));
        flink.generate(Long.MAX_VALUE, 50, Types.LONG, tick -> tick)
                .flatMap(AtLeastOnceITCase::emitInput, Types.ROW(Types.INT, Types.STRING))
                .sinkTo(sink.build());
        flink.start();
    }

    private static void emitInput(Long tick, Collector<Row> out) {
        while (!INPUT.isEmpty()) {
            out.collect(INPUT.element());
            INPUT.remove();
        }
    }

    private static void send(Row... rows) {
        INPUT.addAll(List.of(rows));
    }

    private void awaitRows(String... rows) {
        FlinkJob.await(() -> db.rows("SELECT * FROM t ORDER BY id").equals(List.of(rows)));
    }
}
