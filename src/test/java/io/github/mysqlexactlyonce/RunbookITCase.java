package io.github.mysqlexactlyonce;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.ServerKind;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;
import org.apache.flink.util.CollectionUtil;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs the opening of docs/runbook.md and then one entry, on a job that keeps running totals. SET, RESET and STOP JOB are
 * the SQL client's own statements, and are carried out here as it does. So are the commands for a shell.
 */
@Tag("slow")
class RunbookITCase {
    private static final Pattern BLOCK = Pattern.compile("(?s)```(sql|sh)\n(.*?)```");
    private static final Pattern SETTING = Pattern.compile("(RE)?SET '(.*?)'(?: = '(.*)')?");
    private static final List<String> BACKED_UP = List.of("balances", "flink_sink_ledger");
    private static final String ONE_TABLE = "Restore one table";

    /** Counts the payments of 1, so that a job which lost its state and began again is found out. */
    private static final AtomicLong PAID = new AtomicLong();

    @TempDir
    Path folder;

    private final TestDatabase db = MySqlServer.shared().newDatabase();
    private final TestDatabase restored = MySqlServer.shared().newDatabase();
    private final FlinkJob flink = FlinkJob.streaming(Map.of("parallelism.default", "1"));
    private final Map<String, String> placeholders = new HashMap<>();
    private final Deque<JobClient> running = new ArrayDeque<>();

    @BeforeEach
    void startTheJob() throws Exception {
        PAID.set(0);
        Files.writeString(folder.resolve("password"), db.password());
        placeholders.putAll(Map.of(
                "jdbc:mysql://db:3306/shop", db.url(),
                "shop.", db.name() + ".",
                "restored.", restored.name() + ".",
                "'flink'", "'" + db.username() + "'",
                "USER flink", "USER " + db.username(),
                "file:///shared/", folder.toUri().toString(),
                "/run/secrets/mysql", folder.resolve("password").toString()));
        // The first payment is too large for the table. Each later account is paid only briefly, so no gap closes by
        // itself.
        DataStream<Row> payments = flink.generate(1_000_000, 100, Types.ROW(Types.LONG, Types.INT), n -> {
            PAID.addAndGet(n == 0 ? 0 : 1);
            return n == 0 ? Row.of(-1L, 5_000_000) : Row.of(n / 7, 1);
        });
        flink.tables()
                .createTemporaryView(
                        "payments", flink.tables().fromDataStream(payments).as("account", "amount"));
        run(page().split("\n## ", -1)[0]);
    }

    @AfterEach
    void stop() {
        running.forEach(
                job -> job.cancel().exceptionally(endedMeanwhile -> null).join());
        flink.close();
        flink.tables().executeSql("DROP CATALOG IF EXISTS mysql");
        restored.close();
        db.close();
    }

    static Stream<String> entries() throws IOException {
        return Stream.of(page().split("\n## "))
                .skip(1)
                .filter(entry -> entry.contains("```sql"))
                .filter(entry -> !entry.contains("RETAIN CURRENT") || MySqlServer.chosenKind() == ServerKind.MYSQL_8)
                .map(entry -> entry.lines().findFirst().orElseThrow());
    }

    @ParameterizedTest
    @MethodSource("entries")
    void anEntryDoesWhatItSays(String title) throws Exception {
        if (title.equals(ONE_TABLE)) {
            backUp();
        }
        run(entry(title));
        switch (title) {
            case "Change a query":
                assertThat(missingPayments()).isZero();
                assertThat(db.rows("SELECT DISTINCT is_large FROM balances")).containsExactlyInAnyOrder("NULL", "0");
                break;
            case "Add a table":
                FlinkJob.await(() -> db.rows("SELECT * FROM large_payments").equals(List.of("-1|5000000.00")));
                awaitMoreRows();
                break;
            case "Rotate a password":
                db.rows("SELECT id FROM information_schema.processlist WHERE user = '" + db.username() + "'")
                        .forEach(id -> db.execute("KILL " + id));
                assertThat(missingPayments()).isZero();
                break;
            case "Retry dead letters":
                assertThat(db.rows("SELECT total FROM balances WHERE account = -1"))
                        .containsExactly("5000000.00");
                assertThat(db.rows("SELECT * FROM dead_letters")).isEmpty();
                break;
            case "Decommission a job":
                assertThat(missingPayments()).isZero();
                assertThat(db.rows("SELECT * FROM flink_sink_ledger")).isEmpty();
                try (Stream<Path> files = Files.walk(folder.resolve("checkpoints/mysql-exactly-once-journal"))) {
                    assertThat(files.filter(Files::isRegularFile)).isEmpty();
                }
                break;
            default:
                assertThat(missingPayments()).isZero();
        }
    }

    @Test
    void aTableThatIsRestoredWithoutItsLedgerRowsKeepsItsGap() throws Exception {
        backUp();
        run(entry(ONE_TABLE).replaceAll("(?m)^.*flink_sink_ledger.*;\n", ""));
        assertThat(missingPayments()).isPositive();
    }

    private long missingPayments() throws Exception {
        if (!running.isEmpty()) {
            awaitMoreRows();
            stopJob();
        }
        return PAID.get() - db.number("SELECT CAST(SUM(total) AS SIGNED) FROM balances WHERE account >= 0");
    }

    private void run(String section) throws Exception {
        for (Matcher block = BLOCK.matcher(section); block.find(); ) {
            if (block.group(1).equals("sh")) {
                runCommand(block.group(2).strip());
                continue;
            }
            List<String> statements =
                    List.of(block.group(2).replaceFirst("--.*", "").strip().split(";\\s*"));
            if (block.group(2).startsWith("-- MySQL")) {
                db.execute(statements.stream().map(this::filledIn).toArray(String[]::new));
            } else {
                for (String statement : statements) {
                    runInFlink(filledIn(statement));
                }
            }
        }
    }

    private void runInFlink(String statement) throws Exception {
        Matcher setting = SETTING.matcher(statement);
        if (setting.matches() && setting.group(1) == null) {
            flink.tables().getConfig().set(setting.group(2), setting.group(3));
        } else if (setting.matches()) {
            flink.tables().getConfig().getConfiguration().removeKey(setting.group(2));
        } else if (statement.equals("STOP JOB '<job id>' WITH SAVEPOINT")) {
            stopJob();
        } else if (statement.startsWith("INSERT")) {
            running.add(flink.start(statement));
            awaitMoreRows();
        } else {
            TableResult result = flink.tables().executeSql(statement);
            if (result.getResolvedSchema().getColumnNames().contains("alive")) {
                placeholders.put(
                        "<sink id>",
                        CollectionUtil.iteratorToList(result.collect()).get(0).getFieldAs(0));
            }
        }
    }

    private void runCommand(String command) throws IOException {
        switch (command) {
            case "mysqldump --single-transaction shop > shop.sql":
                backUp();
                break;
            case "mysql shop < shop.sql":
                BACKED_UP.forEach(table -> db.execute(
                        "DELETE FROM " + table,
                        "INSERT INTO " + table + " SELECT * FROM " + restored.name() + "." + table));
                break;
            case "echo 'new secret' > /run/secrets/mysql":
                Files.writeString(folder.resolve("password"), "new secret\n");
                break;
            default:
                // The backup is in that database already.
                assertThat(command).isEqualTo("mysql restored < shop.sql");
        }
    }

    /** Takes a consistent copy, and lets the job move past it. */
    private void backUp() {
        BACKED_UP.forEach(table -> restored.execute("CREATE TABLE " + table + " LIKE " + db.name() + "." + table));
        restored.execute(
                String.format(
                        "LOCK TABLES balances WRITE, flink_sink_ledger WRITE, %1$s.balances READ, %1$s.flink_sink_ledger READ",
                        db.name()),
                "INSERT INTO balances SELECT * FROM " + db.name() + ".balances",
                "INSERT INTO flink_sink_ledger SELECT * FROM " + db.name() + ".flink_sink_ledger");
        awaitMoreRows();
    }

    private void stopJob() throws Exception {
        JobClient job = running.remove();
        placeholders.put(
                "<savepoint>",
                job.stopWithSavepoint(false, null, SavepointFormatType.DEFAULT).get(2, MINUTES));
        job.getJobExecutionResult().get(2, MINUTES);
    }

    /** Waits for an account that is paid from now on. */
    private void awaitMoreRows() {
        long last = db.number("SELECT IFNULL(MAX(account), 0) FROM balances");
        long paid = running.size() > 1 ? 0 : PAID.get() / 7;
        FlinkJob.await(() -> db.number("SELECT IFNULL(MAX(account), 0) FROM balances") > Math.max(last, paid) + 2);
    }

    private String filledIn(String statement) {
        String filled = statement;
        for (Map.Entry<String, String> placeholder : placeholders.entrySet()) {
            filled = filled.replace(placeholder.getKey(), placeholder.getValue());
        }
        return filled;
    }

    private static String entry(String title) throws IOException {
        return page().split("\n## " + title + "\n", -1)[1].split("\n## ", -1)[0];
    }

    private static String page() throws IOException {
        return Files.readString(Path.of("docs/runbook.md"));
    }
}
