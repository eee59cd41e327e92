package io.github.mysqlexactlyonce.protocol;

import io.github.mysqlexactlyonce.change.KeyChanges;
import io.github.mysqlexactlyonce.change.KeyChangesReader;
import io.github.mysqlexactlyonce.journal.Json;
import io.github.mysqlexactlyonce.journal.Stage;
import io.github.mysqlexactlyonce.ledger.Ledger;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import org.apache.flink.util.function.ThrowingConsumer;

/** The chains of a stage that wait for the others. The ledger holds only their positions; their rows stay in the journal. */
final class DeferredChanges {

    private DeferredChanges() {}

    /** The slot that records these chains, which are of one lane and in order. */
    static Map<String, String> slot(int lane, List<KeyChanges> chains) throws IOException {
        if (chains.isEmpty()) {
            return Map.of();
        }
        long first = chains.get(0).ordinal();
        BitSet offsets = new BitSet();
        chains.forEach(chain -> offsets.set((int) (chain.ordinal() - first)));
        return Map.of(
                String.format(Locale.ROOT, "%s%d/%019d", Ledger.DEFERRED_PREFIX, lane, first),
                Json.write(offsets.toByteArray()));
    }

    /** Reads the recorded chains from the journal. */
    static KeyChanges.Source source(Stage stage, boolean aligned, SortedMap<String, String> slots) {
        return visitor -> {
            for (int lane = 0; lane < stage.lanes(); lane++) {
                String prefix = Ledger.DEFERRED_PREFIX + lane + "/";
                SortedMap<String, String> ofLane = slots.subMap(prefix, prefix + Character.MAX_VALUE);
                if (!ofLane.isEmpty()) {
                    try (KeyChangesReader reader = stage.open(lane, aligned)) {
                        for (Map.Entry<String, String> slot : ofLane.entrySet()) {
                            visit(
                                    reader,
                                    Long.parseLong(slot.getKey().substring(prefix.length())),
                                    slot.getValue(),
                                    visitor);
                        }
                    }
                }
            }
        };
    }

    private static void visit(
            KeyChangesReader reader,
            long first,
            String encodedOffsets,
            ThrowingConsumer<KeyChanges, IOException> visitor)
            throws IOException {
        for (int offset :
                BitSet.valueOf(Json.read(encodedOffsets, byte[].class)).stream().toArray()) {
            reader.skipTo(first + offset);
            if (!reader.hasNext()) {
                throw new IOException("The ledger names a change that its batch in the journal does not hold.");
            }
            visitor.accept(reader.next());
        }
    }
}
