package io.github.mysqlexactlyonce.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.mysql.cj.jdbc.JdbcConnection;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.ServerKind;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** The waits run side by side, since each takes seconds. */
class LockWaitITCase {
    private static final String UPDATE = "UPDATE t SET v = 1 WHERE id = 1";

    @Test
    void theErrorNamesTheBlockingSessionWhereTheAccountMaySeeIt() throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            List<Callable<Boolean>> waits = new ArrayList<>();
            waits.add(() -> errorNames("USAGE ON *.*", UPDATE, "if the account had PROCESS"));
            waits.add(() -> errorNames("PROCESS ON *.*", UPDATE, "session %d (root@"));
            if (MySqlServer.chosenKind() == ServerKind.MYSQL_8) {
                String right = "SELECT ON performance_schema.*";
                waits.add(() -> errorNames(right, UPDATE, "a row lock of session %d (root@"));
                waits.add(() -> errorNames(right, "LOCK TABLES t READ", "a metadata lock, held by session %d (root@"));
            }
            for (Future<Boolean> wait : threads.invokeAll(waits)) {
                assertThat(wait.get()).isTrue();
            }
        } finally {
            threads.shutdownNow();
        }
    }

    private static boolean errorNames(String right, String blockingStatement, String expected) throws Exception {
        try (TestDatabase db = MySqlServer.shared().newDatabase()) {
            db.execute(
                    "CREATE TABLE t (id INT PRIMARY KEY, v INT)",
                    "INSERT INTO t VALUES (1, 0)",
                    "GRANT " + right + " TO " + db.username());
            var options = new ConnectionOptions(db.url(), db.username(), db.password(), Map.of(), Duration.ZERO);
            try (Connection blocker = db.connect();
                    Statement statement = blocker.createStatement();
                    var pool = new ConnectionPool(options, Access.WRITE, 1)) {
                blocker.setAutoCommit(false);
                statement.execute(blockingStatement);
                String named = expected.replace(
                        "%d",
                        String.valueOf(blocker.unwrap(JdbcConnection.class).getId()));
                assertThatThrownBy(() -> pool.withSession(session -> session.execute(UPDATE)))
                        .hasMessageContainingAll("Lock wait timeout", named);
                return true;
            }
        }
    }
}
