package io.github.mysqlexactlyonce.protocol;

import io.github.mysqlexactlyonce.change.TableChange;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import java.io.IOException;
import org.apache.flink.annotation.Internal;

/** The database that holds the table and the ledger. */
@Internal
public interface Destination {
    /** What one transaction does. */
    interface Work<T> {
        T run(Transaction transaction) throws IOException;
    }

    /**
     * Runs the work and commits it. After a passing failure it runs the work again, perhaps on another server, and
     * perhaps although the first COMMIT took effect. The work must therefore learn from the ledger what is left to do.
     */
    <T> T transact(Work<T> work) throws IOException;

    /**
     * Makes a change that the server commits by itself, if one transaction says that it {@code isDue}, and then has
     * another {@code record} it. All three happen on one server, while nobody else can be at any of them for that table.
     * After a passing failure it starts over, so the change may be made again, but never once it is recorded.
     */
    default void change(TableName table, TableChange change, Work<Boolean> isDue, Work<?> record) throws IOException {
        throw new UnsupportedOperationException("This destination only takes rows.");
    }
}
