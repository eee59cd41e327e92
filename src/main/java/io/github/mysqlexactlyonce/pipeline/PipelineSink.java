package io.github.mysqlexactlyonce.pipeline;

import io.github.mysqlexactlyonce.sink.SequencedSink;
import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import io.github.mysqlexactlyonce.sink.writer.Committable;
import java.util.UUID;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.TwoPhaseCommittingSink;
import org.apache.flink.cdc.common.event.Event;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.connector.sink2.WithPreCommitTopology;
import org.apache.flink.streaming.api.connector.sink2.WithPreWriteTopology;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.transformations.PhysicalTransformation;

/**
 * The sink under the interfaces of Flink 1.x, which Flink CDC looks for and on Flink 2 brings along. Without them it
 * would run the writers alone, and nothing would ever be committed.
 */
@Internal
public final class PipelineSink extends SequencedSink<Event>
        implements TwoPhaseCommittingSink<Event, Committable>,
                WithPreWriteTopology<Event>,
                WithPreCommitTopology<Event, Committable> {
    private static final long serialVersionUID = 1L;

    private final UUID pipeline;

    PipelineSink(SinkSpec spec, UUID pipeline) {
        super(spec, (sink, intakes, restored) -> new EventRouter(sink, intakes));
        this.pipeline = pipeline;
    }

    @Override
    public DataStream<Event> addPreWriteTopology(DataStream<Event> events) {
        SinkSpec.require(
                !events.getExecutionEnvironment().getCheckpointConfig().isUnalignedCheckpointsEnabled(),
                "A pipeline's unaligned checkpoint could hold rows that are older than its schemas. Set execution.checkpointing.unaligned.enabled to false.");
        SingleOutputStreamOperator<Event> paired = super.addPreWriteTopology(events)
                .transform("SchemaGuard", events.getType(), new SchemaGuard.Factory(pipeline))
                .uid("schema-guard")
                .transform("KeyChangeGuard", events.getType(), new KeyChangeGuard(events.getType()))
                .uid("key-change-guard");
        // By default, Flink 1.20 would start another task here.
        ((PhysicalTransformation<Event>) paired.getTransformation()).setChainingStrategy(ChainingStrategy.ALWAYS);
        return paired;
    }

    /** Flink CDC 3.2 looks for it in this very class. */
    @Override
    @SuppressWarnings("RedundantOverride")
    public SimpleVersionedSerializer<Committable> getCommittableSerializer() {
        return super.getCommittableSerializer();
    }

    @Override
    public Committer<Committable> createCommitter() {
        throw new UnsupportedOperationException("Flink passes a context.");
    }
}
