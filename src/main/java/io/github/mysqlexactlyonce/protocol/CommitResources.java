package io.github.mysqlexactlyonce.protocol;

import io.github.mysqlexactlyonce.journal.JournalFolder;
import java.util.function.LongSupplier;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** What the protocol works with in one process. */
@Internal
public final class CommitResources {
    final LaneRunner lanes;
    final Throughput throughput;
    final LongSupplier clock;
    final @Nullable JournalFolder folder;

    /** {@code clock} gives epoch milliseconds. {@code folder} takes the rows that are left waiting. */
    public CommitResources(
            LaneRunner lanes, Throughput throughput, LongSupplier clock, @Nullable JournalFolder folder) {
        this.lanes = lanes;
        this.throughput = throughput;
        this.clock = clock;
        this.folder = folder;
    }

    CommitResources in(@Nullable JournalFolder otherFolder) {
        return new CommitResources(lanes, throughput, clock, otherFolder);
    }
}
