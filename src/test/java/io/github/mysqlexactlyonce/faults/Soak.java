package io.github.mysqlexactlyonce.faults;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.sink.SinkOptions;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TcpProxy;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/**
 * Writes a keyed and a keyless table under random faults, and fails if a row is lost or repeated, or if a job restarts
 * without a task crash. The seed fixes the faults and the rows, but not their timing.
 */
public final class Soak implements AutoCloseable {
    private static final int ROWS_PER_TICK = 20;
    private static final int TICK_MILLIS = 200;

    /** Large enough for segment files and for lanes on connections of their own. */
    private static final int BURST_ROWS = 8_000;

    private enum Fault {
        SERVER_KILL,
        LOSSY_FAILOVER,
        LOST_REPLY,
        KILLED_CONNECTIONS,
        ALTER,
        TASK_CRASH,
        RESCALE
    }

    private final Random random;
    private final Feed appends = new Feed();
    private final Feed changes = new Feed();
    private final ScheduledExecutorService feeder = Executors.newSingleThreadScheduledExecutor();
    private final TcpProxy proxy;
    private final SinkJob keyless;
    private final SinkJob keyed;
    private final Map<SinkJob, Integer> crashes = new HashMap<>();
    private MySqlServer primary = MySqlServer.start();
    private TestDatabase db = primary.newDatabase();

    private Soak(long seed) throws Exception {
        random = new Random(seed);
        proxy = new TcpProxy(primary.port());
        db.execute(
                "CREATE TABLE keyless (id INT, v VARCHAR(80))",
                "CREATE TABLE keyed (id INT PRIMARY KEY, v VARCHAR(80))");
        keyless = job(appends, "keyless");
        keyed = job(changes, "keyed").keyed();
    }

    public static void main(String[] arguments) {
        String given = System.getProperty("seed", "");
        long seed = given.isEmpty() ? new Random().nextInt(1_000_000) : Long.parseLong(given);
        Duration length = Duration.ofMinutes(Long.getLong("minutes", 20));
        System.out.printf("Soaking for %d minutes with -Dseed=%d%n", length.toMinutes(), seed);
        int status = 1;
        try (Soak soak = new Soak(seed)) {
            soak.run(length);
            status = 0;
        } catch (Exception | AssertionError failure) {
            failure.printStackTrace(System.out);
        }
        System.exit(status);
    }

    private SinkJob job(Feed feed, String table) {
        return new SinkJob(db, feed)
                .url(db.url(proxy.port()))
                .with(sink -> sink.setTable(table))
                .with(SinkOptions.JOURNAL_RETENTION, Duration.ofMinutes(2))
                .set("execution.checkpointing.interval", "1 s")
                .restarting();
    }

    private void run(Duration length) throws Exception {
        keyless.start();
        keyed.start();
        var feeding = feeder.scheduleAtFixedRate(() -> feed(ROWS_PER_TICK), 0, TICK_MILLIS, MILLISECONDS);
        Map<Fault, Integer> caused = new EnumMap<>(Fault.class);
        long start = System.nanoTime();
        while (System.nanoTime() - start < length.toNanos()) {
            awaitProgress();
            Thread.sleep(random.nextInt(8_000));
            if (random.nextInt(6) == 0) {
                feed(BURST_ROWS);
                Thread.sleep(random.nextInt(1_500));
            }
            Fault fault = Fault.values()[random.nextInt(Fault.values().length)];
            System.out.printf("%5d s  %s%n", (System.nanoTime() - start) / 1_000_000_000, fault);
            cause(fault);
            caused.merge(fault, 1, Integer::sum);
        }
        feeding.cancel(false);
        stopAndVerify(keyless);
        stopAndVerify(keyed);
        System.out.printf(
                "Nothing lost or repeated in %d keyless rows and %d keyed changes, through %s%n",
                keyless.read(), keyed.read(), caused);
    }

    private synchronized void feed(int count) {
        int first = (int) appends.size();
        appends.add(count, i -> Row.of(first + i, value(first + i)));
        changes.add(count, i -> change(first + i));
    }

    /** The keys drift upwards, so that later changes do not cover up a lost one for long. */
    private static Row change(int n) {
        return Row.ofKind(n % 7 == 0 ? RowKind.DELETE : RowKind.UPDATE_AFTER, n / 2 + (n % 101) * 37 % 200, value(n));
    }

    private static String value(int n) {
        return n + "-".repeat(60);
    }

    private void cause(Fault fault) throws Exception {
        SinkJob job = random.nextBoolean() ? keyed : keyless;
        switch (fault) {
            case SERVER_KILL:
                primary.restart();
                break;
            case LOSSY_FAILOVER:
                failOver();
                break;
            case LOST_REPLY:
                int lost = proxy.lostReplies();
                proxy.loseNextReplyTo(List.of("COMMIT", "INSERT", "UPDATE").get(random.nextInt(3)));
                job.await(() -> proxy.lostReplies() > lost);
                break;
            case KILLED_CONNECTIONS:
                Sessions.killAll(db);
                break;
            case ALTER:
                alter(table(job));
                break;
            case TASK_CRASH:
                job.crash();
                crashes.merge(job, 1, Integer::sum);
                break;
            case RESCALE:
                String savepoint = stopAndVerify(job);
                job.set("parallelism.default", String.valueOf(1 + random.nextInt(3)))
                        .restore(savepoint);
                break;
        }
    }

    private void failOver() {
        MySqlServer replica = MySqlServer.start();
        replica.replicateFrom(primary);
        replica.catchUpWith(primary);
        replica.execute("STOP REPLICA", "RESET REPLICA ALL", "SET GLOBAL super_read_only = ON");
        awaitProgress();
        primary.close();
        primary = replica;
        db = db.on(replica);
        proxy.switchTo(replica.port());
        replica.execute("SET GLOBAL read_only = OFF");
    }

    private void alter(String table) {
        boolean hasExtra =
                !db.rows("SHOW COLUMNS FROM " + table + " LIKE 'extra'").isEmpty();
        List<String> alterations = List.of(
                hasExtra ? "DROP extra" : "ADD extra INT NOT NULL DEFAULT 7 FIRST",
                "MODIFY v VARCHAR(" + (80 + random.nextInt(100)) + ") "
                        + (random.nextBoolean() ? "FIRST" : "AFTER id"));
        db.execute("ALTER TABLE " + table + " " + alterations.get(random.nextInt(alterations.size())));
    }

    /** Waits until both tables have rows that are fed from now on. */
    private void awaitProgress() {
        long fed = appends.size();
        keyless.await(() -> db.number("SELECT IFNULL(MAX(id), 0) FROM keyless") >= fed || pause());
        keyed.await(() -> db.number("SELECT IFNULL(MAX(id), 0) FROM keyed") >= fed / 2 + 200 || pause());
    }

    /** Keeps the polling from costing more than the jobs. */
    private static boolean pause() throws InterruptedException {
        Thread.sleep(500);
        return false;
    }

    private String stopAndVerify(SinkJob job) throws Exception {
        assertThat(job.restarts()).as("restarts").isEqualTo((long) crashes.getOrDefault(job, 0));
        crashes.remove(job);
        String savepoint = job.stop();
        Map<Integer, String> expected = new TreeMap<>();
        for (long position = 0; position < job.read(); position++) {
            Row row = job.feed().get(position);
            expected.compute(
                    row.getFieldAs(0), (id, old) -> row.getKind() == RowKind.DELETE ? null : row.getFieldAs(1));
        }
        List<String> wanted = expected.entrySet().stream()
                .map(row -> row.getKey() + "|" + row.getValue())
                .collect(toList());
        List<String> found = db.rows("SELECT id, v FROM " + table(job) + " ORDER BY id");
        int differsAt = Arrays.mismatch(wanted.toArray(), found.toArray());
        assertThat(differsAt)
                .as("the first wrong row of %s, which has %d rows for %d", table(job), found.size(), wanted.size())
                .isNegative();
        return savepoint;
    }

    private String table(SinkJob job) {
        return job == keyed ? "keyed" : "keyless";
    }

    @Override
    public void close() {
        feeder.shutdownNow();
        keyless.close();
        keyed.close();
        proxy.close();
        primary.close();
    }
}
