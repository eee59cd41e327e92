package io.github.mysqlexactlyonce.pipeline;

import java.util.List;
import java.util.UUID;
import org.apache.flink.cdc.common.event.Event;
import org.apache.flink.cdc.common.event.SchemaChangeEvent;
import org.apache.flink.runtime.checkpoint.CheckpointException;
import org.apache.flink.runtime.checkpoint.CheckpointFailureReason;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.operators.coordination.*;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.runtime.operators.coordination.OperatorEvent;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.*;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Declines a checkpoint that began before a schema change but holds it. Flink CDC stores its schemas when a checkpoint
 * begins, so a job restored from this one would have the old columns, and would drop the new ones' values.
 */
final class SchemaGuard extends AbstractStreamOperator<Event>
        implements OneInputStreamOperator<Event, Event>, OperatorEventHandler {
    private static final long serialVersionUID = 1L;

    private final transient OperatorEventGateway coordinator;
    private int unconfirmedChanges;

    /** By the JobManager's clock, as the start of a checkpoint is. */
    private String lastChanged = "";

    private long lastChangeMillis;

    private SchemaGuard(StreamOperatorParameters<Event> parameters) {
        setup(parameters.getContainingTask(), parameters.getStreamConfig(), parameters.getOutput());
        processingTimeService = parameters.getProcessingTimeService();
        coordinator = parameters.getOperatorEventDispatcher().getOperatorEventGateway(getOperatorID());
        parameters.getOperatorEventDispatcher().registerEventHandler(getOperatorID(), this);
    }

    /** A CREATE does no harm, since a restored source repeats it. */
    static boolean changesColumns(Event event) {
        return event instanceof SchemaChangeEvent
                && ((SchemaChangeEvent) event).getType().name().contains("COLUMN");
    }

    @Override
    public void processElement(StreamRecord<Event> element) {
        if (changesColumns(element.getValue())
                && getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() == MySqlDataSink.WRITER) {
            unconfirmedChanges++;
            lastChanged = ((SchemaChangeEvent) element.getValue()).tableId().toString();
            coordinator.sendEventToCoordinator(new ChangeArrived());
        }
        output.collect(element);
    }

    @Override
    public void handleOperatorEvent(OperatorEvent event) {
        if (event instanceof KnownTables) {
            ((KnownTables) event).creates.forEach(create -> output.collect(new StreamRecord<>(create)));
        } else {
            unconfirmedChanges--;
            lastChangeMillis = ((ChangeConfirmed) event).millis;
        }
    }

    @Override
    public void snapshotState(StateSnapshotContext checkpoint) {
        if (unconfirmedChanges > 0 || lastChangeMillis >= checkpoint.getCheckpointTimestamp()) {
            LOG.info(
                    "Declining checkpoint {}, which began before a schema change of {} that it holds.",
                    checkpoint.getCheckpointId(),
                    lastChanged);
            // This reason does not count as a failure.
            getContainingTask()
                    .getEnvironment()
                    .declineCheckpoint(
                            checkpoint.getCheckpointId(),
                            new CheckpointException(
                                    "A schema change was under way; try again. ",
                                    CheckpointFailureReason.CHECKPOINT_DECLINED_TASK_NOT_READY));
        }
    }

    /** Makes the operator and its coordinator. */
    static final class Factory extends AbstractStreamOperatorFactory<Event>
            implements OneInputStreamOperatorFactory<Event, Event>, CoordinatedOperatorFactory<Event> {
        private static final long serialVersionUID = 1L;

        private final UUID pipeline;

        Factory(UUID pipeline) {
            this.pipeline = pipeline;
            setChainingStrategy(ChainingStrategy.ALWAYS);
        }

        @Override
        @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // Flink's signature.
        public <T extends StreamOperator<Event>> T createStreamOperator(StreamOperatorParameters<Event> parameters) {
            return (T) new SchemaGuard(parameters);
        }

        @Override
        public Class<SchemaGuard> getStreamOperatorClass(ClassLoader loader) {
            return SchemaGuard.class;
        }

        @Override
        public OperatorCoordinator.Provider getCoordinatorProvider(String name, OperatorID id) {
            return new OperatorCoordinator.Provider() {
                private static final long serialVersionUID = 1L;

                @Override
                public OperatorID getOperatorId() {
                    return id;
                }

                @Override
                public OperatorCoordinator create(OperatorCoordinator.Context context) {
                    return new SchemaGuardCoordinator(pipeline, context);
                }
            };
        }
    }

    private static final class ChangeArrived implements OperatorEvent {
        private static final long serialVersionUID = 1L;
    }

    /** Says by when Flink CDC's coordinator had the change. */
    static final class ChangeConfirmed implements OperatorEvent {
        private static final long serialVersionUID = 1L;

        private final long millis;

        ChangeConfirmed(long millis) {
            this.millis = millis;
        }
    }

    /** The tables that Flink CDC announced to an earlier attempt, of which no checkpoint is left. */
    static final class KnownTables implements OperatorEvent {
        private static final long serialVersionUID = 1L;

        private final List<SchemaChangeEvent> creates;

        KnownTables(List<SchemaChangeEvent> creates) {
            this.creates = creates;
        }
    }
}
