package io.github.mysqlexactlyonce.ecosystem;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Deletes that hold only their key, as upsert-kafka sends them, under 'sink.version-column'. */
class TombstoneITCase {
    @ParameterizedTest
    @CsvSource({"BIGINT, BIGINT, 1, 2", "DATETIME, TIMESTAMP(0), 2024-01-01T00:00:01, 2024-01-01T00:00:02"})
    void deleteWithoutAVersionRemovesAnyVersion(String inMySql, String inFlink, String older, String stored)
            throws Exception {
        try (TestDatabase db = MySqlServer.shared().newDatabase();
                FlinkJob flink = FlinkJob.streaming()) {
            db.execute(
                    "CREATE TABLE t (id INT PRIMARY KEY, version " + inMySql + " NOT NULL)",
                    IntStream.rangeClosed(1, 6)
                            .mapToObj(id -> "(" + id + ", '" + stored + "')")
                            .collect(joining(", ", "INSERT INTO t VALUES ", "")));
            Map<String, String> options = db.options("t");
            options.put("sink.version-column", "version");
            flink.declare("t", "id INT PRIMARY KEY NOT ENFORCED, version " + inFlink, options);

            flink.write(
                    "t",
                    "-D 1|NULL",
                    "+U 2|" + stored,
                    "-D 2|NULL",
                    "-D 3|NULL",
                    "-D 3|" + older,
                    "-D 4|" + older,
                    "-D 4|NULL",
                    "-D 5|NULL",
                    "+I 5|" + older,
                    "-D 6|" + older);

            assertThat(db.rows("SELECT id, version = '" + older + "' FROM t")).containsExactly("5|1", "6|0");
        }
    }
}
