package io.github.mysqlexactlyonce.sink;

import static java.util.stream.Collectors.joining;

import io.github.mysqlexactlyonce.journal.SinkState;
import io.github.mysqlexactlyonce.ledger.Owner;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.protocol.CommitProtocol;
import io.github.mysqlexactlyonce.protocol.CommitResources;
import io.github.mysqlexactlyonce.protocol.CommitSettings;
import io.github.mysqlexactlyonce.protocol.Goal;
import io.github.mysqlexactlyonce.protocol.LaneRunner;
import io.github.mysqlexactlyonce.protocol.Throughput;
import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import io.github.mysqlexactlyonce.target.ApplyMetrics;
import io.github.mysqlexactlyonce.target.MySqlDestination;
import io.github.mysqlexactlyonce.target.encoding.InputFields;
import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.util.FileUtils;

/** What the maker and the readers of the stored samples share. */
final class Samples {
    /** The version that this release writes. */
    static final int VERSION = 2;

    static final String CREATE_TABLE = "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, seat INT UNIQUE,"
            + " note VARCHAR(20), amount DECIMAL(6,2), data VARBINARY(2)) AUTO_INCREMENT=100 CHARSET utf8mb4";

    static final String CREATE_NUMBERS = "CREATE TABLE t (n BIGINT)";

    private Samples() {}

    static Path stored(int version) {
        return Path.of("src/test/resources/format-" + version);
    }

    /** Where the sample's state says that its journal is. The path is relative. */
    static String journal(int version) {
        return "target/format-" + version + "-journal";
    }

    static SinkSpec spec(TestDatabase db) {
        RowType row = (RowType) LogicalTypeParser.parse(
                "ROW<id INT, seat INT, note STRING, amount DECIMAL(6,2), data BYTES>", Samples.class.getClassLoader());
        var fields = new InputFields(row, List.of(0, 1, 2, 3, 4), InputFields.NO_OPERATION, ZoneOffset.UTC);
        return SinkParts.spec(
                db, "", Configuration.fromMap(Map.of("sink.previous-table-names", "shop.t")), fields, List.of("id"));
    }

    /** In transactions of three changes. */
    static void commit(TestDatabase db, SinkState committable, String run, LaneRunner lanes) throws IOException {
        try (var destination = MySqlDestination.withLedger(
                spec(db).target(), committable.sinkId(), 1, new ApplyMetrics(new UnregisteredMetricsGroup()))) {
            var settings = new CommitSettings(false, true, Duration.ofMinutes(15));
            var resources = new CommitResources(lanes, new Throughput(3, () -> 0), () -> 1_800_000_000_000L, null);
            new CommitProtocol(destination, new Owner(run, 0, 0, 0, "sample", run), settings, resources)
                    .commit(new Goal(committable), batch -> {});
        }
    }

    static void runInTurn(List<LaneRunner.Task> lanes, long heapBytesEach) throws IOException {
        for (var lane : lanes) {
            lane.run(() -> false);
        }
    }

    /** Starts the job of the stored savepoint, which appends the numbers from 0 to {@link #CREATE_NUMBERS}. */
    static FlinkJob startNumbersJob(TestDatabase db, int version, String savepoint) {
        var flink = FlinkJob.streaming(Map.of(FlinkJob.RESTORE_FROM, savepoint));
        Map<String, String> options = db.options("t", "sink.operator-ids", version == 1 ? "by-position" : "by-table");
        // The sample was made in a database of another name.
        options.put("sink.previous-table-names", "shop.t");
        options.put("sink.journal.dir", journal(version));
        flink.declareNumbers("numbers", 1_000_000, 50);
        flink.declare("t", "n BIGINT", options);
        flink.start("INSERT INTO t SELECT n FROM numbers");
        return flink;
    }

    /** Writes statements, one a line, that make the table and the ledger again. */
    static void dump(TestDatabase db, String createTable, Path file) throws IOException {
        List<String> statements = new ArrayList<>(List.of(createTable));
        statements.add(db.rows("SHOW CREATE TABLE flink_sink_ledger")
                .get(0)
                .split("\\|", 2)[1]
                .replaceAll("\\s+", " "));
        for (String table : List.of("t", "flink_sink_ledger")) {
            String values = db.rows("SHOW COLUMNS FROM " + table).stream()
                    .map(column -> column.contains("binary") ? "CONCAT('0x', HEX(%s))" : "QUOTE(%s)")
                    .collect(joining(", "));
            Object[] names = db.rows("SHOW COLUMNS FROM " + table).stream()
                    .map(column -> Sql.name(column.split("\\|", 2)[0]))
                    .toArray();
            db.rows("SELECT CONCAT_WS(', ', " + String.format(values, names) + ") FROM " + table)
                    .forEach(row ->
                            statements.add("INSERT INTO " + table + " VALUES (" + row.replace("\n", "\\n") + ")"));
        }
        Files.write(file, statements);
    }

    static void load(TestDatabase db, int version, String dump) throws IOException {
        db.execute(Files.readAllLines(stored(version).resolve(dump)).toArray(String[]::new));
    }

    /** Replaces the folder {@code to}. */
    static void copy(Path from, Path to) throws IOException {
        FileUtils.deleteDirectory(to.toFile());
        Files.createDirectories(to.getParent());
        try (Stream<Path> files = Files.walk(from)) {
            for (Path file : (Iterable<Path>) files::iterator) {
                Files.copy(file, to.resolve(from.relativize(file)));
            }
        }
    }
}
