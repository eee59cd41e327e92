package io.github.mysqlexactlyonce.protocol;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.KeyChanges;
import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.ledger.Slots;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import org.apache.flink.annotation.Internal;

/** What the protocol can do inside one transaction. */
@Internal
public interface Transaction {
    Slots slots(String sinkId);

    /** Names the tables whose rows may follow. Learning of them one by one could have the transaction start over for each. */
    void expect(Collection<TableName> tables) throws IOException;

    /** The table for rows that were stored under this name, which may be a former one. */
    TableName tableFor(TableName stored);

    /** Gives a row another key, so that its children follow. Returns false if that cannot be what happened to it. */
    boolean changeKey(TableName table, RowLayout layout, Change oldKey, Change newKey) throws IOException;

    /** Deletes all rows of the table. */
    void clearTable() throws IOException;

    /**
     * Applies each key's changes whole or not at all.
     *
     * @param batchHasDeletes whether these or other changes of the batch delete rows
     * @return the keys that are deferred, since they may only fit once the others are applied
     */
    List<KeyChanges> apply(TableName table, RowLayout layout, List<KeyChanges> keys, boolean batchHasDeletes)
            throws IOException;

    /** Applies the changes that were deferred, or fails, but for those that {@code waiting} keeps. */
    void settle(TableName table, RowLayout layout, KeyChanges.Source deferred, WaitingRows waiting, int mostKeys)
            throws IOException;
}
