package io.github.mysqlexactlyonce.target.evolve;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.mysqlexactlyonce.mysql.ConnectionPool;
import io.github.mysqlexactlyonce.mysql.error.ErrorClass;
import io.github.mysqlexactlyonce.mysql.error.ErrorCode;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.error.Retry;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.function.ThrowingConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What all of the sink's DDL needs. */
@Internal
public final class Ddl {
    private static final Logger LOG = LoggerFactory.getLogger(Ddl.class);

    /** Only MySQL knows exactly what fits in a row. While it says no, ever shorter strings are stored outside. */
    private static final List<Integer> LONGEST_INLINE = List.of(16_383, 1024, 255, 0);

    private static final long MILLIS_BETWEEN_TRIES = 200;

    /** Gives the statement, if any is needed, for the longest string that may stay in the row. */
    interface Wording {
        Optional<String> of(int longestInline, boolean keepsDefaults);
    }

    /** Tells the user what to do about a statement that MySQL refuses. */
    public interface Refused {
        String explain(String statement, MySqlException refusal);
    }

    private Ddl() {}

    /**
     * Runs the work once no other sink's session is altering the table, which may take as long as copying it. The lock
     * is the first session's own, so a statement of that session can never run without it.
     */
    public static <T> T inTurn(ConnectionPool pool, TableName table, ConnectionPool.PairWork<T> work)
            throws IOException {
        String lock = "mysql-exactly-once "
                + UUID.nameUUIDFromBytes(Sql.fold(table.quoted()).getBytes(UTF_8));
        while (true) {
            Optional<T> result = pool.withTwoSessions((session, watcher) ->
                    session.tryLock(lock) ? Optional.of(work.run(session, watcher)) : Optional.<T>empty());
            if (result.isPresent()) {
                return result.get();
            }
            Retry.pause(MILLIS_BETWEEN_TRIES);
        }
    }

    /** Tries again with shorter strings in the row, and without defaults that MySQL cannot read. */
    static void runFitting(Wording wording, ThrowingConsumer<String, IOException> runner, Refused refused)
            throws IOException {
        Deque<Integer> longestInline = new ArrayDeque<>(LONGEST_INLINE);
        boolean keepsDefaults = true;
        while (true) {
            Optional<String> statement = wording.of(longestInline.getFirst(), keepsDefaults);
            try {
                if (statement.isPresent()) {
                    runner.accept(statement.get());
                    LOG.info("Ran: {}", statement.get());
                }
                return;
            } catch (MySqlException e) {
                if (e.is(ErrorCode.TOO_WIDE) && longestInline.size() > 1) {
                    longestInline.pop();
                } else if (e.is(ErrorCode.UNFIT_DEFAULT) && keepsDefaults) {
                    LOG.warn(
                            "Trying without defaults, since MySQL says \"{}\" to: {}",
                            e.getMessage(),
                            statement.orElseThrow());
                    keepsDefaults = false;
                } else {
                    throw e.isTransient()
                            ? e
                            : new MySqlException(ErrorClass.FATAL, refused.explain(statement.orElseThrow(), e));
                }
            }
        }
    }
}
