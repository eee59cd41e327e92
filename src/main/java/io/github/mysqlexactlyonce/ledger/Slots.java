package io.github.mysqlexactlyonce.ledger;

import io.github.mysqlexactlyonce.journal.Json;
import java.io.IOException;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.annotation.Internal;

/** One sink's rows of the ledger inside one transaction: a few named slots of text. */
@Internal
public interface Slots {
    /** Locks and reads them all, and so waits for any transaction that has written one. */
    Map<String, String> lockAll() throws IOException;

    Optional<String> read(String slot, boolean lock) throws IOException;

    /** Locks a slot, and says whether it is as its owner planned or left it. */
    default boolean holds(String slot, Object expected) throws IOException {
        return read(slot, true).equals(Optional.of(Json.write(expected)));
    }

    /** The transaction is run again if one of the slots exists. */
    void insert(Map<String, String> slots) throws IOException;

    void update(String slot, String content) throws IOException;

    void delete(Collection<String> slots) throws IOException;
}
