package io.github.mysqlexactlyonce.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;

import com.google.errorprone.annotations.FormatMethod;
import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import org.apache.commons.io.IOUtils;
import org.apache.commons.text.StringSubstitutor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.table.api.StatementSet;

/** Runs demo/flink.sql through two job crashes and a killed MySQL, then compares the tables with the input. */
public final class Demo {
    private static final long PAYMENTS = 200_000;
    private static final int PER_SECOND = 10_000;
    private static final long KILL_MYSQL_AT = PAYMENTS * 2 / 5;
    private static final long STARTED = System.nanoTime();

    /** Static, because it must outlast the restarts. Two subtasks each count through one half of the numbers. */
    private static final Set<Long> crashesToCome = ConcurrentHashMap.newKeySet();

    private final MySqlServer server = MySqlServer.start();
    private final TestDatabase db = server.newDatabase();

    private Demo() {}

    public static void main(String[] args) throws Exception {
        // Flink's threads would keep a failed demo, and its MySQL, alive.
        Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            System.exit(1);
        });
        say("Starting MySQL");
        System.exit(new Demo().run() ? 0 : 1);
    }

    private boolean run() throws Exception {
        db.execute(statements("mysql.sql"));
        say(
                "Running src/test/resources/demo/flink.sql: %,d payments into MySQL %s",
                PAYMENTS, db.rows("SELECT VERSION()").get(0));
        writeThroughFaults();

        say("Comparing MySQL with the same queries, run again as a batch without faults");
        try (var input = FlinkJob.batch()) {
            declare(input, 0);
            boolean payments =
                    compare("payments", "receipt, account, amount", input.select("SELECT * FROM incoming_payments"));
            boolean balances = compare("balances", "*", input.select("SELECT * FROM running_balances"));
            say(
                    "%s",
                    payments && balances
                            ? "Exactly once: MySQL holds what the queries produced."
                            : "FAILED: the tables differ.");
            return payments && balances;
        }
    }

    private void writeThroughFaults() throws Exception {
        crashesToCome.addAll(List.of(PAYMENTS / 8, PAYMENTS * 3 / 8));
        try (var job = FlinkJob.streaming(Map.of(
                "execution.checkpointing.interval", "1 s",
                "restart-strategy.type", "fixed-delay",
                // None to spare: the sink has to ride out the loss of MySQL without a restart.
                "restart-strategy.fixed-delay.attempts", String.valueOf(crashesToCome.size())))) {
            Future<?> end = declare(job, PER_SECOND)
                    .execute()
                    .getJobClient()
                    .orElseThrow()
                    .getJobExecutionResult()
                    .copy()
                    .orTimeout(5, MINUTES);
            boolean killed = false;
            while (!end.isDone()) {
                if (showProgress() >= KILL_MYSQL_AT && !killed) {
                    say("!! Killing MySQL");
                    server.kill();
                    Thread.sleep(2000);
                    server.restart();
                    say("MySQL is back");
                    killed = true;
                }
                Thread.sleep(1000);
            }
            end.get();
            showProgress();
            if (!killed || !crashesToCome.isEmpty()) {
                throw new IllegalStateException("The job ended before all the faults were caused.");
            }
        }
    }

    /** Declares the script's tables and views, and returns its INSERTs as one job. */
    private StatementSet declare(FlinkJob job, int perSecond) throws Exception {
        var numbers = job.generate(PAYMENTS, perSecond, Types.LONG, Demo::countOrCrash);
        job.tables()
                .createTemporaryView(
                        "numbers", job.tables().fromDataStream(numbers).as("n"));
        StatementSet inserts = job.tables().createStatementSet();
        for (String statement : statements("flink.sql")) {
            if (statement.startsWith("INSERT")) {
                inserts.addInsertSql(statement);
            } else {
                job.run(statement);
            }
        }
        return inserts;
    }

    private static Long countOrCrash(Long n) {
        if (crashesToCome.remove(n)) {
            say("!! Crashing the Flink job; it goes back to its last checkpoint");
            throw new IllegalStateException("The demo crashes the job on purpose.");
        }
        return n;
    }

    private long showProgress() {
        long written = db.number("SELECT COUNT(*) FROM payments");
        say("[%-40s] %,7d payments in MySQL", "#".repeat((int) (40 * written / PAYMENTS)), written);
        return written;
    }

    private boolean compare(String table, String columns, List<String> expected) {
        List<String> actual = db.rows("SELECT " + columns + " FROM " + table);
        // Counted with their repeats, so that a duplicate is an extra row.
        Map<String, Integer> surplus = new HashMap<>();
        actual.forEach(row -> surplus.merge(row, 1, Integer::sum));
        expected.forEach(row -> surplus.merge(row, -1, Integer::sum));
        int extra =
                surplus.values().stream().mapToInt(count -> Math.max(count, 0)).sum();
        int missing = expected.size() - actual.size() + extra;
        say(
                "%s: %,d rows expected, %,d found, %,d missing, %,d extra",
                table, expected.size(), actual.size(), missing, extra);
        return missing == 0 && extra == 0;
    }

    private String[] statements(String file) throws IOException {
        String script = IOUtils.resourceToString("/demo/" + file, UTF_8).replaceAll("--.*", "");
        return StringSubstitutor.replace(script, db.options("")).strip().split(";\\s*");
    }

    @FormatMethod
    private static void say(String format, Object... values) {
        System.out.printf("%3d s  %s%n", (System.nanoTime() - STARTED) / 1_000_000_000, String.format(format, values));
    }
}
