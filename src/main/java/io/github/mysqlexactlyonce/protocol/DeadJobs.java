package io.github.mysqlexactlyonce.protocol;

import static java.util.stream.Collectors.joining;

import io.github.mysqlexactlyonce.journal.Journal;
import io.github.mysqlexactlyonce.journal.JournalFolder;
import io.github.mysqlexactlyonce.journal.SinkState;
import io.github.mysqlexactlyonce.ledger.Head;
import io.github.mysqlexactlyonce.ledger.Ledger;
import io.github.mysqlexactlyonce.ledger.Owner;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.function.SupplierWithException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finishes what earlier jobs on the same table and journal completed but did not apply. Their sources have
 * acknowledged those rows, and Flink keeps no checkpoint of a cancelled job by default, so nobody else would. Until
 * their batches leave the journal, each commit checks that MySQL still has them, since a failover could undo that.
 */
@Internal
public final class DeadJobs {
    private static final Logger LOG = LoggerFactory.getLogger(DeadJobs.class);

    /** Tells from a job's folders whether it is dead. It may wait to find out, but no longer than the job has rows left. */
    public interface DeathCheck {
        boolean isDead(List<JournalFolder> folders, SupplierWithException<Boolean, IOException> hasRowsLeft)
                throws IOException;
    }

    /** Another sink of the table, as its last complete checkpoint left it. */
    private static final class Predecessor {
        final SinkState state;
        final JournalFolder home;
        final List<JournalFolder> folders;
        final Owner owner;
        boolean isLeftAlone;

        Predecessor(SinkState state, JournalFolder home, List<JournalFolder> folders, Owner owner) {
            this.state = state;
            this.home = home;
            this.folders = folders;
            this.owner = owner;
        }

        /** Whether all its rows have been in MySQL for the retention time. */
        boolean isOld(Head head, long now) {
            return head.isOld(state.batch(), now) && head.areWaitingRowsOld(head.step() - 1, now);
        }

        boolean hasRowsLeft(Transaction transaction) throws IOException {
            return !isLeftAlone
                    && Ledger.peekHead(transaction.slots(state.sinkId()))
                            .filter(head -> !head.hasSuperseded(home.run()))
                            .filter(head ->
                                    head.waitingRows() > 0 || !head.ancestry().contains(state.batch()))
                            .isPresent();
        }
    }

    private final Destination destination;
    private final DeathCheck deathCheck;
    private final Function<String, Destination> destinations;

    /** In the order in which they started. */
    private final List<Predecessor> predecessors = new ArrayList<>();

    /** {@code destinations} gives one for the id of a dead job's sink. */
    public DeadJobs(Destination destination, DeathCheck deathCheck, Function<String, Destination> destinations) {
        this.destination = destination;
        this.deathCheck = deathCheck;
        this.destinations = destinations;
    }

    /** Looks through the table's journal. Call it once, before the sink applies any rows. */
    public void find(SinkState own, String tableFolder, long now) throws IOException {
        Map<String, List<JournalFolder>> bySink = new TreeMap<>();
        for (JournalFolder folder : JournalFolder.allIn(new Journal(own.journalRoots()), tableFolder)) {
            folder.list()
                    .sinkId()
                    .ifPresent(id -> bySink.computeIfAbsent(id, first -> new ArrayList<>())
                            .add(folder));
        }
        // This sink's own later batches come again from its sources.
        bySink.remove(own.sinkId());
        for (Map.Entry<String, List<JournalFolder>> sink : bySink.entrySet()) {
            // Without an entry in this ledger, it wrote to another server.
            Optional<Head> head = peek(sink.getKey());
            if (head.isPresent()) {
                lastComplete(own, head.get(), sink.getValue())
                        .filter(found -> !found.isOld(head.get(), now))
                        .ifPresent(predecessors::add);
            }
        }
        predecessors.sort(Comparator.comparingLong(predecessor -> predecessor.owner.startedAt()));
    }

    private static Optional<Predecessor> lastComplete(SinkState own, Head head, List<JournalFolder> folders)
            throws IOException {
        return Unapplied.lastMark(head, folders, state -> state.table().equals(own.table()))
                .map(mark -> new Predecessor(
                        mark.getValue().continuedIn(own.table(), own.journalRoots()),
                        mark.getKey(),
                        folders,
                        head.owner()));
    }

    /** Forgets the jobs that no failover is expected to undo any more, so that they cost no more statements. */
    public void forgetOld(long now) throws IOException {
        for (Predecessor job : List.copyOf(predecessors)) {
            if (peek(job.state.sinkId()).map(head -> job.isOld(head, now)).orElse(true)) {
                predecessors.remove(job);
            }
        }
    }

    boolean haveRowsLeft(Transaction transaction) throws IOException {
        for (Predecessor predecessor : predecessors) {
            if (predecessor.hasRowsLeft(transaction)) {
                return true;
            }
        }
        return false;
    }

    /** Finishes the latest job that has rows left, after the ones before it, and takes over its rows that still wait. */
    void finish(CommitProtocol protocol, Goal own) throws IOException {
        for (int i = predecessors.size() - 1; i >= 0; i--) {
            Predecessor job = predecessors.get(i);
            SupplierWithException<Boolean, IOException> hasRowsLeft = () -> destination.transact(job::hasRowsLeft);
            if (!hasRowsLeft.get()) {
                continue;
            }
            job.isLeftAlone = !deathCheck.isDead(job.folders, hasRowsLeft);
            if (!job.isLeftAlone) {
                DeadJobs earlier = new DeadJobs(destination, deathCheck, destinations);
                earlier.predecessors.addAll(predecessors.subList(0, i));
                String sinkId = job.state.sinkId();
                Owner host = peek(sinkId).map(Head::owner).orElse(job.owner);
                Head head = apply(
                        protocol.asGuestOf(host, destinations.apply(sinkId), job.home)
                                .after(earlier),
                        job,
                        own.limits);
                if (!head.owner().token().equals(host.token())) {
                    // After a failover the ledger may name another of the dead job's attempts. The caller looks again.
                    return;
                }
                job.isLeftAlone = !head.ancestry().contains(job.state.batch())
                        || (head.waitingRows() > 0 && !protocol.inheritWaitingRows(own.state, job.state, host));
                if (job.isLeftAlone) {
                    LOG.warn(
                            "Some rows for {} of {} are left, since it has been restored or they wait for others. The next job looks again.",
                            job.state.table(),
                            job.owner);
                }
                return;
            }
        }
    }

    private static Head apply(CommitProtocol guest, Predecessor job, WaitLimits limits) throws IOException {
        LOG.warn(
                "Applying the rows for {} that {} completed but did not apply, before this job's own.",
                job.state.table(),
                job.owner);
        try {
            return guest.commit(new Goal(job.state, limits, Head.UNRELATED, true), batch -> {});
        } catch (IOException e) {
            throw new IOException(
                    String.format(
                            "Cannot finish the rows that %s left for %s. %s To give those rows up instead, delete %s from the journal.",
                            job.owner,
                            job.state.table(),
                            e.getMessage(),
                            job.folders.stream().map(JournalFolder::path).collect(joining(" and "))),
                    e);
        }
    }

    private Optional<Head> peek(String sinkId) throws IOException {
        return destination.transact(transaction -> Ledger.peekHead(transaction.slots(sinkId)));
    }
}
