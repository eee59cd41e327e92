package io.github.mysqlexactlyonce.apply.protocol;

import io.github.mysqlexactlyonce.change.Chain;
import io.github.mysqlexactlyonce.change.RowLayout;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What the protocol can do inside one transaction. The ledger holds a few named slots of text for each sink. */
public interface Transaction {
    /** Locks and reads all slots of a sink, and so waits for any transaction that has written one. */
    Map<String, String> lockSlots(String sinkId) throws IOException;

    Optional<String> lockSlot(String sinkId, String slot) throws IOException;

    /** Reads a slot without locking it. */
    Optional<String> peekSlot(String sinkId, String slot) throws IOException;

    /** The transaction is run again if one of the slots exists. */
    void insertSlots(String sinkId, Map<String, String> slots) throws IOException;

    void updateSlot(String sinkId, String slot, String content) throws IOException;

    void deleteSlots(String sinkId, Collection<String> slots) throws IOException;

    /** Deletes all rows of the table. */
    void clearTable() throws IOException;

    /**
     * Applies each chain whole or not at all.
     *
     * @param batchHasDeletes whether these or other chains of the batch delete rows
     * @return the chains that are put off, since they may only fit once the others are applied
     */
    List<Chain> apply(RowLayout layout, List<Chain> chains, boolean batchHasDeletes) throws IOException;

    /** Applies all the chains that were put off, or fails. */
    void settle(RowLayout layout, ChainSource putOff) throws IOException;
}
