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
import org.apache.flink.util.ExceptionUtils;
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
        DEFERRED,
        CUT_KEY_DEFERRED,
        SEVERAL_LANES,
        GROUP_APPLIED,
        ABORTED_CHECKPOINT,
        LOST_NOTIFICATION,
        LATE_NOTIFICATION,
        ZOMBIE,
        ZOMBIE_STOPPED,
        RESUBMISSION,
        OLDER_SAVEPOINT,
        RIVAL_REFUSED,
        REPLAY_REFUSED,

        BATCH_RETRY,
        LOST_TAIL,
        WRITE_TO_DEPOSED_PRIMARY,
        SEVERAL_BATCHES,
        ROW_WAITS,
        ROW_WAITS_AGAIN,
        FRESH_START,
        DEAD_JOB_FINISHED,
        GAP_REPORTED,
        FILES_SWEPT,
        SCHEMA_CHANGED,
        SCHEMA_CHANGED_AGAIN,
        SCHEMA_CHANGE_NOT_DUE,
        FINISHED
    }

    static final Duration RETENTION = Duration.ofSeconds(100);

    /** In place of the step at which to crash. */
    static final int AT_RANDOM = -1;

    static final int NEVER = Integer.MAX_VALUE;
    static final int FIRST_SEED_WITH_MANY_TABLES = 1_000_000;

    private static final int EVENTS = 60;
    private static final int MOST_NESTED = 3;
    private static final int MOST_STEPS = 100_000;
    private static final int MOST_RESTARTS_AT_THE_END = 50;

    final Random random;
    final Scenario scenario;
    final Model model;
    final SimulatedMySql mySql = new SimulatedMySql(this);
    long now = RETENTION.toMillis();

    long attempts;

    /** Up to where the sources have told their own systems that the input is taken. */
    int acknowledged;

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
        if (seed < 0) {
            scenario.addSchemaChanges(random);
        } else if (seed >= FIRST_SEED_WITH_MANY_TABLES) {
            scenario.tables = 2 + random.nextInt(11);
        }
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
            act(zombie, false, () -> notifyOfACheckpoint(zombie));
            act(zombie, true, () -> zombie.apply(true));
        } else if (scenario.startsAfresh && depth == 0 && happens(Event.FRESH_START, 12)) {
            // The dead job's process is gone, which its successor tells from the heartbeat.
            zombies.clear();
            job.current = null;
            submit(Snapshot.of("sink" + jobs.size(), acknowledged));
        } else if (scenario.forks && !savepoints.isEmpty() && happens(Event.OLDER_SAVEPOINT, 20)) {
            model.hasForked = true;
            submit(pick(savepoints));
        } else if (job.latest.id > 0
                && (depth == 0 || !scenario.startsAfresh)
                && happens(Event.RESUBMISSION, job.current == null ? 4 : 40)) {
            abandon(job);
            if (scenario.startsAfresh) {
                // A rival that woke up and took the ledger would leave it open whose batches the next job should
                // finish.
                zombies.clear();
            }
            submit(job.latest);
        } else if (job.current != null && oneIn(job.current.taskIsBusy || job.current.applierIsBusy ? 3 : 25)) {
            abandon(job);
            job.restart();
        } else if (job.current != null) {
            SimulatedAttempt attempt = job.current;
            boolean isAppliers = oneIn(4);
            act(attempt, isAppliers, isAppliers ? () -> applyOrSweep(attempt) : () -> goOn(attempt));
        }
    }

    private void goOn(SimulatedAttempt attempt) throws IOException {
        int choice = random.nextInt(10);
        if (choice < 4) {
            attempt.write(1 + random.nextInt(scenario.keys.length / (scenario.keys.length > 100 ? 1 : 5)));
        } else if (choice < 6) {
            notifyOfACheckpoint(attempt);
        } else if (scenario.checkpointed) {
            checkpoint(attempt);
        } else if (!attempt.applierIsBusy) {
            endInput(attempt);
        }
    }

    private void applyOrSweep(SimulatedAttempt attempt) throws IOException {
        attempt.apply(true);
        if (scenario.checkpointed && oneIn(2)) {
            int files = MemoryFileSystem.files().size();
            attempt.sweep();
            if (MemoryFileSystem.files().size() < files) {
                count(Event.FILES_SWEPT);
            }
        }
    }

    private void checkpoint(SimulatedAttempt attempt) throws IOException {
        Snapshot snapshot = attempt.barrier(attempt.job.nextCheckpointId(), false);
        step();
        if (attempt != attempt.job.current || happens(Event.ABORTED_CHECKPOINT, 8)) {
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
            attempt.notifications.add(snapshot);
        } else if (!happens(Event.LOST_NOTIFICATION, 6)) {
            attempt.commit(snapshot);
        }
    }

    private void notifyOfACheckpoint(SimulatedAttempt attempt) throws IOException {
        if (!attempt.notifications.isEmpty()) {
            attempt.commit(attempt.notifications.remove(random.nextInt(attempt.notifications.size())));
        }
    }

    private void endInput(SimulatedAttempt attempt) throws IOException {
        if (!scenario.checkpointed && mySql.primary().owner != null) {
            count(Event.BATCH_RETRY);
        }
        attempt.write(scenario.keys.length);
        Snapshot last = attempt.barrier(attempt.job.nextCheckpointId(), true);
        if (attempt != attempt.job.current || attempt.applierIsBusy) {
            return;
        }
        attempt.job.complete(last);
        attempt.commit(last);
        attempt.applierIsBusy = true;
        try {
            attempt.apply(true);
            attempt.apply(false);
        } finally {
            attempt.applierIsBusy = false;
        }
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
            act(attempt, false, () -> endInput(attempt));
        }
    }

    /** Only where one job ran: of a job that never owned the ledger, nothing proves that it is over. */
    private void checkThatTheJournalEmpties() {
        if (jobs.size() == 1 && scenario.checkpointed) {
            now += RETENTION.toMillis();
            for (int tries = 0; tries < 2; tries++) {
                act(jobs.get(0).current, true, jobs.get(0).current::sweep);
            }
            // A zombie may have marked a checkpoint in a folder that was already gone.
            require(
                    MemoryFileSystem.files().stream().allMatch(file -> file.endsWith(".complete")),
                    "a finished job's files are swept after the retention time");
        }
    }

    private void act(SimulatedAttempt attempt, boolean isAppliers, ThrowingRunnable<IOException> action) {
        if (isAppliers ? attempt.applierIsBusy || attempt.isStarting() : attempt.taskIsBusy) {
            return;
        }
        attempt.setBusy(isAppliers, true);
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
            attempt.setBusy(isAppliers, false);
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
        } else if ((ExceptionUtils.findThrowable(failure, JournalException.class)
                                .isPresent()
                        || message.contains("since left behind")
                        || message.contains("The ledger has no entry"))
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
