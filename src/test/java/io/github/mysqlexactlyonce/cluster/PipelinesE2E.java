package io.github.mysqlexactlyonce.cluster;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Runs the examples of docs/pipelines.md as they stand, but for their addresses. */
class PipelinesE2E {
    private static final String ORDERS =
            "SELECT id, customer, amount, paid, ordered_at, HEX(receipt) FROM %s.orders ORDER BY id";
    private static final String STOCK = "SELECT * FROM report.stock ORDER BY warehouse, sku";

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    @Test
    void mysqlCdcCopiesASnapshotAndChangesThroughACrashAndAnAlter() throws Exception {
        List<String> example = sqlBlocksOf("MySQL to MySQL");
        List<Path> flink = Jars.embeddedFlink("1.20.3");
        flink.addAll(Jars.alone("org.apache.flink:flink-sql-connector-mysql-cdc:3.5.0", Jars.PLAIN_DRIVER));
        try (var source = MySqlServer.startLocal("8.0", "--default-time-zone=+00:00");
                var target = MySqlServer.startLocal("8.0")) {
            source.execute(ScriptProgram.statements(example.get(0)));
            target.execute(ScriptProgram.statements(example.get(1)));
            String script =
                    example.get(2).replace("source-db", "127.0.0.1").replace("'3306'", "'" + source.port() + "'");
            Callable<Boolean> isCopied = () ->
                    target.rows(String.format(ORDERS, "report")).equals(source.rows(String.format(ORDERS, "shop")));
            source.execute(insertOrders(0));

            try (Child job = start(flink, script, target)) {
                job.await(isCopied);
                source.execute(
                        "UPDATE shop.orders SET amount = amount * 2, paid = NOT paid WHERE id % 3 = 0",
                        "DELETE FROM shop.orders WHERE id % 7 = 0");
                job.await(isCopied);
                target.execute(ScriptProgram.statements(example.get(3)));
                source.execute(insertOrders(1000), "UPDATE shop.orders SET id = -id WHERE id % 11 = 0");
                job.await(() -> target.number("SELECT COUNT(*) FROM report.orders WHERE id > 1000") > 0);
                source.execute("UPDATE shop.orders SET customer = NULL WHERE id % 5 = 0");
            }
            // A new snapshot would not bring this delete; only the binlog from the checkpoint's position does.
            source.execute("DELETE FROM shop.orders WHERE id % 13 = 0", insertOrders(2000));
            try (Child job = start(
                    flink, "SET '" + FlinkJob.RESTORE_FROM + "' = '" + lastCheckpoint() + "';" + script, target)) {
                job.await(isCopied);
            }

            assertThat(target.rows("SELECT DISTINCT status FROM report.orders")).containsExactly("new");
        }
    }

    @Test
    void upsertKafkaKeepsTheNewestVersionOfEachKey() throws Exception {
        List<String> example = sqlBlocksOf("Kafka to MySQL");
        List<Path> flink = Jars.embeddedFlink("2.2.1");
        flink.addAll(Jars.alone("org.apache.flink:flink-sql-connector-kafka:5.0.0-2.2"));
        try (var kafka = new KafkaBroker(folder);
                var target = MySqlServer.startLocal("8.4")) {
            target.execute(ScriptProgram.statements(example.get(0)));
            kafka.send(
                    "stock",
                    stock(1, "bolt", 10, 1),
                    stock(1, "bolt", 30, 3),
                    stock(1, "bolt", 20, 2),
                    stock(2, "bolt", 5, 1),
                    stock(1, "螺母", 7, 4),
                    stock(2, "nut", 8, 5),
                    stock(3, "nut", 1, 1),
                    tombstone(3, "nut"));

            try (Child job = start(flink, example.get(1).replace("kafka:9092", kafka.address()), target)) {
                job.await(
                        () -> target.rows(STOCK).equals(List.of("1|bolt|30|3", "1|螺母|7|4", "2|bolt|5|1", "2|nut|8|5")));
                // Each late message is followed by others in both partitions, whose arrival shows that it was read.
                kafka.send(
                        "stock",
                        stock(1, "螺母", 6, 3),
                        stock(2, "nut", 9, 4),
                        tombstone(2, "bolt"),
                        stock(3, "nut", 2, 2));
                kafka.send(
                        "stock",
                        IntStream.range(10, 30)
                                .mapToObj(warehouse -> stock(warehouse, "end", 0, 1))
                                .toArray(String[]::new));
                job.await(() -> target.number("SELECT COUNT(*) FROM report.stock WHERE sku = 'end'") == 20);
            }

            assertThat(target.rows(STOCK))
                    .filteredOn(row -> !row.contains("end"))
                    .containsExactly("1|bolt|30|3", "1|螺母|7|4", "2|nut|8|5", "3|nut|2|2");
        }
    }

    private Child start(List<Path> flink, String script, MySqlServer target) throws IOException {
        String local = script.replace("target-db:3306", "127.0.0.1:" + target.port())
                .replace("file:///shared/", folder.toUri().toString());
        return new Child(
                folder, "job", Child.java(folder, Child.THIS_JDK, flink, ScriptProgram.class.getName(), local));
    }

    private Path lastCheckpoint() throws IOException {
        try (Stream<Path> complete = Files.find(folder, 4, (path, attributes) -> path.endsWith("_metadata"))) {
            return complete.map(Path::getParent)
                    .max(Comparator.comparingInt(path ->
                            Integer.parseInt(path.getFileName().toString().substring("chk-".length()))))
                    .orElseThrow();
        }
    }

    private static List<String> sqlBlocksOf(String heading) throws IOException {
        String page = Files.readString(Path.of("docs/pipelines.md"));
        String section = page.split("\n## " + heading, 2)[1].split("\n## ", 2)[0];
        return Pattern.compile("(?s)```sql\n(.*?)```")
                .matcher(section)
                .results()
                .map(block -> block.group(1))
                .collect(toList());
    }

    private static String insertOrders(int after) {
        return IntStream.rangeClosed(after + 1, after + 1000)
                .mapToObj(id -> String.format(
                        "(%1$d, 'O''Brien \\\\ 张 😀 %1$d', %1$d / 100, %1$d %% 2, '2024-03-10 01:59:59.123' + INTERVAL %1$d SECOND, UNHEX(MD5(%1$d)))",
                        id))
                .collect(joining(", ", "INSERT INTO shop.orders VALUES ", ""));
    }

    private static String stock(int warehouse, String sku, int quantity, int version) {
        return key(warehouse, sku) + String.format("\t{\"quantity\": %d, \"version\": %d}", quantity, version);
    }

    private static String tombstone(int warehouse, String sku) {
        return key(warehouse, sku) + "\t" + KafkaBroker.TOMBSTONE;
    }

    private static String key(int warehouse, String sku) {
        return String.format("{\"warehouse\": %d, \"sku\": \"%s\"}", warehouse, sku);
    }
}
