package io.github.mysqlexactlyonce.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TcpProxy;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.apache.flink.cdc.common.event.*;
import org.apache.flink.cdc.common.event.CreateTableEvent;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random rows and DDL on tables with foreign keys. {@code -Dseeds=1..50} tries other seeds. */
class RandomCopyITCase extends PipelineCase {
    private TestDatabase original;
    private SourceDatabase source;
    private int marks;

    static LongStream seeds() {
        String[] range = System.getProperty("seeds", "1..1").split("[.][.]", -1);
        return LongStream.rangeClosed(Long.parseLong(range[0]), Long.parseLong(range[1]));
    }

    @AfterEach
    void dropSource() throws SQLException {
        source.close();
        original.close();
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void theCopyFollowsItsSourceThroughCrashesAndARestore(long seed) throws Exception {
        snapshot(db, seed);
        start(RESTARTS);
        awaitEqual(db);
        for (int round = 0; round < 6; round++) {
            change();
            if (round % 3 == 0) {
                await(() -> log.read == log.size());
                log.crash();
            } else if (round == 1) {
                awaitEqual(db);
                var settings = new HashMap<>(RESTARTS);
                settings.put(FlinkJob.RESTORE_FROM, job.stopWithSavepoint());
                start(settings);
            }
            change();
            awaitEqual(db);
        }
    }

    @Tag("slow")
    @ParameterizedTest
    @MethodSource("seeds")
    void andThroughAKilledTargetAndALossyFailover(long seed) throws Exception {
        try (var primary = MySqlServer.start();
                var replica = MySqlServer.start();
                var proxy = new TcpProxy(primary.port())) {
            replica.replicateFrom(primary);
            TestDatabase copy = primary.newDatabase();
            pipeline = new WiredPipeline(copy.url(proxy.port()), copy.username(), copy.password());
            snapshot(copy, seed);
            start(RESTARTS);
            awaitEqual(copy);

            var killed = new AtomicBoolean();
            proxy.loseRepliesTo(request -> request.contains("ALTER TABLE") && killed.compareAndSet(false, true));
            while (!killed.get()) {
                change();
                await(() -> log.checkpointed == log.size() || killed.get());
            }
            primary.restart();
            change();
            log.crash();
            awaitEqual(copy);

            replica.execute("STOP REPLICA", "START REPLICA");
            change();
            replica.catchUpWith(primary);
            replica.execute("STOP REPLICA");
            change();
            awaitEqual(copy);
            change();
            proxy.switchTo(replica.port());
            primary.kill();
            change();
            awaitEqual(copy.on(replica));
            job.close();
        }
    }

    private void snapshot(TestDatabase copy, long seed) throws SQLException {
        original = MySqlServer.shared().newDatabase();
        source = new SourceDatabase(original, copy.name(), new Random(seed));
        source.changeRows(400);
        copy.execute(SourceDatabase.DDL);
        source.snapshotInto(log);
        log.add(new CreateTableEvent(
                TableId.tableId(copy.name(), "marks"), log.schema(TableId.tableId(copy.name(), "notes"))));
    }

    private void change() throws SQLException {
        source.changeRows(60);
        source.changeSchema();
        source.changeRows(60);
    }

    /** A last change that nothing overtakes shows that all before it have arrived. */
    private void awaitEqual(TestDatabase copy) {
        var table = TableId.tableId(copy.name(), "marks");
        log.add(new TruncateTableEvent(table));
        log.insert(table, ++marks, 0);
        await(() -> rowsOrError(copy, "SELECT id FROM marks").equals(List.of("" + marks)));
        for (String name : SourceDatabase.TABLES) {
            String query = "SELECT * FROM " + name + " ORDER BY id";
            assertThat(copy.rows(query)).as(name).isEqualTo(original.rows(query));
        }
    }
}
