package io.github.mysqlexactlyonce.catalog.procedures;

import io.github.mysqlexactlyonce.journal.JournalFolder;
import io.github.mysqlexactlyonce.journal.Json;
import io.github.mysqlexactlyonce.ledger.Head;
import io.github.mysqlexactlyonce.ledger.Ledger;
import io.github.mysqlexactlyonce.mysql.Access;
import io.github.mysqlexactlyonce.mysql.ConnectionOptions;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.protocol.Unapplied;
import io.github.mysqlexactlyonce.sink.committer.Heartbeats;
import io.github.mysqlexactlyonce.table.CatalogClient;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** Deletes a finished sink's rows in the ledger and its files in the journal. */
@Internal
public final class ForgetSinkProcedure implements Procedure {
    private final ConnectionOptions connection;
    private final String defaultDatabase;

    ForgetSinkProcedure(ConnectionOptions connection, String defaultDatabase) {
        this.connection = connection;
        this.defaultDatabase = defaultDatabase;
    }

    @DataTypeHint("ROW<sink_id STRING, target_table STRING, deleted_folders INT>")
    public Row[] call(
            ProcedureContext context,
            @ArgumentHint(name = "sink_id") String sinkId,
            @ArgumentHint(name = "database", isOptional = true) @Nullable String database,
            @ArgumentHint(name = "journal_dir", isOptional = true) @Nullable String journalDir,
            @ArgumentHint(name = "force", isOptional = true) @Nullable Boolean force) {
        return Procedures.run("forget the sink " + sinkId, () -> {
            try (CatalogClient client = new CatalogClient(connection, Access.WRITE)) {
                StoredSink sink = StoredSink.require(
                        client,
                        context,
                        Procedures.database(database, defaultDatabase),
                        Procedures.given(journalDir),
                        Procedures.required("sink_id", sinkId));
                requireDead(sink);
                if (!Objects.requireNonNullElse(force, false)) {
                    requireFinished(sink);
                }
                client.ask(session -> forget(session, sink));
                return List.of(Row.of(sink.id, sink.table, sink.folders.size()));
            }
        });
    }

    /** It watches for a heartbeat, since this clock may differ from the job's. */
    private static void requireDead(StoredSink sink) throws IOException {
        if (sink.hasFinished() && !sink.isAlive().orElse(false)) {
            return;
        }
        Optional<JournalFolder> folder = sink.ownersFolder();
        if (folder.isPresent() && !Heartbeats.isDead(List.of(folder.get()), () -> true)) {
            throw new IOException("It is alive in " + sink.head.owner() + ". Stop that job first.");
        }
        if (folder.isEmpty() && sink.hasJustCommitted()) {
            throw new IOException("It may be alive: " + sink.head.owner()
                    + " has just committed, and this client sees none of its files."
                    + " Pass journal_dir, or stop that job and wait a minute.");
        }
    }

    private static void requireFinished(StoredSink sink) throws IOException {
        Unapplied unapplied;
        try {
            unapplied = sink.unapplied();
        } catch (IOException e) {
            throw new IOException(e.getMessage() + " If its job has ended for good, pass `force` => true.", e);
        }
        if (!unapplied.isEmpty()) {
            throw new IOException(String.format(
                    "MySQL lacks up to %d of its changes, which the procedure unapplied shows. Restore its job, or run the next one on"
                            + " this table and journal. To give them up, pass `force` => true.",
                    unapplied.changesInBatches() + sink.head.waitingRows()));
        }
        if (sink.isAlive().isEmpty()) {
            throw new IOException("There is no telling whether " + sink.head.owner()
                    + " still runs. If it does not, pass `force` => true.");
        }
    }

    /** The files go first, and while the ledger is locked: without its rows, nothing would lead to them any more. */
    private static boolean forget(Session session, StoredSink sink) throws IOException {
        Optional<Head> now = new Ledger(sink.ledgerTable.slots(session, sink.id)).head();
        if (now.isPresent() && !Json.write(now.get()).equals(Json.write(sink.head))) {
            throw new IOException(
                    "It is alive: " + now.get().owner() + " has just written its ledger. Stop that job first.");
        }
        for (JournalFolder folder : sink.folders) {
            folder.deleteAll();
        }
        sink.ledgerTable.forget(session, sink.id);
        session.commit();
        return true;
    }
}
