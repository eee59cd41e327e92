package io.github.mysqlexactlyonce.pipeline;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.mysqlexactlyonce.testing.CatalogSession;
import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.TcpProxy;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.flink.cdc.common.data.GenericArrayData;
import org.apache.flink.cdc.common.data.binary.BinaryStringData;
import org.apache.flink.cdc.common.event.*;
import org.apache.flink.cdc.common.event.CreateTableEvent;
import org.apache.flink.cdc.common.event.DataChangeEvent;
import org.apache.flink.cdc.common.event.OperationType;
import org.apache.flink.cdc.common.schema.Schema;
import org.apache.flink.cdc.common.types.DataTypes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CopyITCase extends PipelineCase {
    @Test
    void logsInWithAPasswordFile(@TempDir Path secrets) throws Exception {
        pipeline.options.remove("password");
        pipeline.options.put(
                "password-file",
                Files.writeString(secrets.resolve("password"), db.password()).toString());
        log.insert(create("t"), 1);
        runToTheEnd();
        assertThat(db.rows("SELECT id FROM t")).containsExactly("1");
    }

    @Test
    void valuesTakeTheTypesOfTheTargetsColumns() throws Exception {
        db.execute("CREATE TABLE t (id INT PRIMARY KEY, bits BIT(12), tags SET('a', 'b'), list JSON, place GEOMETRY)");
        log.add(new CreateTableEvent(
                table("t"),
                Schema.newBuilder()
                        .physicalColumn("id", DataTypes.INT())
                        .physicalColumn("bits", DataTypes.BINARY(2))
                        .physicalColumn("tags", DataTypes.ARRAY(DataTypes.STRING()))
                        .physicalColumn("list", DataTypes.ARRAY(DataTypes.STRING()))
                        .physicalColumn("place", DataTypes.STRING())
                        .primaryKey("id")
                        .build()));
        log.insert(
                table("t"),
                1,
                new byte[] {2, 1},
                "a,b",
                new GenericArrayData(new Object[] {BinaryStringData.fromString("x"), null}),
                "{\"coordinates\":[[1,2],[3,4.5]],\"type\":\"LineString\",\"srid\":3857}");
        log.insert(table("t"), 2, null, null, null, "no geometry");
        pipeline.options.put("sink.dead-letter-table", "dead");
        runToTheEnd();
        assertThat(db.rows("SELECT bits + 0, tags, list, ST_AsText(place), ST_SRID(place) FROM t"))
                .containsExactly("258|a,b|[\"x\", null]|LINESTRING(1 2,3 4.5)|3857");
        assertThat(db.rows("SELECT target_table, change_json->'$.row.id' FROM dead"))
                .containsExactly(db.name() + ".t|2");
    }

    @Test
    void aTruncateSupersedesDeadLettersAndARetriedZeroStaysAnId() throws Exception {
        db.execute("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, n TINYINT)");
        TableId t = create("t", "n");
        log.insert(t, 5, 1000);
        log.add(new TruncateTableEvent(t));
        log.insert(t, 0, 2000);
        pipeline.options.put("sink.dead-letter-table", "dead");
        runToTheEnd();
        db.execute("ALTER TABLE t MODIFY n INT");

        try (var sql = new CatalogSession(db)) {
            assertThat(sql.call("retry_dead_letters('dead')", 1, 2)).containsExactly("applied|1", "superseded|1");
        }
        assertThat(db.rows("SELECT * FROM t")).containsExactly("0|2000");
    }

    @Test
    void snapshotRowsThatShareAUniqueValueWaitForTheChangeThatPartsThem() throws Exception {
        db.execute("CREATE TABLE t (id INT PRIMARY KEY, u INT UNIQUE)");
        TableId t = create("t", "u");
        log.insert(t, 2, 7);
        start(Map.of());
        awaitRows("SELECT * FROM t", "2|7");
        log.insert(t, 1, 7);
        log.insert(t, 3, 9);
        awaitRows("SELECT * FROM t ORDER BY id", "2|7", "3|9");
        log.update(t, row(1, 7), 1, 8);
        awaitRows("SELECT * FROM t ORDER BY id", "1|8", "2|7", "3|9");
    }

    @Test
    void childrenFollowAKeyWhoseHalvesACheckpointParts() throws Exception {
        db.execute(
                "CREATE TABLE p (id INT PRIMARY KEY, v INT)",
                "CREATE TABLE c (id INT PRIMARY KEY, p INT, FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE ON UPDATE CASCADE)");
        TableId parents = create("p", "v");
        log.insert(create("c", "p"), 1, 1);
        log.insert(parents, 1, 5);
        start(Map.of());
        awaitRows("SELECT * FROM c", "1|1");

        // The source is held up for longer than an interval, so the barrier is the next thing after the delete.
        log.beforeEach = event -> {
            if (((DataChangeEvent) event).op() == OperationType.DELETE) {
                java.util.concurrent.locks.LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(500));
            }
        };
        log.delete(parents, 1, 5);
        log.insert(parents, 2, 5);
        awaitRows("SELECT * FROM p", "2|5");
        assertThat(db.rows("SELECT * FROM c")).containsExactly("1|2");
        log.delete(parents, 2, 5);
        awaitRows("SELECT * FROM c");
    }

    @Test
    void withAtomicCheckpointsAllTablesMoveTogether() throws Exception {
        db.execute("CREATE TABLE a (id INT PRIMARY KEY)", "CREATE TABLE b (id INT PRIMARY KEY, v TINYINT)");
        TableId a = create("a");
        IntStream.range(0, 5000).forEach(id -> log.insert(a, id));
        log.insert(create("b", "v"), 1, 999);
        pipeline.options.put("sink.atomic-checkpoints", "true");
        pipeline.bounded = true;
        start(Map.of("execution.checkpointing.interval", FlinkJob.UNSET));
        assertThatThrownBy(job::awaitEnd).hasStackTraceContaining("Cannot store 999 in " + db.name() + ".b");
        assertThat(db.number("SELECT COUNT(*) FROM a")).isZero();
    }

    @Test
    void anOptionThatAPipelineCannotHaveIsRefused() {
        pipeline.options.put("sink.delivery-guarantee", "at-least-once");
        assertThatThrownBy(pipeline::dataSink)
                .hasMessageContainingAll("Unsupported options", "sink.delivery-guarantee", "sink.atomic-checkpoints");
    }

    @Tag("slow")
    @Test
    void aThousandTablesShareHeapAndConnectionsAndIdleOnesCostNoStatement() throws Exception {
        Schema schema = Schema.newBuilder()
                .physicalColumn("id", DataTypes.INT())
                .physicalColumn("v", DataTypes.STRING())
                .primaryKey("id")
                .build();
        List<TableId> tables =
                IntStream.range(0, 1000).mapToObj(n -> table("many" + n)).collect(toList());
        tables.forEach(table -> log.add(new CreateTableEvent(table, schema)));
        tables.forEach(table -> IntStream.range(0, 100).forEach(id -> log.insert(table, id, "v".repeat(200))));
        TableId busy = create("busy");
        log.insert(busy, 0);
        var mentions = new AtomicInteger();
        try (var proxy = new TcpProxy(server().port())) {
            proxy.loseRepliesTo(request -> request.contains("`many") && mentions.incrementAndGet() < 0);
            pipeline.options.put("url", db.url(proxy.port()));
            start(Map.of("execution.checkpointing.interval", "2 s"));
            for (int n = 99; n < tables.size(); n += 100) {
                String name = "many" + n;
                awaitCalmly(() -> db.rows("SHOW TABLES LIKE '" + name + "'").contains(name));
            }
            for (int n = 99; n < tables.size(); n += 100) {
                String count = "SELECT COUNT(*) FROM many" + n;
                awaitCalmly(() -> {
                    assertThat(db.number("SELECT COUNT(*) FROM information_schema.processlist WHERE user = '"
                                    + db.username() + "'"))
                            .isLessThanOrEqualTo(10);
                    return rowsOrError(db, count).equals(List.of("100"));
                });
            }
            awaitRows("SELECT * FROM busy", "0");
            assertThat(db.number(tables.stream()
                            .map(table -> "(SELECT COUNT(*) FROM " + table + ")")
                            .collect(joining(" UNION ALL ", "SELECT SUM(n) FROM (", ") counts (n)"))))
                    .isEqualTo(100_000);
            System.gc();
            assertThat(ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed())
                    .isLessThan(500L << 20);

            mentions.set(0);
            log.insert(busy, 1);
            awaitRows("SELECT MAX(id) FROM busy", "1");
            log.insert(busy, 2);
            awaitRows("SELECT MAX(id) FROM busy", "2");
            assertThat(mentions).hasValue(0);
            job.close();
        }
    }

    /** Each look opens a connection, which would take much of the server's time. */
    private void awaitCalmly(Callable<Boolean> condition) {
        await(() -> {
            if (condition.call()) {
                return true;
            }
            Thread.sleep(300);
            return false;
        });
    }
}
