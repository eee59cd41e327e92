package io.github.mysqlexactlyonce.benchmark;

import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TcpProxy;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;

/** One entrant's run of a workload, on a fresh table and a fresh Flink cluster. */
final class Lap implements AutoCloseable {
    final Entrant entrant;
    final long rows;
    final MySqlServer server;
    final TestDatabase db;
    final FlinkJob job;
    final Map<String, String> options;

    final Workload workload;
    final Changes changes;
    private final TcpProxy proxy;

    Lap(MySqlServer server, Workload workload, Entrant entrant, long rows) throws IOException {
        this.server = server;
        this.workload = workload;
        this.entrant = entrant;
        this.rows = rows;
        changes = entrant.isPeer ? workload.peerChanges : workload.changes;
        db = server.newDatabase();
        workload.shape.create(db, rows * workload.storedRowsPerRow);
        proxy = new TcpProxy(server.port());
        proxy.delay(workload.roundTrip);
        options = entrant.options(db, workload.roundTrip.isZero() ? server.port() : proxy.port());
        job = workload.batch ? FlinkJob.batch(workload.settings) : FlinkJob.streaming(workload.settings);
        // The last lap's garbage should not be collected on this one's time.
        System.gc();
    }

    /** Times the job from its planning to its end. */
    Timing run() throws Exception {
        Callable<String> program = workload.program.prepare(this);
        if (workload.isPinned) {
            Cores.pin(server);
        }
        var meter = new Meter(server);
        String read = program.call();
        Timing timing = meter.read(entrant.label, rows);
        if (workload.isPinned) {
            Cores.unpin(server);
        }
        timing.outcome = workload.program.writes() ? workload.shape.checksum(db) : read;
        return timing;
    }

    void declareTable() {
        job.declare("t", workload.shape.flinkColumns + (entrant.isPeer ? "" : workload.ourExtraColumns), options);
    }

    /** The entrant's input. A rate of 0 means as fast as the sink takes it. */
    DataStream<Row> changes(int perSecond) {
        // Locals, so that the function does not drag this lap along when Flink serialises it.
        Changes input = changes;
        long total = rows;
        return job.generate(total, perSecond, Types.LONG, i -> i)
                .flatMap(
                        (Long i, Collector<Row> out) -> {
                            Row change = input.at(i, total);
                            if (change != null) {
                                out.collect(change);
                            }
                        },
                        job.rowType("t"));
    }

    JobClient startInsert(DataStream<Row> stream) {
        declareChanges(stream);
        return job.start("INSERT INTO t SELECT * FROM changes");
    }

    /** As the view {@code changes}, with the columns of the table {@code t}. */
    void declareChanges(DataStream<Row> stream) {
        boolean insertOnly = changes.at(1, rows).getKind() == RowKind.INSERT;
        job.tables()
                .createTemporaryView(
                        "changes",
                        job.changelog("t", stream, insertOnly ? ChangelogMode.insertOnly() : ChangelogMode.all()));
    }

    @Override
    public void close() {
        job.close();
        proxy.close();
        db.close();
        server.execute("FLUSH BINARY LOGS", "PURGE BINARY LOGS BEFORE NOW() + INTERVAL 1 DAY");
    }
}
