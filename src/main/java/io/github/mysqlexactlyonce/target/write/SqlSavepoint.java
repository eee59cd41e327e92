package io.github.mysqlexactlyonce.target.write;

import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.error.ErrorClass;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.function.ThrowingRunnable;

/** A point to which a transaction's rows, and the counts of them, can go back. */
@Internal
public final class SqlSavepoint {
    private final Session session;
    private final String name;
    private final RowCounts counts;
    private final RowCounts countsThen;

    /** Replaces any earlier savepoint of this name. */
    public SqlSavepoint(Session session, String name, RowCounts counts) throws MySqlException {
        this.session = session;
        this.name = name;
        this.counts = counts;
        this.countsThen = new RowCounts().setTo(counts);
        session.execute("SAVEPOINT " + name);
    }

    /**
     * Runs statements whole or not at all, and returns MySQL's objection to a row, if any. Other failures end the
     * transaction. Calls may be nested if their savepoints have different names.
     */
    public static Optional<MySqlException> refusalOf(
            Session session, String name, ThrowingRunnable<MySqlException> statements) throws MySqlException {
        session.execute("SAVEPOINT " + name);
        try {
            statements.run();
            return Optional.empty();
        } catch (MySqlException refusal) {
            if (!refusal.mayBeCausedByARow()) {
                throw refusal;
            }
            try {
                session.execute("ROLLBACK TO " + name);
            } catch (MySqlException gone) {
                // An error that took the whole transaction with it is more than a bad row.
                throw gone.isTransient() ? gone : new MySqlException(ErrorClass.FATAL, refusal.getMessage());
            }
            return Optional.of(refusal);
        }
    }

    public void rollBack() throws MySqlException {
        session.execute("ROLLBACK TO " + name);
        counts.setTo(countsThen);
    }
}
