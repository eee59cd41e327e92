package io.github.mysqlexactlyonce.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.sink.SinkOptions;
import java.util.List;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A replayed value that a newer row of another key has taken over is no bad row, and the table converges. */
class ReplayITCase extends FaultCase {
    private static final String ALL = "SELECT * FROM t ORDER BY id";
    private static final Row FIRST = Row.of(9, "first");

    @BeforeEach
    void createTable() {
        db.execute("CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(20) NOT NULL UNIQUE)");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "rejected"})
    void afterAnOlderSavepoint(String deadLetters) throws Exception {
        job.keyed().with(SinkOptions.DEAD_LETTER_TABLE, deadLetters).start().write(FIRST);
        String savepoint = job.savepoint();
        job.write(Row.of(1, "a"));
        job.write(Row.of(1, "b"), Row.of(2, "a"));
        job.cancel();

        try (SinkJob again = new SinkJob(db)) {
            again.send(FIRST);
            again.keyed()
                    .with(SinkOptions.DEAD_LETTER_TABLE, deadLetters)
                    .set("execution.checkpointing.dir", job.folder().toUri().toString())
                    .restore(savepoint);
            again.write(Row.of(1, "a"));
            again.awaitMetric("waitingRows", 1);
            again.write(Row.of(1, "b"), Row.of(2, "a"), Row.of(3, "c"));
            again.awaitMetric("waitingRows", 0);
        }

        assertConverged(deadLetters);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "rejected"})
    void afterACrashAtLeastOnce(String deadLetters) throws Exception {
        job.keyed()
                .chained()
                .restarting()
                .with(SinkOptions.DEAD_LETTER_TABLE, deadLetters)
                .with(SinkOptions.DELIVERY_GUARANTEE, "at-least-once")
                .with(SinkOptions.BUFFER_FLUSH_MAX_ROWS, 1)
                .start();
        job.send(FIRST, Row.of(1, "a"), Row.of(1, "b"), Row.of(2, "a"));
        job.await(() -> db.rows(ALL).size() == 3);

        job.crash();
        job.send(Row.of(3, "c"));
        job.await(() -> db.rows(ALL).size() == 4);

        assertThat(job.restarts()).isEqualTo(1);
        assertConverged(deadLetters);
    }

    private void assertConverged(String deadLetters) {
        assertThat(db.rows(ALL)).containsExactly("1|b", "2|a", "3|c", "9|first");
        assertThat(deadLetters.isEmpty() ? List.<String>of() : db.rows("SELECT error FROM rejected"))
                .isEmpty();
    }
}
