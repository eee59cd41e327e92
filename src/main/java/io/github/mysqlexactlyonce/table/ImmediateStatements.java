package io.github.mysqlexactlyonce.table;

import io.github.mysqlexactlyonce.mysql.Access;
import io.github.mysqlexactlyonce.mysql.ConnectionPool;
import io.github.mysqlexactlyonce.mysql.error.ErrorCode;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.error.Retry;
import io.github.mysqlexactlyonce.mysql.schema.DefinitionReader;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.source.TableRead;
import java.io.IOException;
import org.apache.flink.table.api.TableException;

/** Statements that need no job: Flink's client sends them to MySQL. Repeating one after a lost reply is harmless. */
final class ImmediateStatements {
    private ImmediateStatements() {}

    /** Deletes just the rows that {@code rows} would read, and returns their number. */
    static long delete(TableRead rows) {
        return run("delete from", rows, session -> {
            long deleted = session.executeWithoutTimeout(rows.deleteStatement(session));
            session.commit();
            return deleted;
        });
    }

    static void truncate(TableRead table) {
        run("truncate", table, session -> {
            DefinitionReader.require(session, table.table());
            try {
                return session.executeWithoutTimeout(
                        Sql.TAG + "TRUNCATE TABLE " + table.table().quoted());
            } catch (MySqlException e) {
                if (e.is(ErrorCode.DENIED, ErrorCode.REFERENCED_TABLE)) {
                    throw new IOException(e.getMessage() + ". DELETE FROM without WHERE empties the table too.", e);
                }
                throw e;
            }
        });
    }

    private static long run(String verb, TableRead target, ConnectionPool.Work<Long> statement) {
        String what = verb + " " + target.table();
        try (ConnectionPool pool = new ConnectionPool(target.connection(), Access.WRITE, 1)) {
            return new Retry(target.connection().retryTimeout()).call(what, () -> pool.withSession(statement));
        } catch (IOException e) {
            throw new TableException("Cannot " + what + ": " + e.getMessage(), e);
        }
    }
}
