package io.github.mysqlexactlyonce.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever a server asks for and whatever the URL allows, the only file that it gets is the sink's own rows. */
class LocalFilesITCase {
    private static final String SECRET = "the content of a private file";
    private static final String ROWS = "the rows of the sink";

    private final TestDatabase db = MySqlServer.shared().newDatabase();

    @TempDir
    Path folder;

    @AfterEach
    void dropDatabase() {
        db.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "&allowLoadLocalInfile=true&allowUrlInLocalInfile=true", "&allowLoadLocalInfileInPath=/"})
    void noStatementIsAnsweredWithAFile(String properties) throws Exception {
        // The driver's first statement, the connector's first, one of a borrower, and one that follows a load.
        for (String statement : List.of("auto_increment_increment", "sql_mode = ", "before a load", "after a load")) {
            try (var server = greedyFor(statement, "LOAD DATA")) {
                assertThatThrownBy(() -> talkTo(db.url(server.port()) + properties))
                        .isInstanceOf(IOException.class);
                assertThat(server.requests()).as(statement).isPositive();
                assertThat(server.received()).as(statement).doesNotContain(SECRET);
            }
        }
    }

    @Test
    void aLoadSendsItsRowsWhicheverFileIsNamed() throws Exception {
        try (var server = greedyFor("LOAD DATA")) {
            talkTo(db.url(server.port()));
            assertThat(server.received()).contains(ROWS).doesNotContain(SECRET);
        }
    }

    /** Else the other tests would pass with a mock that gets nothing from anyone. */
    @Test
    void theDriverAloneWouldSendIt() throws Exception {
        try (var server = greedyFor("before a load");
                Connection plain = DriverManager.getConnection(
                        db.url(server.port()) + "&allowLoadLocalInfile=true", db.username(), db.password());
                Statement statement = plain.createStatement()) {
            statement.execute("DO 'before a load'");
            assertThat(server.received()).contains(SECRET);
        }
    }

    private FileRequestingServer greedyFor(String... statements) throws IOException {
        return new FileRequestingServer(
                MySqlServer.shared().port(), Files.writeString(folder.resolve("private"), SECRET), List.of(statements));
    }

    private void talkTo(String url) throws IOException {
        var options = new ConnectionOptions(
                url + "&socketTimeout=5000", db.username(), db.password(), Map.of(), Duration.ZERO);
        try (var pool = new ConnectionPool(options, Access.WRITE, 1);
                Session session = pool.borrow()) {
            session.execute("DO 'before a load'");
            session.load(
                    "LOAD DATA LOCAL INFILE 'stream' INTO TABLE t", new ByteArrayInputStream(ROWS.getBytes(UTF_8)));
            session.execute("DO 'after a load'");
        }
    }
}
