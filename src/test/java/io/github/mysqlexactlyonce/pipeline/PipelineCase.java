package io.github.mysqlexactlyonce.pipeline;

import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.RootAccess;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.flink.cdc.common.event.*;
import org.apache.flink.cdc.common.event.CreateTableEvent;
import org.apache.flink.cdc.common.schema.Schema;
import org.apache.flink.cdc.common.types.DataTypes;
import org.apache.flink.core.execution.JobClient;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A pipeline from an {@link EventLog} into a database of its own. */
abstract class PipelineCase {
    static final Map<String, String> RESTARTS = Map.of(
            "restart-strategy.type",
            "fixed-delay",
            "restart-strategy.fixed-delay.attempts",
            "100",
            "restart-strategy.fixed-delay.delay",
            "20 ms");

    final EventLog log = new EventLog();
    TestDatabase db;
    WiredPipeline pipeline;
    FlinkJob job;
    JobClient client;

    MySqlServer server() {
        return MySqlServer.shared();
    }

    @BeforeEach
    void createDatabase() {
        db = server().newDatabase();
        pipeline = new WiredPipeline(db.url(), db.username(), db.password());
    }

    @AfterEach
    void stop() {
        if (job != null) {
            job.close();
        }
        db.close();
    }

    TableId table(String name) {
        return TableId.tableId(db.name(), name);
    }

    /** With an INT key {@code id}, and an INT column of each name. */
    TableId create(String name, String... columns) {
        Schema.Builder schema = Schema.newBuilder()
                .physicalColumn("id", DataTypes.INT().notNull())
                .primaryKey("id");
        Stream.of(columns).forEach(column -> schema.physicalColumn(column, DataTypes.INT()));
        log.add(new CreateTableEvent(table(name), schema.build()));
        return table(name);
    }

    void start(Map<String, String> settings) throws Exception {
        job = FlinkJob.streaming(settings);
        pipeline.addTo(job.env(), log);
        client = job.start();
    }

    void runToTheEnd() throws Exception {
        pipeline.bounded = true;
        start(Map.of());
        job.awaitEnd();
    }

    /** Fails at once if the job does. */
    void await(Callable<Boolean> condition) {
        FlinkJob.await(() -> {
            if (client.getJobExecutionResult().isDone()) {
                job.awaitEnd();
            }
            return condition.call();
        });
    }

    void awaitRows(String query, String... expected) {
        await(() -> rowsOrError(db, query).equals(List.of(expected)));
    }

    static List<String> rowsOrError(RootAccess access, String query) {
        try {
            return access.rows(query);
        } catch (IllegalStateException notYet) {
            return List.of(notYet.getMessage());
        }
    }

    static Object[] row(Object... values) {
        return values;
    }
}
