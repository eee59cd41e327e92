package io.github.mysqlexactlyonce.catalog.procedures;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.journal.Progress;
import io.github.mysqlexactlyonce.ledger.Head;
import io.github.mysqlexactlyonce.mysql.Access;
import io.github.mysqlexactlyonce.mysql.ConnectionOptions;
import io.github.mysqlexactlyonce.protocol.Unapplied;
import io.github.mysqlexactlyonce.table.CatalogClient;
import java.io.IOException;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** Lists the sinks whose ledger is in a database. */
@Internal
public final class SinksProcedure implements Procedure {
    private final ConnectionOptions connection;
    private final String defaultDatabase;

    SinksProcedure(ConnectionOptions connection, String defaultDatabase) {
        this.connection = connection;
        this.defaultDatabase = defaultDatabase;
    }

    @DataTypeHint(
            "ROW<sink_id STRING, target_table STRING, job_name STRING, job_id STRING, alive BOOLEAN, last_commit TIMESTAMP_LTZ(3),"
                    + " backlog_rows BIGINT, waiting_rows BIGINT, waits_for STRING>")
    public Row[] call(
            ProcedureContext context,
            @ArgumentHint(name = "database", isOptional = true) @Nullable String database,
            @ArgumentHint(name = "journal_dir", isOptional = true) @Nullable String journalDir) {
        String name = Procedures.database(database, defaultDatabase);
        return Procedures.run("list the sinks of " + name, () -> {
            try (CatalogClient client = new CatalogClient(connection, Access.READ)) {
                return StoredSink.find(client, context, name, Procedures.given(journalDir), id -> true).stream()
                        .map(SinksProcedure::describe)
                        .collect(toList());
            }
        });
    }

    private static Row describe(StoredSink sink) {
        Long backlog = null;
        String waitsFor;
        try {
            Unapplied unapplied = sink.unapplied();
            backlog = unapplied.changesInBatches();
            waitsFor = waitsFor(sink, unapplied);
        } catch (IOException unknown) {
            waitsFor = "Unknown. " + unknown.getMessage();
        }
        Head head = sink.head;
        return Row.of(
                sink.id,
                sink.table,
                head.owner().jobName(),
                head.owner().jobId(),
                sink.isAlive().orElse(null),
                head.committedAt().orElse(null),
                backlog,
                head.waitingRows(),
                waitsFor);
    }

    private static @Nullable String waitsFor(StoredSink sink, Unapplied unapplied) {
        if (unapplied.isEmpty()) {
            return null;
        }
        if (sink.isAlive().equals(Optional.of(false))) {
            return "A restore of its job, or the next job on this table and journal.";
        }
        return sink.progress()
                .flatMap(Progress::obstacle)
                .orElse(
                        unapplied.changesInBatches() > 0
                                ? "MySQL, or the sink of a related table."
                                : "Other rows, which its waiting rows depend on.");
    }
}
