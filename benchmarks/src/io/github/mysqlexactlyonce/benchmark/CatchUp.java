package io.github.mysqlexactlyonce.benchmark;

import static java.util.stream.Collectors.joining;

import io.github.mysqlexactlyonce.cluster.YamlPipeline;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.flink.util.Preconditions;

/** How fast a pipeline works through a binary log, beside MySQL's own replica on the same log. */
final class CatchUp implements Measurement {
    private static final String MYSQL = "8.0";
    private static final int TABLES = 10;
    private static final int TRANSACTIONS = 60_000;
    private static final int CHANGES_PER_TRANSACTION = 5;
    private static final String[] FLAGS = {
        "--default-time-zone=+00:00", "--innodb-buffer-pool-size=1G", "--innodb-redo-log-capacity=2G"
    };
    private static final String SUMS = IntStream.range(0, TABLES)
            .mapToObj(table -> "SELECT COUNT(*), SUM(CRC32(CONCAT_WS('|', id, amount, note))) FROM shop.t" + table)
            .collect(joining(" UNION ALL "));

    @Override
    public Result measure(Bench bench) throws Exception {
        int transactions = (int) (TRANSACTIONS * bench.scale);
        double[] pipeline = new double[bench.rounds];
        double[] replica = new double[bench.rounds];
        try (var source = MySqlServer.startLocal(MYSQL, FLAGS)) {
            writeBacklog(source, transactions);
            for (int round = 0; round < bench.rounds; round++) {
                pipeline[round] = pipelineSeconds(source);
                replica[round] = replicaSeconds(source);
            }
        }
        int changes = transactions * CHANGES_PER_TRANSACTION;
        return new Result()
                .found(
                        String.format("Catching up on %,d changes to %d tables", changes, TABLES),
                        String.format(
                                "a pipeline %,.0f/s, a replica %,.0f/s",
                                changes / median(pipeline), changes / median(replica)),
                        "none");
    }

    @Override
    public String software(Bench bench) {
        return YamlPipeline.SOFTWARE + " and two MySQL " + MYSQL;
    }

    /** Each transaction inserts three rows into one table, and updates two of that table's earlier ones. */
    private static void writeBacklog(MySqlServer source, int transactions) throws SQLException {
        source.execute("SET GLOBAL sync_binlog = 0, GLOBAL innodb_flush_log_at_trx_commit = 0", "CREATE DATABASE shop");
        var random = new SplittableRandom(1);
        try (Connection connection = source.connect();
                Statement statement = connection.createStatement()) {
            for (int table = 0; table < TABLES; table++) {
                statement.execute(
                        "CREATE TABLE shop.t" + table + " (id BIGINT PRIMARY KEY, amount INT, note VARCHAR(100))");
            }
            connection.setAutoCommit(false);
            for (int i = 0; i < transactions; i++) {
                String table = "shop.t" + i % TABLES;
                int first = i / TABLES * 3;
                statement.execute(IntStream.range(first, first + 3)
                        .mapToObj(id -> "(" + id + ", 0, SHA2(" + id + ", 256))")
                        .collect(joining(", ", "INSERT INTO " + table + " VALUES ", "")));
                int updated = random.nextInt(first + 2);
                statement.execute("UPDATE " + table + " SET amount = amount + 1 WHERE id IN (" + updated + ", "
                        + (updated + 1) + ")");
                connection.commit();
            }
            statement.execute("INSERT INTO shop.t0 VALUES (-1, 0, 'the end')");
            connection.commit();
        }
    }

    /** From when the sink has started, so without the start of its JVM. */
    private static double pipelineSeconds(MySqlServer source) throws Exception {
        try (var target = MySqlServer.startLocal(MYSQL, FLAGS);
                var pipeline = new YamlPipeline(source, target)) {
            pipeline.await(
                    () -> !target.rows("SHOW DATABASES LIKE 'flink_sink'").isEmpty());
            long start = System.nanoTime();
            pipeline.await(() -> hasLastRow(target) && target.rows(SUMS).equals(source.rows(SUMS)));
            return (System.nanoTime() - start) / 1e9;
        }
    }

    private static double replicaSeconds(MySqlServer source) {
        try (var replica = MySqlServer.startLocal(MYSQL, FLAGS)) {
            long start = System.nanoTime();
            replica.replicateFrom(source);
            replica.catchUpWith(source);
            Preconditions.checkState(replica.rows(SUMS).equals(source.rows(SUMS)), "The replica differs.");
            return (System.nanoTime() - start) / 1e9;
        }
    }

    private static boolean hasLastRow(MySqlServer target) {
        return target.number("SELECT COUNT(*) FROM information_schema.tables WHERE table_schema = 'shop'") == TABLES
                && target.number("SELECT COUNT(*) FROM shop.t0 WHERE id = -1") == 1;
    }

    private static double median(double[] seconds) {
        return Arrays.stream(seconds).sorted().toArray()[seconds.length / 2];
    }
}
