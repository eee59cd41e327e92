package io.github.mysqlexactlyonce.journal;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How far a sink's output has come: what the sequencer remembers, and what the committer must bring MySQL up to. After
 * a checkpoint without changes it names the same batch as before, and carries no manifest.
 */
public final class Committable {
    private final String sinkId;
    private final BatchId batch;
    private final @Nullable Manifest manifest;

    public Committable(String sinkId, BatchId batch) {
        this(sinkId, batch, null);
    }

    public Committable(String sinkId, Manifest manifest) {
        this(sinkId, manifest.id(), manifest);
    }

    private Committable(String sinkId, BatchId batch, @Nullable Manifest manifest) {
        this.sinkId = sinkId;
        this.batch = batch;
        this.manifest = manifest;
    }

    /** Names the sink in the ledger, across restarts and savepoints. */
    public String sinkId() {
        return sinkId;
    }

    public BatchId batch() {
        return batch;
    }

    public Optional<Manifest> manifest() {
        return Optional.ofNullable(manifest);
    }

    public void write(DataOutput out) throws IOException {
        out.writeUTF(sinkId);
        out.writeBoolean(manifest != null);
        if (manifest != null) {
            manifest.write(out);
        } else {
            out.writeUTF(batch.format());
        }
    }

    public static Committable read(DataInput in) throws IOException {
        String sinkId = in.readUTF();
        return in.readBoolean()
                ? new Committable(sinkId, Manifest.read(in))
                : new Committable(sinkId, BatchId.parse(in.readUTF()));
    }
}
