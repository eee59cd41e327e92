package io.github.mysqlexactlyonce.sink.committer;

import io.github.mysqlexactlyonce.journal.SinkState;
import io.github.mysqlexactlyonce.ledger.Owner;
import io.github.mysqlexactlyonce.protocol.CommitProtocol;
import io.github.mysqlexactlyonce.protocol.CommitResources;
import io.github.mysqlexactlyonce.protocol.Goal;
import io.github.mysqlexactlyonce.protocol.Throughput;
import io.github.mysqlexactlyonce.sink.config.JobSettings;
import io.github.mysqlexactlyonce.sink.config.Refusals;
import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import io.github.mysqlexactlyonce.sink.writer.Committable;
import io.github.mysqlexactlyonce.target.ApplyMetrics;
import io.github.mysqlexactlyonce.target.MySqlDestination;
import java.io.IOException;
import java.util.Collection;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;

/**
 * Flink's committer, which a sink must have to get a sequencer. The sequencer sends it nothing: a committer cannot fail
 * its task from the background, nor tell a stop from a cancel. But a savepoint of version 1 holds its last batches
 * here, and Flink hands them over before the restored job can take a checkpoint.
 */
@Internal
public final class Version1Committer implements Committer<Committable> {
    private final SinkSpec spec;
    private final JobSettings job;
    private final Owner owner;

    public Version1Committer(SinkSpec spec, JobSettings job, CommitterInitContext context) {
        this.spec = spec;
        this.job = job;
        this.owner = job.owner(context.getJobInfo(), context.getTaskInfo(), context.getRestoredCheckpointId());
    }

    @Override
    public void commit(Collection<CommitRequest<Committable>> requests) throws IOException {
        for (CommitRequest<Committable> request : requests) {
            SinkState state = request.getCommittable().version1().orElseThrow();
            if (spec.isExactlyOnce()) {
                commit(state);
            }
        }
    }

    private void commit(SinkState state) throws IOException {
        Throughput throughput = new Throughput();
        try (MySqlDestination destination = MySqlDestination.withLedger(
                        spec.target(),
                        state.sinkId(),
                        spec.connections(),
                        new ApplyMetrics(new UnregisteredMetricsGroup()));
                LaneThreads lanes = new LaneThreads(spec, throughput)) {
            CommitResources resources = new CommitResources(lanes, throughput, System::currentTimeMillis, null);
            new CommitProtocol(destination, owner, job.commitSettings(spec), resources)
                    .commit(new Goal(state), batch -> {});
        } catch (IOException e) {
            throw Refusals.unlessNonRecoverable(e);
        }
    }

    @Override
    public void close() {}
}
