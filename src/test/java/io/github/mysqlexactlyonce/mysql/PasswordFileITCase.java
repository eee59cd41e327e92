package io.github.mysqlexactlyonce.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.table.ConnectorOptions;
import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.CompiledPlan;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PasswordFileITCase {
    private final TestDatabase db = MySqlServer.shared().newDatabase();

    @TempDir
    Path folder;

    @AfterEach
    void dropDatabase() {
        db.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"%s", "%s\n", "%s\r\n", "\uFEFF%s\n\n"})
    void onlyWhatAnEditorAddsIsLeftOut(String format) throws Exception {
        String password = " p\u00e4ss &=@%20 ";
        db.execute("ALTER USER " + db.username() + " IDENTIFIED BY '" + password + "'");
        try (var pool = pool(Files.writeString(folder.resolve("secret"), String.format(format, password)))) {
            assertThat(account(pool)).startsWith(db.username());
        }
    }

    @ParameterizedTest
    @CsvSource({", there is no such file", "'', it is empty", "not-the-one, Access denied"})
    void aFileThatHasNeverWorkedFailsAtOnce(String content, String reason) throws Exception {
        Path file = folder.resolve("secret");
        if (content != null) {
            Files.writeString(file, content);
        }
        try (var pool = pool(file)) {
            assertThatThrownBy(() -> account(pool))
                    .isInstanceOfSatisfying(
                            MySqlException.class,
                            e -> assertThat(e.isTransient()).isFalse())
                    .hasMessageContainingAll(reason, "'password-file'")
                    .hasMessageNotContaining("not-the-one");
        }
    }

    @Test
    void onlyTheSameFileGivesTheSameConnections() throws Exception {
        Path right = Files.writeString(folder.resolve("right"), db.password());
        try (var first = pool(right);
                var second = pool(right);
                var stranger = pool(Files.writeString(folder.resolve("wrong"), "wrong"))) {
            assertThat(text(second, "CONNECTION_ID()")).isEqualTo(text(first, "CONNECTION_ID()"));
            assertThatThrownBy(() -> account(stranger)).hasMessageContaining("Access denied");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"password", "properties.password", "url"})
    void aSecondPasswordIsRefused(String option) {
        Map<String, String> options = tableOptions(folder.resolve("secret"));
        options.put(option, option.equals("url") ? db.url() + "&password=other" : "other");
        assertThatThrownBy(() -> ConnectorOptions.connection(Configuration.fromMap(options), options))
                .hasMessageContaining("both a 'password-file' and a password");
    }

    @Test
    void aClientPlansWithoutTheFile() throws Exception {
        db.execute("CREATE TABLE t (id INT)", "INSERT INTO t VALUES (1)");
        Path file = folder.resolve("secret");
        try (FlinkJob job = FlinkJob.batch()) {
            job.declare("t", "id INT", tableOptions(file));
            CompiledPlan plan = job.tables().compilePlanSql("INSERT INTO t SELECT id + 1 FROM t");
            assertThat(options(file).canLogInHere()).isFalse();

            Files.writeString(file, db.password());
            assertThat(options(file).canLogInHere()).isTrue();
            plan.execute().await();
        }
        assertThat(db.rows("SELECT id FROM t ORDER BY id")).containsExactly("1", "2");
    }

    @Test
    void aCatalogHandsItsTablesTheFileAndNotItsContent() throws Exception {
        db.execute("CREATE TABLE t (id INT)");
        Path file = Files.writeString(folder.resolve("secret"), db.password());
        String table = "shop." + db.name() + ".t";
        try (FlinkJob job = FlinkJob.batch()) {
            job.run(String.format(
                    "CREATE CATALOG shop WITH ('type' = 'mysql-exactly-once', 'base-url' = '%s', 'username' = '%s', 'password-file' = '%s')",
                    db.url(), db.username(), file));
            CompiledPlan plan = job.tables().compilePlanSql("INSERT INTO " + table + " VALUES (1)");
            db.execute("ALTER USER " + db.username() + " IDENTIFIED BY 'second'");
            Files.writeString(file, "second");
            plan.execute().await();

            Path own = Files.writeString(folder.resolve("own"), "wrong");
            assertThatThrownBy(() ->
                            job.select("SELECT * FROM " + table + " /*+ OPTIONS('password-file' = '" + own + "') */"))
                    .hasStackTraceContaining("Access denied");
            job.run("DROP CATALOG shop");
        }
        assertThat(db.rows("SELECT id FROM t")).containsExactly("1");
    }

    private Map<String, String> tableOptions(Path file) {
        Map<String, String> options = db.options("t", "password-file", file.toString());
        options.remove("password");
        return options;
    }

    private ConnectionOptions options(Path file) {
        return new ConnectionOptions(db.url(), db.username(), null, Map.of(), Duration.ZERO)
                .withPasswordFile(file.toString());
    }

    private ConnectionPool pool(Path file) {
        return new ConnectionPool(options(file), Access.WRITE, 1);
    }

    private static String account(ConnectionPool pool) throws IOException {
        return text(pool, "CURRENT_USER()");
    }

    private static String text(ConnectionPool pool, String expression) throws IOException {
        return pool.withSession(session -> session.queryOne("SELECT " + expression, row -> row.getString(1)));
    }
}
