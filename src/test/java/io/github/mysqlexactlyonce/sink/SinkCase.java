package io.github.mysqlexactlyonce.sink;

import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import org.junit.jupiter.api.AfterEach;

/** A test with a database of its own. */
abstract class SinkCase {
    static final String GUARANTEE = "sink.delivery-guarantee";

    final TestDatabase db = MySqlServer.shared().newDatabase();

    @AfterEach
    void dropDatabase() {
        db.close();
    }

    <T> MySqlSinkBuilder<T> builder(String table) {
        return MySqlSink.<T>builder()
                .setUrl(db.url())
                .setTable(table)
                .setUsername(db.username())
                .setPassword(db.password());
    }
}
