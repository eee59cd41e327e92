package io.github.mysqlexactlyonce.ledger;

import io.github.mysqlexactlyonce.change.KeyChanges;
import io.github.mysqlexactlyonce.change.KeyChangesReader;
import io.github.mysqlexactlyonce.journal.Json;
import io.github.mysqlexactlyonce.journal.Stage;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.function.ThrowingConsumer;

/** The keys of a stage that wait for the others. The ledger holds only their positions; their rows stay in the journal. */
@Internal
public final class DeferredChanges {
    static final String SLOT_PREFIX = "put-off/";

    private DeferredChanges() {}

    /** The slot that records these keys, which are of one lane and in order. */
    public static Map<String, String> slot(int lane, List<KeyChanges> keys) throws IOException {
        if (keys.isEmpty()) {
            return Map.of();
        }
        long first = keys.get(0).ordinal();
        BitSet offsets = new BitSet();
        keys.forEach(key -> offsets.set((int) (key.ordinal() - first)));
        return Map.of(
                String.format(Locale.ROOT, "%s%d/%019d", SLOT_PREFIX, lane, first), Json.write(offsets.toByteArray()));
    }

    /** Reads the recorded keys from the journal. */
    public static KeyChanges.Source source(Stage stage, boolean aligned, SortedMap<String, String> slots) {
        return visitor -> {
            for (int lane = 0; lane < stage.lanes(); lane++) {
                String prefix = SLOT_PREFIX + lane + "/";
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
