package io.github.mysqlexactlyonce.change;

import java.io.IOException;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.function.ThrowingConsumer;

/** The changes to one key, in the order in which they must be applied. Those of other keys are independent of them. */
@Internal
public final class KeyChanges {
    /** The changes of many keys, which can be gone through again and again without all being in memory. */
    public interface Source {
        void forEach(ThrowingConsumer<KeyChanges, IOException> visitor) throws IOException;

        static Source of(List<KeyChanges> keys) {
            return visitor -> {
                for (KeyChanges key : keys) {
                    visitor.accept(key);
                }
            };
        }
    }

    private final long ordinal;
    private final List<Change> changes;
    private final boolean cut;

    public KeyChanges(long ordinal, List<Change> changes, boolean cut) {
        this.ordinal = ordinal;
        this.changes = changes;
        this.cut = cut;
    }

    /** Its position in its stream, from 0. */
    public long ordinal() {
        return ordinal;
    }

    public List<Change> changes() {
        return changes;
    }

    /** Whether it was too long to hold. The next list is then its continuation, and the one exception to independence. */
    public boolean isCut() {
        return cut;
    }

    public KeyChanges with(List<Change> otherChanges) {
        return new KeyChanges(ordinal, otherChanges, cut);
    }

    public long size() {
        long size = 0;
        for (int i = 0; i < changes.size(); i++) {
            size += changes.get(i).size();
        }
        return size;
    }
}
