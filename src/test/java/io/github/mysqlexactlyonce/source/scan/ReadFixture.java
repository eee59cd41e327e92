package io.github.mysqlexactlyonce.source.scan;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.github.mysqlexactlyonce.mysql.ConnectionOptions;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.source.TableClient;
import io.github.mysqlexactlyonce.source.TableRead;
import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.io.IOException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.util.ExceptionUtils;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A database for each test, and ways to read its table {@code t} with and without Flink. */
public abstract class ReadFixture {
    public final TestDatabase db = MySqlServer.shared().newDatabase();

    /** Some builds of MySQL default to utf8mb3. */
    @BeforeEach
    protected void useUtf8mb4() {
        db.execute("ALTER DATABASE CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_ai_ci");
    }

    @AfterEach
    protected void dropDatabase() {
        db.close();
    }

    /** {@code settings} alternates names and values. */
    protected Map<String, String> options(String... settings) {
        return db.options("t", settings);
    }

    protected List<String> select(String columns, String query, String... settings) throws Exception {
        try (var job = FlinkJob.batch()) {
            job.declare("t", columns, options(settings));
            return job.select(query);
        }
    }

    /** Inserts what {@code values} gives for each {@code n} from 0 to count - 1. */
    protected void fill(int count, String values) {
        db.execute("INSERT INTO t SELECT " + values + " FROM " + numbers(count));
    }

    /** A table of the numbers {@code n} from 0 to count - 1, for which not every server has a recursive query. */
    protected static String numbers(int count) {
        String digits = IntStream.range(0, 10)
                .mapToObj(digit -> "SELECT " + digit + " d")
                .collect(joining(" UNION "));
        StringJoiner sum = new StringJoiner(" + ");
        StringJoiner tables = new StringJoiner(", ");
        for (int unit = 1; unit <= count; unit *= 10) {
            sum.add(unit + " * d" + unit + ".d");
            tables.add("(" + digits + ") d" + unit);
        }
        return String.format("(SELECT %s n FROM %s HAVING n < %3$d ORDER BY n LIMIT %3$d) numbers", sum, tables, count);
    }

    protected TableRead read(String columns, String url) {
        var connection = new ConnectionOptions(url, db.username(), db.password(), Map.of(), Duration.ofSeconds(30));
        var type = (RowType)
                LogicalTypeParser.parse("ROW<" + columns + ">", getClass().getClassLoader());
        return new TableRead(connection, new TableName(db.name(), "t"), ZoneId.of("Europe/Berlin"), type, List.of());
    }

    protected static List<ScanSplit> splits(Scan scan, int parallelism) throws IOException {
        List<ScanSplit> splits = new ArrayList<>();
        try (var client = new TableClient(scan.read())) {
            var backlog = new ScanBacklog(List.of(), ScanSplit.WHOLE_TABLE);
            while (backlog.uncut != null) {
                ScanSplit uncut = backlog.uncut;
                backlog = client.call((session, table) -> new Splitter(scan, parallelism).cut(session, table, uncut));
                backlog = ScanFormats.BACKLOG.deserialize(2, ScanFormats.BACKLOG.serialize(backlog));
                splits.addAll(backlog.ready);
            }
        }
        return splits;
    }

    protected static List<RowData> rows(Scan scan, ScanSplit split) throws IOException {
        List<RowData> rows = new ArrayList<>();
        try (var client = new TableClient(scan.read());
                var cursor = new ScanCursor(scan, client, split)) {
            while (!cursor.isExhausted()) {
                cursor.next().forEach(scanned -> rows.add(scanned.row()));
            }
        }
        return rows;
    }

    protected void assertFails(ThrowingCallable action, String... words) {
        assertThat(catchThrowable(action))
                .as("the failure")
                .isNotNull()
                .satisfies(failure -> assertThat(ExceptionUtils.stringifyException(failure))
                        .contains(words)
                        .doesNotContain(db.password()));
    }
}
