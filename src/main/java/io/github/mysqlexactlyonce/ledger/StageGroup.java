package io.github.mysqlexactlyonce.ledger;

import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.Internal;

/**
 * Consecutive small stages of a step, which one transaction applies ahead of their turn, each in one lane. Like a lane's
 * slot, this one is compared and set together with the rows.
 */
@Internal
public final class StageGroup {
    static final String SLOT_PREFIX = "group/";

    private final String plannedAt;
    private final String owner;
    private final int first;
    /** Once they are applied, the slots of each stage's deferred changes. */
    private final List<Map<String, String>> deferred;

    StageGroup(String plannedAt, String owner, int first, List<Map<String, String>> deferred) {
        this.plannedAt = plannedAt;
        this.owner = owner;
        this.first = first;
        this.deferred = deferred;
    }

    public String slot() {
        return SLOT_PREFIX + first;
    }

    public StageGroup applied(List<Map<String, String>> deferredByStage) {
        return new StageGroup(plannedAt, owner, first, deferredByStage);
    }

    int first() {
        return first;
    }

    /** Empty while it is only planned. */
    List<Map<String, String>> deferred() {
        return deferred;
    }
}
