package io.github.mysqlexactlyonce.sink;

import static java.util.Objects.requireNonNull;

import io.github.mysqlexactlyonce.journal.Part;
import io.github.mysqlexactlyonce.journal.SinkState;
import io.github.mysqlexactlyonce.journal.StoredFormat;
import io.github.mysqlexactlyonce.sink.committer.MySqlCommitter;
import io.github.mysqlexactlyonce.sink.committer.Sequencer;
import io.github.mysqlexactlyonce.sink.config.JobSettings;
import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import io.github.mysqlexactlyonce.sink.writer.HistoryState;
import io.github.mysqlexactlyonce.sink.writer.JournalWriter;
import io.github.mysqlexactlyonce.target.ColumnHistory;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.api.connector.sink2.SupportsCommitter;
import org.apache.flink.api.connector.sink2.SupportsWriterState;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessageTypeInfo;
import org.apache.flink.streaming.api.connector.sink2.SupportsPreCommitTopology;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.transformations.SinkTransformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.function.SerializableFunction;
import org.jspecify.annotations.Nullable;

/**
 * Writers journal their rows, one sequencer makes a batch of each checkpoint, and one committer applies it.
 *
 * <p>SQL jobs have no operator uids, so any change to this topology breaks their savepoints.
 */
final class ExactlyOnceSink<T> extends MySqlSink<T>
        implements SupportsWriterState<T, ColumnHistory>,
                SupportsPreCommitTopology<Part, SinkState>,
                SupportsCommitter<SinkState> {
    private static final long serialVersionUID = 1L;

    /** Set while the job graph is made, which is before Flink serializes the sink. */
    private @Nullable JobSettings job;

    ExactlyOnceSink(SinkSpec spec, SerializableFunction<T, RowData> mapper) {
        super(spec, mapper);
    }

    @Override
    public DataStream<CommittableMessage<SinkState>> addPreCommitTopology(
            DataStream<CommittableMessage<Part>> written) {
        // Two uses would share one identity, and take each other's batches for their own.
        long uses = written.getExecutionEnvironment().getTransformations().stream()
                .filter(step ->
                        step instanceof SinkTransformation && ((SinkTransformation<?, ?>) step).getSink() == this)
                .count();
        SinkSpec.require(uses <= 1, "One MySqlSink was given to sinkTo() twice. Build one for each stream.");
        JobSettings settings = new JobSettings(spec, written);
        job = settings;
        return written.global()
                .transform(
                        "Sequencer",
                        CommittableMessageTypeInfo.of(() -> SinkState.FORMAT),
                        new Sequencer(spec, settings))
                .forceNonParallel()
                .global();
    }

    @Override
    public SinkWriter<T> createWriter(WriterInitContext context) throws IOException {
        return restoreWriter(context, List.of());
    }

    @Override
    public StatefulSinkWriter<T, ColumnHistory> restoreWriter(
            WriterInitContext context, Collection<ColumnHistory> state) throws IOException {
        requireNonNull(job).requireSafe();
        return new JournalWriter<>(spec, requireNonNull(job), mapper, context);
    }

    @Override
    public Committer<SinkState> createCommitter(CommitterInitContext context) {
        return new MySqlCommitter(spec, requireNonNull(job), context);
    }

    @Override
    public SimpleVersionedSerializer<ColumnHistory> getWriterStateSerializer() {
        return HistoryState.serializer();
    }

    @Override
    public SimpleVersionedSerializer<Part> getWriteResultSerializer() {
        return new StoredFormat<>("A writer's part", Part.class);
    }

    @Override
    public SimpleVersionedSerializer<SinkState> getCommittableSerializer() {
        return SinkState.FORMAT;
    }
}
