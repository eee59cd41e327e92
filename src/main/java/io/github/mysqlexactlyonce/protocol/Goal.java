package io.github.mysqlexactlyonce.protocol;

import io.github.mysqlexactlyonce.journal.SinkState;
import io.github.mysqlexactlyonce.ledger.Head;
import org.apache.flink.annotation.Internal;

/** What one call of the protocol is to bring about. */
@Internal
public final class Goal {
    final SinkState state;
    final WaitLimits limits;
    final long checkpoint;
    final boolean retriesWaitingRows;

    /**
     * Names a state to reach.
     *
     * @param checkpoint what the ledger then tells related sinks
     * @param retriesWaitingRows whether to try the rows that wait even if there is no batch to apply
     */
    public Goal(SinkState state, WaitLimits limits, long checkpoint, boolean retriesWaitingRows) {
        this.state = state;
        this.limits = limits;
        this.checkpoint = checkpoint;
        this.retriesWaitingRows = retriesWaitingRows;
    }

    /** All of the state's rows, with none left waiting. */
    public Goal(SinkState state) {
        this(state, WaitLimits.NONE, Head.UNRELATED, true);
    }
}
