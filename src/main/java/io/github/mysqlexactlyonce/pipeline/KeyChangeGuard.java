package io.github.mysqlexactlyonce.pipeline;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.cdc.common.event.DataChangeEvent;
import org.apache.flink.cdc.common.event.Event;
import org.apache.flink.cdc.common.event.OperationType;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a checkpoint from coming between a delete and the event right after it. The two may be one change of key, and
 * the delete alone would cascade to the row's children.
 */
final class KeyChangeGuard extends AbstractStreamOperator<Event> implements OneInputStreamOperator<Event, Event> {
    private static final long serialVersionUID = 1L;

    /** The second half, if there is one, is the source's very next record. */
    private static final long MOST_NANOS_HELD = TimeUnit.MILLISECONDS.toNanos(200);

    private final TypeInformation<Event> type;
    private transient @Nullable ListState<Event> state;
    private transient @Nullable Event held;
    private transient long heldSince;

    KeyChangeGuard(TypeInformation<Event> type) {
        this.type = type;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        state = context.getOperatorStateStore().getUnionListState(new ListStateDescriptor<>("held-delete", type));
        if (getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() == MySqlDataSink.WRITER) {
            state.get().forEach(this::hold);
        }
    }

    @Override
    public void processElement(StreamRecord<Event> element) {
        release();
        if (element.getValue() instanceof DataChangeEvent
                && ((DataChangeEvent) element.getValue()).op() == OperationType.DELETE) {
            hold(element.getValue());
        } else {
            output.collect(element);
        }
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpointId) {
        if (System.nanoTime() - heldSince > MOST_NANOS_HELD) {
            release();
        }
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        requireNonNull(state).update(held == null ? List.of() : List.of(held));
    }

    @Override
    public void finish() {
        release();
    }

    private void hold(Event delete) {
        held = delete;
        heldSince = System.nanoTime();
    }

    private void release() {
        if (held != null) {
            output.collect(new StreamRecord<>(held));
            held = null;
        }
    }
}
