package io.github.mysqlexactlyonce.protocol;

import io.github.mysqlexactlyonce.journal.Json;
import io.github.mysqlexactlyonce.journal.Stage;
import io.github.mysqlexactlyonce.ledger.LanePosition;
import io.github.mysqlexactlyonce.ledger.Slots;
import io.github.mysqlexactlyonce.ledger.StageGroup;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** Applies a {@link StageGroup}. Its stages are too small for lanes to pay, so it is the groups that run side by side. */
final class SmallStages implements LaneRunner.Share {
    private final StageGroup group;
    private final List<Stage> stages;
    private final WaitLimits limits;
    private final Throughput throughput;

    SmallStages(StageGroup group, List<Stage> stages, WaitLimits limits, Throughput throughput) {
        this.group = group;
        this.stages = stages;
        this.limits = limits;
        this.throughput = throughput;
    }

    @Override
    public long heapBytes() {
        return stages.stream()
                .mapToLong(stage -> stage.heapBytes(Throughput.MOST_BYTES))
                .max()
                .orElseThrow();
    }

    /** A group that is not applied, for whatever reason, is planned anew by the reader of the whole ledger. */
    @Override
    public void run(Destination destination, String sinkId, BooleanSupplier stop) throws IOException {
        try {
            if (!stop.getAsBoolean()) {
                destination.transact(transaction -> apply(transaction, transaction.slots(sinkId)));
            }
        } catch (MySqlException failure) {
            throughput.shrinkOrThrow(
                    failure,
                    stages.stream().mapToLong(stage -> stage.volume().changes()).sum(),
                    stages.get(0).table().toString());
        }
    }

    private boolean apply(Transaction transaction, Slots slots) throws IOException {
        if (!slots.holds(group.slot(), group)) {
            return false;
        }
        List<Map<String, String>> deferredByStage = new ArrayList<>();
        for (Stage stage : stages) {
            Map<String, String> deferred = new HashMap<>();
            new Lane(stage.inOneLane(), 0, LanePosition.UNRECORDED, new StageApplier(stage, limits, throughput))
                    .runWithin(transaction, deferred);
            deferredByStage.add(deferred);
        }
        slots.update(group.slot(), Json.write(group.applied(deferredByStage)));
        return true;
    }
}
