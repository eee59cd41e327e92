package io.github.mysqlexactlyonce.sink;

import io.github.mysqlexactlyonce.sink.committer.Sequencer;
import io.github.mysqlexactlyonce.sink.committer.Version1Committer;
import io.github.mysqlexactlyonce.sink.config.Sibling;
import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import io.github.mysqlexactlyonce.sink.writer.Committable;
import io.github.mysqlexactlyonce.sink.writer.Router;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.SupportsCommitter;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.SupportsPreCommitTopology;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.transformations.SinkTransformation;

/**
 * Writers, and behind them one sequencer, which makes a batch of each checkpoint and has it applied.
 *
 * <p>Savepoints with {@code sink.operator-ids} = {@code by-position} break at any change to this topology.
 */
@Internal
public class SequencedSink<T> extends WritingSink<T>
        implements SupportsPreCommitTopology<Committable, Committable>, SupportsCommitter<Committable> {
    private static final long serialVersionUID = 1L;

    protected SequencedSink(SinkSpec spec, Router.Factory<T> routing) {
        super(spec, routing);
    }

    @Override
    public DataStream<CommittableMessage<Committable>> addPreCommitTopology(
            DataStream<CommittableMessage<Committable>> written) {
        SingleOutputStreamOperator<CommittableMessage<Committable>> sequenced = written.global()
                .transform("Sequencer", written.getType(), new Sequencer(spec, join(written), siblings(written)))
                .forceNonParallel();
        if (spec.hasOperatorIdsByTable()) {
            // Flink puts the sink's own uid in front.
            sequenced.uid("sequencer");
        }
        return sequenced.global();
    }

    private List<Sibling> siblings(DataStream<?> stream) {
        List<SinkTransformation<?, ?>> sinks = sinksOf(stream);
        List<Sibling> siblings = new ArrayList<>();
        for (int number = 0; number < sinks.size(); number++) {
            SinkSpec other = specOf(sinks.get(number));
            if (other.isExactlyOnce()
                    && !other.target().table().equals(spec.target().table())
                    && other.target()
                            .connection()
                            .addresses()
                            .equals(spec.target().connection().addresses())) {
                siblings.add(new Sibling(
                        number, other, stream.getExecutionEnvironment().getConfiguration()));
            }
        }
        return siblings;
    }

    @Override
    public Committer<Committable> createCommitter(CommitterInitContext context) {
        return new Version1Committer(spec, job(), context);
    }

    @Override
    public SimpleVersionedSerializer<Committable> getWriteResultSerializer() {
        return Committable.FORMAT;
    }

    @Override
    public SimpleVersionedSerializer<Committable> getCommittableSerializer() {
        return Committable.FORMAT;
    }
}
