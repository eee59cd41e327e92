package io.github.mysqlexactlyonce.journal;

import java.util.Objects;
import java.util.UUID;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Names one batch of changes. Job ids and checkpoint ids recur, so they cannot: each start of the sequencer opens a
 * new branch, and the sequence number counts on from the restored batch.
 */
@Internal
public final class BatchId {
    /** The parent of a sink's first batch. */
    public static final BatchId ROOT = new BatchId(0, "root", "");

    private final long sequence;
    private final String branch;
    private final String folder;

    public BatchId(long sequence, String branch, String folder) {
        this.sequence = sequence;
        this.branch = branch;
        this.folder = folder;
    }

    public long sequence() {
        return sequence;
    }

    public String branch() {
        return branch;
    }

    /** A name for the batches of one start of the sequencer in this run. */
    static String newBranch(String run) {
        return run + "_" + Long.toHexString(UUID.randomUUID().getLeastSignificantBits());
    }

    /** The submitted job that made the batch. */
    public String run() {
        return branch.split("_", -1)[0];
    }

    /** Where the batch's files are, under the journal's root; empty without a journal. It is no part of the identity. */
    public String folder() {
        return folder;
    }

    String manifestFile() {
        return folder + "/" + this + ".manifest";
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof BatchId
                && sequence == ((BatchId) other).sequence
                && branch.equals(((BatchId) other).branch);
    }

    @Override
    public int hashCode() {
        return Objects.hash(sequence, branch);
    }

    @Override
    public String toString() {
        return sequence + "-" + branch;
    }
}
