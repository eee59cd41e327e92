package io.github.mysqlexactlyonce.target.write;

import io.github.mysqlexactlyonce.mysql.MySqlException;
import io.github.mysqlexactlyonce.mysql.Session;
import java.util.Optional;
import org.apache.flink.util.function.ThrowingRunnable;

/** A point to which a transaction's rows, and the counts of them, can go back. */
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

    /** Runs statements, and returns MySQL's objection to a row, if any. Other failures end the transaction. */
    public static Optional<MySqlException> refusalOf(ThrowingRunnable<MySqlException> statements)
            throws MySqlException {
        try {
            statements.run();
            return Optional.empty();
        } catch (MySqlException e) {
            if (!e.mayBeCausedByARow()) {
                throw e;
            }
            return Optional.of(e);
        }
    }

    /** Only for a step aside that a checked statement undoes before the commit. */
    public static void withoutForeignKeyChecks(Session session, ThrowingRunnable<MySqlException> statements)
            throws MySqlException {
        session.execute("SET foreign_key_checks = OFF");
        try {
            statements.run();
        } finally {
            session.execute("SET foreign_key_checks = ON");
        }
    }

    public void rollBack() throws MySqlException {
        session.execute("ROLLBACK TO " + name);
        counts.setTo(countsThen);
    }
}
