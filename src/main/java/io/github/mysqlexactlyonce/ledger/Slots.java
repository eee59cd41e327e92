package io.github.mysqlexactlyonce.ledger;

import java.io.IOException;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;

/** The rows of the ledger inside one transaction: a few named slots of text for each sink. */
public interface Slots {
    /** Locks and reads all slots of a sink, and so waits for any transaction that has written one. */
    Map<String, String> lockSlots(String sinkId) throws IOException;

    Optional<String> lockSlot(String sinkId, String slot) throws IOException;

    /** Reads a slot without locking it. */
    Optional<String> peekSlot(String sinkId, String slot) throws IOException;

    /** The transaction is run again if one of the slots exists. */
    void insertSlots(String sinkId, Map<String, String> slots) throws IOException;

    void updateSlot(String sinkId, String slot, String content) throws IOException;

    void deleteSlots(String sinkId, Collection<String> slots) throws IOException;
}
