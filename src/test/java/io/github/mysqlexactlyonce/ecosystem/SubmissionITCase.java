package io.github.mysqlexactlyonce.ecosystem;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Map;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.api.ValidationException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A mistake fails the statement that submits the job, as far as the client can see it. */
class SubmissionITCase {
    private static final String KEYED = "id INT PRIMARY KEY NOT ENFORCED";

    private final TestDatabase db = MySqlServer.shared().newDatabase();

    @BeforeEach
    void createTable() {
        db.execute("CREATE TABLE t (id INT PRIMARY KEY, v TIME)");
    }

    @AfterEach
    void dropDatabase() {
        db.close();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "typo | v TIME | 1 s | INSERT INTO t SELECT * FROM endless | does not exist in MySQL",
                "t | w TIME | 1 s | INSERT INTO t SELECT * FROM endless | has no column `w`",
                "t | v INT | 1 s | INSERT INTO t SELECT * FROM endless | cannot hold Flink's type INT",
                "t | v TIME | <unset> | INSERT INTO t SELECT * FROM endless | Set execution.checkpointing.interval",
                "typo | v TIME | 1 s | SELECT * FROM t | does not exist in MySQL",
                "t | v INT | 1 s | SELECT * FROM t | Declare the column as TIME"
            })
    void aMistakeFailsTheStatementButNotItsPlan(
            String table, String column, String interval, String statement, String reason) {
        try (var flink = FlinkJob.streaming(Map.of("execution.checkpointing.interval", interval))) {
            flink.declare("t", KEYED + ", " + column, db.options(table));
            flink.declare("endless", "id INT, " + column, Map.of("connector", "datagen"));

            flink.tables().explainSql(statement, ExplainDetail.JSON_EXECUTION_PLAN);
            if (statement.startsWith("INSERT")) {
                flink.tables().compilePlanSql(statement).explain();
            }
            assertThat(db.rows("SELECT * FROM performance_schema.users WHERE user = '" + db.username() + "'"))
                    .isEmpty();

            // The SQL client prints only the last cause.
            assertThatThrownBy(() -> flink.start(statement))
                    .rootCause()
                    .isInstanceOf(ValidationException.class)
                    .hasMessageContaining(reason);
        }
        assertThat(db.rows("SHOW TABLES")).containsExactly("t");
    }

    @Test
    void aClientThatGetsNoAnswerStillMakesTheJob() throws Exception {
        try (var silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
                var flink = FlinkJob.streaming()) {

            flink.declare("t", KEYED, db.options("t", "url", db.url(silent.getLocalPort()) + "&connectTimeout=0"));
            flink.tables()
                    .createStatementSet()
                    .addInsertSql("INSERT INTO t SELECT id FROM t")
                    .attachAsDataStream();

            assertThat(flink.env().getStreamGraph().getJobGraph().getVertices()).isNotEmpty();
        }
    }

    @Test
    void aLoginThatFailsInTheClientIsLeftToTheJob() {
        try (var flink = FlinkJob.streaming()) {
            flink.declare("t", KEYED, db.options("t", "password", "wrong"));
            flink.start("INSERT INTO t VALUES (1)");

            assertThatThrownBy(flink::awaitEnd).hasStackTraceContaining("Access denied");
        }
    }
}
