package io.github.mysqlexactlyonce.sink.committer;

import io.github.mysqlexactlyonce.journal.BatchId;
import io.github.mysqlexactlyonce.journal.JournalFolder;
import io.github.mysqlexactlyonce.journal.Manifest;
import io.github.mysqlexactlyonce.journal.SinkState;
import io.github.mysqlexactlyonce.ledger.Owner;
import io.github.mysqlexactlyonce.protocol.CommitProtocol;
import io.github.mysqlexactlyonce.protocol.CommitSettings;
import io.github.mysqlexactlyonce.protocol.Sweeper;
import io.github.mysqlexactlyonce.sink.SinkOptions;
import io.github.mysqlexactlyonce.sink.config.JobSettings;
import io.github.mysqlexactlyonce.sink.config.Refusals;
import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import io.github.mysqlexactlyonce.target.MySqlDestination;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings MySQL up to each completed checkpoint. It assumes that Flink gives it committables in order, gives some of them
 * again after a restore, and gives them to one subtask at a time; the others never connect.
 */
public final class MySqlCommitter implements Committer<SinkState> {
    private static final Logger LOG = LoggerFactory.getLogger(MySqlCommitter.class);

    /** Well below the time after which Flink kills a TaskManager whose task does not stop. */
    private static final Duration FINISH_AFTER_CANCEL = Duration.ofSeconds(60);

    private final SinkSpec spec;
    private final JobSettings job;
    private final Owner owner;
    private final int connections;
    private final @Nullable JournalFolder folder;
    private final CommitMetrics metrics;

    private @Nullable Connected connected;

    public MySqlCommitter(SinkSpec spec, JobSettings job, CommitterInitContext context) {
        JobID jobId = context.getJobInfo().getJobId();
        boolean isFirst = context.getTaskInfo().getIndexOfThisSubtask() == 0;
        this.spec = spec;
        this.job = job;
        this.owner = new Owner(
                job.run(jobId),
                context.getRestoredCheckpointId().orElse(0),
                context.getTaskInfo().getAttemptNumber(),
                System.currentTimeMillis(),
                context.getJobInfo().getJobName(),
                jobId.toString());
        this.connections = spec.connections(Integer.MAX_VALUE);
        this.folder = job.folder(jobId, context.getRestoredCheckpointId());
        this.metrics = new CommitMetrics(isFirst ? context.metricGroup() : new UnregisteredMetricsGroup());
        Duration retryTimeout = spec.target().connection().retryTimeout();
        if (isFirst && job.isCheckpointed() && job.checkpointTimeout().compareTo(retryTimeout) < 0) {
            LOG.warn(
                    "execution.checkpointing.timeout ({}) is shorter than 'connection.max-retry-timeout' ({}), so a long outage fails checkpoints first.",
                    job.checkpointTimeout(),
                    retryTimeout);
        }
    }

    @Override
    public void commit(Collection<CommitRequest<SinkState>> requests) throws IOException, InterruptedException {
        for (CommitRequest<SinkState> request : requests) {
            SinkState committable = request.getCommittable();
            if (connected == null) {
                connected = new Connected(committable.sinkId());
            }
            Connected with = connected;
            try {
                with.threads.runToTheEnd(
                        () -> with.commit(committable), with.destination::stopRetrying, FINISH_AFTER_CANCEL);
            } catch (IOException e) {
                throw Refusals.unlessNonRecoverable(e);
            }
        }
    }

    @Override
    public void close() {
        if (connected != null) {
            connected.housekeeping.close();
            connected.destination.close();
            connected.threads.close();
        }
    }

    private final class Connected {
        final MySqlDestination destination;
        final CommitThreads threads = new CommitThreads(connections);
        final CommitProtocol protocol;
        final Housekeeping housekeeping;

        Connected(String sinkId) throws IOException {
            Duration retention = spec.get(SinkOptions.JOURNAL_RETENTION);
            CommitSettings settings = new CommitSettings(
                    spec.get(SinkOptions.ALLOW_REPLAY),
                    job.isCheckpointed(),
                    retention,
                    CommitSettings.TRANSACTION_CHANGES);
            // One more for sweeping, which runs beside the lanes.
            destination = MySqlDestination.withLedger(spec.target(), sinkId, connections + 1, metrics.stats());
            protocol = new CommitProtocol(destination, owner, settings, threads, System::currentTimeMillis);
            housekeeping = new Housekeeping(
                    folder,
                    Optional.ofNullable(folder)
                            .map(own -> new Sweeper(
                                    destination, own.journal(), job.tableFolder(), System::currentTimeMillis)),
                    retention);
        }

        void commit(SinkState committable) throws IOException {
            long start = System.nanoTime();
            long stalledBefore = metrics.stats().stalledNanos();
            long changesBefore = metrics.stats().changes();
            Set<BatchId> workedOn = protocol.commit(committable);
            metrics.committed(start);
            Optional<Manifest> batch = committable.manifest(committable.batch());
            long replayed = workedOn.stream()
                    .filter(id -> batch.isEmpty() || !id.equals(committable.batch()))
                    .count();
            if (replayed > 0) {
                metrics.replayed(replayed);
                LOG.warn(
                        "MySQL lacked {} batches for {} that came before; they were replayed from the journal.",
                        replayed,
                        spec.target().table());
            }
            if (batch.isPresent() && batch.get().is(Manifest.Flag.LAST) && !job.isCheckpointed()) {
                housekeeping.deleteOwnFiles();
            } else if (batch.isPresent()) {
                boolean undisturbed = replayed == 0
                        && metrics.stats().stalledNanos() - stalledBefore < (System.nanoTime() - start) / 2;
                housekeeping.publish(
                        batch.get(),
                        undisturbed ? (System.nanoTime() - start) / 1e9 : Double.NaN,
                        metrics.stats().changes() - changesBefore,
                        destination.fingerprint());
            }
            housekeeping.sweepIfDue();
        }
    }
}
