package io.github.mysqlexactlyonce.target.write;

import io.github.mysqlexactlyonce.change.Change;
import java.util.List;
import org.apache.flink.annotation.Internal;

/** What became of the changes in one transaction. */
@Internal
public final class RowCounts {
    private long written;
    private long deleted;
    private long folded;
    private long deadLettered;

    void applied(List<Change> changes) {
        for (int i = 0; i < changes.size(); i++) {
            if (changes.get(i).kind() == Change.Kind.DELETE) {
                deleted++;
            } else {
                written++;
            }
        }
    }

    void addFolded(int changes) {
        folded += changes;
    }

    void addDeadLettered() {
        deadLettered++;
    }

    RowCounts setTo(RowCounts other) {
        written = other.written;
        deleted = other.deleted;
        folded = other.folded;
        deadLettered = other.deadLettered;
        return this;
    }

    public long written() {
        return written;
    }

    public long deleted() {
        return deleted;
    }

    public long folded() {
        return folded;
    }

    public long deadLettered() {
        return deadLettered;
    }
}
