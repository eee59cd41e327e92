package io.github.mysqlexactlyonce.pipeline;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.connector.source.*;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource.NumberSequenceSplit;
import org.apache.flink.cdc.common.event.*;
import org.apache.flink.cdc.common.event.CreateTableEvent;
import org.apache.flink.cdc.common.event.Event;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** Reads an {@link EventLog} in its first subtask. Like the MySQL source, it announces each table again after a restore. */
final class EventLogSource implements Source<Event, NumberSequenceSplit, Collection<NumberSequenceSplit>> {
    private static final long serialVersionUID = 1L;
    private static final long END = Integer.MAX_VALUE;

    private final NumberSequenceSource positions = new NumberSequenceSource(0, END);
    private final UUID logId;
    private final boolean bounded;

    EventLogSource(EventLog log, boolean bounded) {
        this.logId = log.id;
        this.bounded = bounded;
    }

    @Override
    public Boundedness getBoundedness() {
        return bounded ? Boundedness.BOUNDED : Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public SourceReader<Event, NumberSequenceSplit> createReader(SourceReaderContext context) {
        EventLog log = EventLog.find(logId);
        return new SourceReader<>() {
            private final Set<TableId> announced = new HashSet<>();
            private final Map<Long, Integer> positionsByCheckpoint = new HashMap<>();
            private int next = context.getIndexOfSubtask() == 0 ? 0 : -1;

            @Override
            public void start() {}

            @Override
            public void addSplits(List<NumberSequenceSplit> restored) {
                next = (int) restored.get(0).from();
            }

            @Override
            public InputStatus pollNext(ReaderOutput<Event> output) {
                if (next >= 0) {
                    log.read = next;
                    log.crashIfAsked();
                }
                if (next < 0 || next >= log.size()) {
                    return bounded ? InputStatus.END_OF_INPUT : InputStatus.NOTHING_AVAILABLE;
                }
                ChangeEvent event = log.get(next);
                log.beforeEach.accept(event);
                if (announced.add(event.tableId()) && !(event instanceof CreateTableEvent)) {
                    output.collect(new CreateTableEvent(event.tableId(), log.schemaBefore(next)));
                }
                output.collect(event);
                next++;
                return InputStatus.MORE_AVAILABLE;
            }

            @Override
            public CompletableFuture<Void> isAvailable() {
                return new CompletableFuture<Void>().completeOnTimeout(null, 10, TimeUnit.MILLISECONDS);
            }

            @Override
            public List<NumberSequenceSplit> snapshotState(long checkpointId) {
                positionsByCheckpoint.put(checkpointId, next);
                return next < 0 ? List.of() : List.of(new NumberSequenceSplit("log", next, END));
            }

            @Override
            public void notifyCheckpointComplete(long checkpointId) {
                if (next >= 0) {
                    log.checkpointed = positionsByCheckpoint.get(checkpointId);
                }
            }

            @Override
            public void notifyNoMoreSplits() {}

            @Override
            public void close() {}
        };
    }

    @Override
    public SplitEnumerator<NumberSequenceSplit, Collection<NumberSequenceSplit>> createEnumerator(
            SplitEnumeratorContext<NumberSequenceSplit> context) {
        return positions.createEnumerator(context);
    }

    @Override
    public SplitEnumerator<NumberSequenceSplit, Collection<NumberSequenceSplit>> restoreEnumerator(
            SplitEnumeratorContext<NumberSequenceSplit> context, Collection<NumberSequenceSplit> unassigned) {
        return positions.restoreEnumerator(context, unassigned);
    }

    @Override
    public SimpleVersionedSerializer<NumberSequenceSplit> getSplitSerializer() {
        return positions.getSplitSerializer();
    }

    @Override
    public SimpleVersionedSerializer<Collection<NumberSequenceSplit>> getEnumeratorCheckpointSerializer() {
        return positions.getEnumeratorCheckpointSerializer();
    }
}
