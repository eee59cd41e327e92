package io.github.mysqlexactlyonce.protocol;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.Volume;
import io.github.mysqlexactlyonce.journal.BatchId;
import io.github.mysqlexactlyonce.journal.Manifest;
import io.github.mysqlexactlyonce.journal.Step;
import java.util.List;
import org.apache.flink.annotation.Internal;

/** What the applier must know of a batch that MySQL lacks. The manifest stays in the journal, since it may hold rows. */
@Internal
public final class PendingBatch {
    public final BatchId id;
    public final BatchId parent;
    public final long checkpoint;
    public final Volume volume;
    public final boolean hasRemovals;
    /** What part of a step it takes up. */
    public final double fill;

    public PendingBatch(Manifest manifest) {
        this.id = manifest.id();
        this.parent = manifest.parent();
        this.checkpoint = manifest.checkpoint();
        this.volume = manifest.volume();
        this.fill = Step.fill(List.of(manifest));
        this.hasRemovals = manifest.has(Change.Kind::isRemoval);
    }
}
