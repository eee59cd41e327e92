package io.github.mysqlexactlyonce.sink;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.mysql.SubmissionCheck;
import io.github.mysqlexactlyonce.sink.config.FlinkRelease;
import io.github.mysqlexactlyonce.sink.config.JobSettings;
import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import io.github.mysqlexactlyonce.sink.writer.DirectWriter;
import io.github.mysqlexactlyonce.sink.writer.JournalWriter;
import io.github.mysqlexactlyonce.sink.writer.Router;
import io.github.mysqlexactlyonce.sink.writer.WriterState;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.api.connector.sink2.SupportsWriterState;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.connector.sink2.SupportsPreWriteTopology;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.transformations.SinkTransformation;
import org.jspecify.annotations.Nullable;

/** The sink's writers, and what they learn of the job while its graph is made. */
class WritingSink<T> extends MySqlSink<T> implements SupportsPreWriteTopology<T>, SupportsWriterState<T, WriterState> {
    private static final long serialVersionUID = 1L;

    private final UUID id = UUID.randomUUID();

    /** Set while the job graph is made, which is before Flink serializes the sink. */
    private @Nullable JobSettings job;

    @SuppressWarnings("UnusedVariable") // It acts when the sink is serialized.
    private @Nullable SubmissionCheck check;

    WritingSink(SinkSpec spec, Router.Factory<T> routing) {
        super(spec, routing);
    }

    /** Adds no operator. It is the last moment at which the sink can get a uid, which SQL gives it no other way to set. */
    @Override
    public DataStream<T> addPreWriteTopology(DataStream<T> input) {
        List<SinkTransformation<?, ?>> sinks = sinksOf(input);
        JobSettings settings = join(input);
        check = new SubmissionCheck(() -> settings.checkSubmission(spec));
        for (SinkTransformation<?, ?> sink : sinks) {
            if (sink.getSink() == this && sink.getUid() == null && spec.hasOperatorIdsByTable()) {
                String table = spec.tableNames().get(0);
                long earlier = sinks.stream()
                        .takeWhile(other -> other.getId() != sink.getId())
                        .filter(other -> specOf(other).tableNames().get(0).equals(table))
                        .count();
                sink.setUid("mysql-exactly-once " + table + (earlier == 0 ? "" : " " + (earlier + 1)));
            }
        }
        return input;
    }

    /** Learns the job's settings, and this sink's place among its others. */
    final JobSettings join(DataStream<?> stream) {
        List<SinkTransformation<?, ?>> sinks = sinksOf(stream);
        int[] places = IntStream.range(0, sinks.size())
                .filter(i -> sinks.get(i).getSink() == this)
                .toArray();
        // Two uses would share one identity, and take each other's batches for their own.
        SinkSpec.require(
                places.length <= 1 || !spec.isExactlyOnce(),
                "One MySqlSink was given to sinkTo() twice. Build one for each stream.");
        job = places.length == 0
                ? new JobSettings(spec, stream, id.toString(), 0)
                : new JobSettings(
                        spec,
                        stream,
                        ((WritingSink<?>) sinks.get(0).getSink()).id + "/"
                                + sinks.get(0).getId(),
                        places[0]);
        return job;
    }

    final JobSettings job() {
        return requireNonNull(job);
    }

    /** This connector's sinks in the job that the stream belongs to. */
    static List<SinkTransformation<?, ?>> sinksOf(DataStream<?> stream) {
        return stream.getExecutionEnvironment().getTransformations().stream()
                .filter(step -> step instanceof SinkTransformation)
                .<SinkTransformation<?, ?>>map(step -> (SinkTransformation<?, ?>) step)
                .filter(sink -> sink.getSink() instanceof WritingSink)
                .collect(toList());
    }

    static SinkSpec specOf(SinkTransformation<?, ?> sink) {
        return ((MySqlSink<?>) sink.getSink()).spec;
    }

    @Override
    public SinkWriter<T> createWriter(WriterInitContext context) throws IOException {
        return restoreWriter(context, List.of());
    }

    @Override
    public StatefulSinkWriter<T, WriterState> restoreWriter(WriterInitContext context, Collection<WriterState> state)
            throws IOException {
        if (!spec.isExactlyOnce()) {
            return new DirectWriter<>(spec, job(), routing, context, state);
        }
        FlinkRelease.requireSupported();
        return new JournalWriter<>(spec, job(), routing, context, state);
    }

    @Override
    public SimpleVersionedSerializer<WriterState> getWriterStateSerializer() {
        return WriterState.SERIALIZER;
    }
}
