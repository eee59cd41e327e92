package io.github.mysqlexactlyonce.faults;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.sink.MySqlSink;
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
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/**
 * Writes a keyed table, a keyless one, and a child with its late parent under random faults. It fails if a row is lost or
 * repeated, or if a job restarts without a task crash. The seed fixes the faults and the rows, but not their timing.
 */
public final class Soak implements AutoCloseable {
    private static final int ROWS_PER_TICK = 20;
    private static final int TICK_MILLIS = 200;

    /** Large enough for segment files and for lanes on connections of their own. */
    private static final int BURST_ROWS = 8_000;

    private static final int LARGE_BURST_ROWS = 50_000;
    private static final int CHILDREN_PER_PARENT = 10;

    /** How many rows later a child's parent comes, which is several checkpoints. */
    private static final int PARENTS_LAG = 500;

    private enum Fault {
        SERVER_KILL,
        LOSSY_FAILOVER,
        LOST_REPLY,
        KILLED_CONNECTIONS,
        ALTER,
        TASK_CRASH,
        RESCALE,
        BURST_AFTER_A_LOCK,
        CANCEL_AND_START_AFRESH
    }

    private final Random random;
    private final Feed appends = new Feed();
    private final Feed changes = new Feed();
    private final ScheduledExecutorService feeder = Executors.newSingleThreadScheduledExecutor();
    private final TcpProxy proxy;
    private final SinkJob keyless;
    private final SinkJob keyed;
    private final SinkJob family;
    private final Map<SinkJob, Integer> crashes = new HashMap<>();
    private MySqlServer primary = MySqlServer.start();
    private TestDatabase db = primary.newDatabase();

    private Soak(long seed) throws Exception {
        random = new Random(seed);
        proxy = new TcpProxy(primary.port());
        db.execute(
                "CREATE TABLE keyless (id INT, v VARCHAR(80))",
                "CREATE TABLE keyed (id INT PRIMARY KEY, v VARCHAR(80))",
                "CREATE TABLE parent (id INT PRIMARY KEY)",
                "CREATE TABLE child (id INT, parent INT NOT NULL, FOREIGN KEY (parent) REFERENCES parent (id))");
        family = job(appends, "child")
                .with(sink -> sink.setColumns(
                                DataTypes.FIELD("id", DataTypes.INT()), DataTypes.FIELD("parent", DataTypes.INT()))
                        .setMapper(n -> Row.of(n.intValue(), (n.intValue() + PARENTS_LAG) / CHILDREN_PER_PARENT)))
                .alsoWriting(MySqlSink.<Long>builder()
                        .setUrl(db.url(proxy.port()))
                        .setUsername(db.username())
                        .setPassword(db.password())
                        .setTable("parent")
                        .setColumns(DataTypes.FIELD("id", DataTypes.INT()))
                        .setPrimaryKey("id")
                        .setMapper(n -> Row.of(n.intValue() / CHILDREN_PER_PARENT)));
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
        family.start();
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
        stopAndVerify(family);
        System.out.printf(
                "Nothing lost or repeated in %d keyless rows, %d keyed changes and %d children, through %s%n",
                keyless.read(), keyed.read(), family.read(), caused);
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
        SinkJob job = List.of(keyed, keyless, family).get(random.nextInt(3));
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
                alter(job == keyed ? "keyed" : "keyless");
                break;
            case TASK_CRASH:
                job.crash();
                crashes.merge(job, 1, Integer::sum);
                break;
            case BURST_AFTER_A_LOCK:
                db.execute("LOCK TABLES " + table(job) + " READ", "DO SLEEP(2)");
                feed(LARGE_BURST_ROWS);
                break;
            case CANCEL_AND_START_AFRESH:
                cancelInAnOutageAndStartAfresh(job);
                break;
            case RESCALE:
                String savepoint = stopAndVerify(job);
                job.set("parallelism.default", String.valueOf(1 + random.nextInt(3)))
                        .restore(savepoint);
                break;
        }
    }

    /** No rows are fed meanwhile, so the cancel cannot fall between the source's notice of a checkpoint and the sink's. */
    private synchronized void cancelInAnOutageAndStartAfresh(SinkJob job) throws Exception {
        primary.execute("SET GLOBAL super_read_only = ON");
        feed(BURST_ROWS);
        job.checkpoint();
        job.checkpoint();
        requireNoOtherRestarts(job);
        job.cancel();
        primary.execute("SET GLOBAL read_only = OFF");
        job.startAfresh();
    }

    private void requireNoOtherRestarts(SinkJob job) throws Exception {
        assertThat(job.restarts()).as("restarts").isEqualTo((long) crashes.getOrDefault(job, 0));
        crashes.remove(job);
    }

    private void failOver() {
        MySqlServer replica = MySqlServer.start();
        replica.execute("SET GLOBAL innodb_flush_log_at_trx_commit = 0, GLOBAL sync_binlog = 0");
        replica.replicateFrom(primary);
        replica.catchUpWith(primary);
        replica.execute(
                "STOP REPLICA",
                "RESET REPLICA ALL",
                "FLUSH LOGS",
                "SET GLOBAL innodb_flush_log_at_trx_commit = 1, GLOBAL sync_binlog = 1",
                "SET GLOBAL super_read_only = ON");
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

    /** Waits until all tables have rows that are fed from now on. */
    private void awaitProgress() {
        long fed = appends.size();
        keyless.await(() -> db.number("SELECT IFNULL(MAX(id), 0) FROM keyless") >= fed || pause());
        keyed.await(() -> db.number("SELECT IFNULL(MAX(id), 0) FROM keyed") >= fed / 2 + 200 || pause());
        family.await(() -> db.number("SELECT IFNULL(MAX(id), 0) FROM parent") >= fed / CHILDREN_PER_PARENT || pause());
    }

    /** Keeps the polling from costing more than the jobs. */
    private static boolean pause() throws InterruptedException {
        Thread.sleep(500);
        return false;
    }

    private String stopAndVerify(SinkJob job) throws Exception {
        requireNoOtherRestarts(job);
        String savepoint = job.stop();
        if (job == family) {
            // A stop leaves the children waiting whose parents have not come.
            long parents = (job.read() - 1) / CHILDREN_PER_PARENT + 1;
            long children = parents * CHILDREN_PER_PARENT - PARENTS_LAG;
            assertThat(
                            db.rows(
                                    "SELECT (SELECT COUNT(*) FROM parent), COUNT(*), COUNT(DISTINCT id), MAX(id) + 1 FROM child"))
                    .containsExactly(parents + "|" + children + "|" + children + "|" + children);
            return savepoint;
        }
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
        return job == keyed ? "keyed" : job == family ? "child" : "keyless";
    }

    @Override
    public void close() {
        feeder.shutdownNow();
        keyless.close();
        keyed.close();
        family.close();
        proxy.close();
        primary.close();
    }
}
