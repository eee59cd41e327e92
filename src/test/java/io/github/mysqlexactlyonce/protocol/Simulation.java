package io.github.mysqlexactlyonce.protocol;

import static io.github.mysqlexactlyonce.protocol.Model.require;

import io.github.mysqlexactlyonce.journal.JournalException;
import io.github.mysqlexactlyonce.protocol.SimulatedAttempt.Snapshot;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.flink.util.function.ThrowingRunnable;

/**
 * One schedule, which follows from its seed alone. There are no threads: before and after each transaction, other
 * events may run in the middle of the caller's work, which then goes on as a process would after a long pause.
 */
final class Simulation {
    /** What the schedules must have met between them. */
    enum Event {
        CRASH,
        ROLLBACK,
        LOST_REPLY,
        PUT_OFF,
        CUT_CHAIN_PUT_OFF,
        SEVERAL_LANES,
        ABORTED_CHECKPOINT,
        LOST_NOTIFICATION,
        LATE_NOTIFICATION,
        ZOMBIE,
        ZOMBIE_STOPPED,
        RESUBMISSION,
        OLDER_SAVEPOINT,
        RIVAL_REFUSED,
        REPLAY_REFUSED,
        SWEPT_SAVEPOINT_REFUSED,
        BATCH_RETRY,
        LOST_TAIL,
        WRITE_TO_DEPOSED_PRIMARY,
        GAP_REPLAYED,
        GAP_REPORTED,
        FILES_SWEPT,
        FINISHED
    }

    static final Duration RETENTION = Duration.ofSeconds(100);

    /** In place of the step at which to crash. */
    static final int AT_RANDOM = -1;

    static final int NEVER = Integer.MAX_VALUE;

    private static final int EVENTS = 45;
    private static final int MOST_NESTED = 3;
    private static final int MOST_STEPS = 100_000;
    private static final int MOST_RESTARTS_AT_THE_END = 50;

    final Random random;
    final Scenario scenario;
    final Model model;
    final SimulatedMySql mySql = new SimulatedMySql(this);
    long now = RETENTION.toMillis();

    private final int crashStep;
    private final Map<Event, Integer> counts;
    private final List<SimulatedJob> jobs = new ArrayList<>();
    private final List<SimulatedAttempt> zombies = new ArrayList<>();
    private final List<Snapshot> savepoints = new ArrayList<>();
    private final List<String> failures = new ArrayList<>();
    private int steps;
    private int depth;
    private boolean calm;
    private boolean finished;

    Simulation(long seed, int crashStep, Map<Event, Integer> counts) {
        // Random's first values differ little between neighbouring seeds.
        this.random = new Random(seed * 0x9E3779B97F4A7C15L);
        this.scenario = new Scenario(random);
        this.model = new Model(scenario);
        this.crashStep = crashStep;
        this.counts = counts;
    }

    /** Returns the number of steps at which it could have crashed. */
    int run() {
        MemoryFileSystem.reset(this::step);
        submit(Snapshot.NONE);
        for (int i = 0; i < EVENTS && !finished; i++) {
            nextEvent();
        }
        calm = true;
        mySql.fenceDeposedPrimary();
        finishSomeJob();
        require(finished || mySql.hasLostTooMuch, "some job's latest state runs to its end, but: " + failures);
        if (finished) {
            count(Event.FINISHED);
            checkThatTheJournalEmpties();
        }
        return steps;
    }

    /** A point at which the process may die. */
    void step() {
        require(++steps < MOST_STEPS, "every commit ends");
        if (steps == crashStep || (crashStep == AT_RANDOM && !calm && oneIn(60))) {
            count(Event.CRASH);
            throw new Crash();
        }
    }

    void letOthersRun() {
        if (!calm && depth < MOST_NESTED && oneIn(8 * depth)) {
            for (int left = 1 + random.nextInt(4); left > 0 && !finished; left--) {
                nextEvent();
            }
        }
    }

    boolean oneIn(int chances) {
        return random.nextInt(chances) == 0;
    }

    boolean happens(Event event, int chances) {
        boolean happens = oneIn(chances);
        if (happens) {
            count(event);
        }
        return happens;
    }

    void count(Event event) {
        counts.merge(event, 1, Integer::sum);
    }

    private void nextEvent() {
        SimulatedJob job = model.hasForked ? pick(jobs) : jobs.get(jobs.size() - 1);
        if (scenario.losesTails && happens(Event.LOST_TAIL, 14)) {
            mySql.promoteReplicaThatIsBehind();
        } else if (oneIn(10)) {
            now += random.nextInt((int) RETENTION.toMillis());
            mySql.fenceDeposedPrimary();
        } else if (!zombies.isEmpty() && oneIn(8)) {
            SimulatedAttempt zombie = pick(zombies);
            act(zombie, () -> notifyOfACheckpoint(zombie));
        } else if (scenario.forks && !savepoints.isEmpty() && happens(Event.OLDER_SAVEPOINT, 20)) {
            model.hasForked = true;
            submit(pick(savepoints));
        } else if (job.latest != Snapshot.NONE && happens(Event.RESUBMISSION, job.current == null ? 4 : 40)) {
            abandon(job);
            submit(job.latest);
        } else if (job.current != null && oneIn(job.current.busy ? 3 : 25)) {
            abandon(job);
            job.restart();
        } else if (job.current != null) {
            SimulatedAttempt attempt = job.current;
            act(attempt, () -> goOn(attempt));
        }
    }

    private void goOn(SimulatedAttempt attempt) throws IOException {
        int choice = random.nextInt(10);
        if (choice < 4) {
            attempt.write(1 + random.nextInt(scenario.keys.length / (scenario.keys.length > 100 ? 1 : 5)));
        } else if (choice == 4 && scenario.checkpointed) {
            int files = MemoryFileSystem.files().size();
            attempt.sweep();
            if (MemoryFileSystem.files().size() < files) {
                count(Event.FILES_SWEPT);
            }
        } else if (choice < 7) {
            notifyOfACheckpoint(attempt);
        } else if (scenario.checkpointed) {
            checkpoint(attempt);
        } else {
            endInput(attempt);
        }
    }

    private void checkpoint(SimulatedAttempt attempt) throws IOException {
        Snapshot snapshot = attempt.barrier(attempt.job.nextCheckpointId(), false);
        step();
        if (happens(Event.ABORTED_CHECKPOINT, 8)) {
            return;
        }
        if (scenario.forks && oneIn(3)) {
            // An intermediate savepoint commits nothing, and its own job does not restart from it.
            model.completed(snapshot.barrierOffsets);
            savepoints.add(snapshot);
            return;
        }
        attempt.job.complete(snapshot);
        step();
        if (happens(Event.LATE_NOTIFICATION, 4)) {
            attempt.notifications.add(snapshot.id);
        } else if (!happens(Event.LOST_NOTIFICATION, 6)) {
            attempt.commitUpTo(snapshot.id);
        }
    }

    private void notifyOfACheckpoint(SimulatedAttempt attempt) throws IOException {
        if (!attempt.notifications.isEmpty()) {
            attempt.commitUpTo(attempt.notifications.remove(random.nextInt(attempt.notifications.size())));
        }
    }

    private void endInput(SimulatedAttempt attempt) throws IOException {
        if (!scenario.checkpointed && mySql.primary().owner != null) {
            count(Event.BATCH_RETRY);
        }
        attempt.write(scenario.keys.length);
        Snapshot last = attempt.barrier(attempt.job.nextCheckpointId(), true);
        attempt.job.complete(last);
        attempt.commitUpTo(last.id);
        model.checkConverged(mySql.lastSeen);
        finished |= attempt == attempt.job.current;
    }

    /** As an operator would: the job that runs if any, else each job's latest state until one is accepted. */
    private void finishSomeJob() {
        int newest = jobs.size() - 1;
        finish(jobs.get(newest));
        for (int i = newest; i >= (model.hasForked ? 0 : newest) && !finished && scenario.checkpointed; i--) {
            finish(submit(jobs.get(i).latest));
        }
    }

    private void finish(SimulatedJob job) {
        for (int i = 0; i < MOST_RESTARTS_AT_THE_END && job.current != null && !finished; i++) {
            SimulatedAttempt attempt = job.current;
            act(attempt, () -> endInput(attempt));
        }
    }

    /** Only where one job ran: of a job that never owned the ledger, nothing proves that it is over. */
    private void checkThatTheJournalEmpties() {
        if (jobs.size() == 1 && scenario.checkpointed) {
            now += RETENTION.toMillis();
            for (int tries = 0; tries < 2; tries++) {
                act(jobs.get(0).current, jobs.get(0).current::sweep);
            }
            require(MemoryFileSystem.files().isEmpty(), "a finished job's files are swept after the retention time");
        }
    }

    private void act(SimulatedAttempt attempt, ThrowingRunnable<IOException> action) {
        if (attempt.busy) {
            return;
        }
        attempt.busy = true;
        depth++;
        try {
            boolean wasCurrent = attempt == attempt.job.current;
            if (wasCurrent && !finished) {
                attempt.startIfNew();
            }
            // Flink hears no more from an attempt that was given up while it started.
            if (wasCurrent == (attempt == attempt.job.current)) {
                action.run();
            }
        } catch (Crash crash) {
            die(attempt, true);
        } catch (IOException failure) {
            die(attempt, mayRestartAfter(attempt, failure));
        } finally {
            attempt.busy = false;
            depth--;
        }
    }

    /** Fails the test unless something that happened in this schedule excuses the failure. */
    private boolean mayRestartAfter(SimulatedAttempt attempt, IOException failure) {
        String message = failure.getMessage();
        failures.add(attempt.job.run + ": " + message);
        if (attempt != attempt.job.current) {
            count(Event.ZOMBIE_STOPPED);
        } else if (message.startsWith("A later attempt") && !scenario.attemptsAreOrdered) {
            return true;
        } else if (message.startsWith("Another job") && jobs.size() > 1) {
            count(Event.RIVAL_REFUSED);
        } else if (message.contains("would be duplicated") && model.hasForked && !scenario.allowReplay) {
            count(Event.REPLAY_REFUSED);
        } else if (message.contains("since left behind") && model.hasForked) {
            count(Event.SWEPT_SAVEPOINT_REFUSED);
        } else if ((failure instanceof JournalException || message.startsWith("The ledger has no entry"))
                && (model.hasForked || mySql.hasLostTooMuch)) {
            count(Event.GAP_REPORTED);
        } else {
            throw new AssertionError("Broken: a job fails only for a reason, but: " + message, failure);
        }
        return false;
    }

    private void die(SimulatedAttempt attempt, boolean restarts) {
        zombies.remove(attempt);
        if (attempt == attempt.job.current) {
            attempt.job.current = null;
            if (restarts) {
                attempt.job.restart();
            }
        }
    }

    /** Flink gives an attempt up, but its process lives on. */
    private void abandon(SimulatedJob job) {
        if (job.current != null) {
            count(Event.ZOMBIE);
            zombies.add(job.current);
            job.current = null;
        }
    }

    private SimulatedJob submit(Snapshot start) {
        var job = new SimulatedJob(this, "a" + jobs.size(), start);
        jobs.add(job);
        return job;
    }

    private <T> T pick(List<T> from) {
        return from.get(random.nextInt(from.size()));
    }

    private static final class Crash extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Crash() {
            super(null, null, false, false);
        }
    }
}
