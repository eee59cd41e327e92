package io.github.mysqlexactlyonce.ledger;

import io.github.mysqlexactlyonce.journal.Part;
import io.github.mysqlexactlyonce.journal.Segment;
import org.apache.flink.annotation.Internal;

/** One table's rows that could not be applied yet. The next step takes them up, ahead of its own. */
@Internal
public final class WaitingPart {
    private final Part part;
    private final long step;
    private final long clock;

    /** They were last tried in the step of this number, and their ages are as of this reading of the sink's clock. */
    WaitingPart(Part part, long step, long clock) {
        this.part = part;
        this.step = step;
        this.clock = clock;
    }

    public Part part() {
        return part;
    }

    public long step() {
        return step;
    }

    public long secondsUntil(long laterClock) {
        return Math.max(0, laterClock / 1000 - clock / 1000);
    }

    long rows() {
        return Segment.volume(part.segments()).changes();
    }
}
