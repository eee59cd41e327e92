package io.github.mysqlexactlyonce.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.testing.FlinkJob;
import java.sql.Connection;
import java.sql.ResultSet;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class AtomicCheckpointsITCase extends SinkCase {
    /** Enough for a checkpoint to take several transactions without the option. */
    private static final int ACCOUNTS = 20_000;

    private static final int STATES_TO_SEE = 5;

    @Test
    void everyReaderSeesBothSidesOfEachTransfer() throws Exception {
        db.execute("CREATE TABLE accounts (id BIGINT PRIMARY KEY, balance BIGINT, transfers BIGINT)");
        Set<Long> states = new HashSet<>();
        try (var flink = FlinkJob.streaming(
                        Map.of("parallelism.default", "4", "execution.checkpointing.interval", "500 ms"));
                Connection reader = db.connect()) {
            flink.declareNumbers("transfers", Long.MAX_VALUE, 10_000);
            flink.declare(
                    "accounts",
                    "id BIGINT, balance BIGINT, transfers BIGINT, PRIMARY KEY (id) NOT ENFORCED",
                    db.options("accounts", "sink.atomic-checkpoints", "true"));
            var job = flink.start(String.format(
                    "INSERT INTO accounts SELECT id, SUM(amount), COUNT(*) FROM (SELECT MOD(MOD(n, %1$d) * IF(side > 0, 7919, 1), %1$d) AS id,"
                            + " side * (1 + MOD(n, 97)) AS amount FROM transfers CROSS JOIN UNNEST(ARRAY[1, -1]) AS sides (side)) GROUP BY id",
                    ACCOUNTS));

            FlinkJob.await(() -> {
                try (ResultSet sums =
                        reader.createStatement().executeQuery("SELECT SUM(balance), SUM(transfers) FROM accounts")) {
                    sums.next();
                    assertThat(sums.getLong(1)).isZero();
                    states.add(sums.getLong(2));
                }
                assertThat(job.getJobExecutionResult()).isNotDone();
                return states.size() > STATES_TO_SEE;
            });
        }
    }
}
