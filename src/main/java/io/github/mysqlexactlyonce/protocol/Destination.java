package io.github.mysqlexactlyonce.protocol;

import java.io.IOException;

/** The database that holds the table and the ledger. */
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
}
