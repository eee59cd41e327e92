package io.github.mysqlexactlyonce.table;

import io.github.mysqlexactlyonce.mysql.Access;
import io.github.mysqlexactlyonce.mysql.ConnectionOptions;
import io.github.mysqlexactlyonce.mysql.ConnectionPool;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.error.Retry;
import io.github.mysqlexactlyonce.target.encoding.Inspector;
import java.io.IOException;
import java.time.Duration;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.catalog.exceptions.CatalogException;

/** Talks to MySQL for a catalog or one of its procedures. */
@Internal
public final class CatalogClient implements Inspector, AutoCloseable {
    /** Someone is waiting for the answer, so a failure is reported soon. */
    private static final Duration RETRY_TIMEOUT = Duration.ofSeconds(2);

    private final ConnectionOptions connection;
    private final ConnectionPool pool;

    public CatalogClient(ConnectionOptions connection, Access access) {
        this.connection = connection;
        // The two sides of a comparison may be on one server.
        this.pool = new ConnectionPool(connection, access, 2);
    }

    @Override
    public <T> T ask(ConnectionPool.Work<T> question) throws IOException {
        try {
            return new Retry(RETRY_TIMEOUT).call("ask " + connection, () -> pool.withSession(question));
        } catch (IOException e) {
            // What is said of giving up is meant for a job.
            throw e.getCause() instanceof MySqlException ? (MySqlException) e.getCause() : e;
        }
    }

    /** Flink's SQL client shows only the deepest cause, so the failure is not one. {@code what} completes "Cannot ...". */
    public static CatalogException cannot(String what, Exception failure) {
        CatalogException explained = new CatalogException("Cannot " + what + ". " + inCatalogTerms(failure));
        explained.addSuppressed(failure);
        return explained;
    }

    /** Messages about a connection name a table's option. */
    public static String inCatalogTerms(Throwable failure) {
        return String.valueOf(failure.getMessage()).replace("'url'", "'base-url'");
    }

    @Override
    public void close() {
        pool.close();
    }
}
