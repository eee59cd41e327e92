package io.github.mysqlexactlyonce.mysql.schema;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.mysql.Access;
import io.github.mysqlexactlyonce.mysql.ConnectionOptions;
import io.github.mysqlexactlyonce.mysql.ConnectionPool;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class DefinitionReaderITCase {
    private final TestDatabase db = MySqlServer.shared().newDatabase();

    @AfterEach
    void dropDatabase() {
        db.close();
    }

    @Test
    void readsIndexesAndForeignKeysInBothDirections() throws Exception {
        db.execute(
                "CREATE TABLE p (id INT PRIMARY KEY)",
                "CREATE TABLE t (id INT PRIMARY KEY, p INT, up INT, s VARCHAR(20), UNIQUE u (p, id), KEY s (s(4), (up + 1)),"
                        + " CONSTRAINT a FOREIGN KEY (p) REFERENCES p (id) ON DELETE SET NULL, CONSTRAINT b FOREIGN KEY (up) REFERENCES t (id))",
                "CREATE TABLE c (x INT, y INT, UNIQUE c (y, x), CONSTRAINT c FOREIGN KEY (y, x) REFERENCES t (p, id) ON UPDATE CASCADE)");

        TableDefinition table = read();

        assertThat(table.indexes()).map(Index::name).containsExactly("PRIMARY", "b", "s", "u");
        assertThat(table.indexes().get(2).parts()).map(Index.Part::prefix).containsExactly(4L, 0L);
        assertThat(table.uniqueKeys()).map(Index::toString).containsExactly("PRIMARY (id)", "u (p, id)");
        assertThat(table.outgoingKeys())
                .map(this::describe)
                .containsExactly(
                        "t (p) REFERENCES p (id) SET_NULL RESTRICT", "t (up) REFERENCES t (id) RESTRICT RESTRICT");
        assertThat(table.incomingKeys())
                .map(this::describe)
                .containsExactly(
                        "c (y, x) REFERENCES t (p, id) RESTRICT CASCADE", "t (up) REFERENCES t (id) RESTRICT RESTRICT");
        assertThat(table.selfReferences()).isEqualTo(Map.of("up", "id"));
    }

    private String describe(ForeignKey key) {
        return key.toString().replace(db.name() + ".", "") + " " + key.onDelete() + " " + key.onUpdate();
    }

    private TableDefinition read() throws IOException {
        var options = new ConnectionOptions(db.url(), db.username(), db.password(), Map.of(), Duration.ofSeconds(20));
        try (var pool = new ConnectionPool(options, Access.READ, 1)) {
            return pool.withSession(session -> DefinitionReader.require(session, new TableName(db.name(), "t")));
        }
    }
}
