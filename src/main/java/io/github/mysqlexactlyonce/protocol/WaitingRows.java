package io.github.mysqlexactlyonce.protocol;

import io.github.mysqlexactlyonce.change.KeyChanges;
import java.io.IOException;
import org.apache.flink.annotation.Internal;

/** Keeps the changes that other rows are in the way of, to offer them again once those rows may have changed. */
@Internal
public interface WaitingRows {
    /** What is in the way. */
    enum Cause {
        /** A row of another table is missing or still there, or a row of this table that waits for one has not moved. */
        FOREIGN_KEY,
        /** A row of this table holds a unique value, or is a missing parent or a remaining child. */
        UNIQUE_KEY
    }

    /** Makes a bad row of every change that does not fit at once. */
    WaitingRows NONE = (unapplied, cause) -> false;

    /**
     * Called at most once for each key, in the order of the source. The answer holds only if the transaction commits.
     *
     * @param unapplied all the changes of one key as they were given, of which none is applied, counted or dead-lettered
     * @return false to have those that still do not fit treated as bad rows
     */
    boolean keep(KeyChanges unapplied, Cause cause) throws IOException;

    /**
     * Whether child tables get their changes of the same checkpoint only after these. A row that is deleted and made anew
     * then cannot wait for its old children to go, since its new ones come with their deletes.
     */
    default boolean childrenComeNext() {
        return false;
    }
}
