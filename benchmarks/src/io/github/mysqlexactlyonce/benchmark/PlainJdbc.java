package io.github.mysqlexactlyonce.benchmark;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.types.Row;

/** What MySQL alone can do: statements that were made before the clock starts, on four connections and without Flink. */
final class PlainJdbc {
    private static final int CONNECTIONS = 4;
    private static final int ROWS_PER_STATEMENT = 1000;
    private static final int STATEMENTS_PER_COMMIT = 20;

    /** About what two seconds bring. A sink cannot sort rows that have not come yet. */
    private static final int ROWS_SORTED_TOGETHER = 400_000;

    private final Lap lap;
    private final List<List<String>> statements =
            Stream.<List<String>>generate(ArrayList::new).limit(CONNECTIONS).collect(toList());

    PlainJdbc(Lap lap) {
        this.lap = lap;
        for (long from = 0; from < lap.rows; from += ROWS_SORTED_TOGETHER) {
            List<Row> rows = LongStream.range(from, Math.min(lap.rows, from + ROWS_SORTED_TOGETHER))
                    .mapToObj(i -> lap.changes.at(i, lap.rows))
                    .sorted(Comparator.comparingLong(row -> row.<Long>getFieldAs(0)))
                    .collect(toList());
            for (int first = 0; first < rows.size(); first += ROWS_PER_STATEMENT) {
                statements
                        .get(first * CONNECTIONS / rows.size())
                        .add(insert(rows.subList(first, Math.min(rows.size(), first + ROWS_PER_STATEMENT))));
            }
        }
    }

    private static String insert(List<Row> rows) {
        return rows.stream()
                .map(row -> IntStream.range(0, row.getArity())
                        .mapToObj(row::getField)
                        .map(value -> value instanceof Number ? value.toString() : "'" + value + "'")
                        .collect(joining(",", "(", ")")))
                .collect(joining(",", "INSERT INTO t (" + Shape.ORDER_NAMES + ") VALUES ", ""));
    }

    void run() throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(CONNECTIONS);
        try {
            for (Future<Void> sent : threads.invokeAll(statements.stream()
                    .<Callable<Void>>map(own -> () -> send(own))
                    .collect(toList()))) {
                sent.get();
            }
        } finally {
            threads.shutdown();
        }
    }

    private Void send(List<String> own) throws SQLException {
        try (Connection connection = DriverManager.getConnection(
                        lap.db.url() + "&useLocalSessionState=true", lap.db.username(), lap.db.password());
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            statement.setEscapeProcessing(false);
            for (int i = 0; i < own.size(); i++) {
                statement.execute(own.get(i));
                if ((i + 1) % STATEMENTS_PER_COMMIT == 0) {
                    connection.commit();
                }
            }
            connection.commit();
        }
        return null;
    }
}
