package io.github.mysqlexactlyonce.catalog.procedures;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.TableChange;
import io.github.mysqlexactlyonce.journal.Json;
import io.github.mysqlexactlyonce.journal.Stage;
import io.github.mysqlexactlyonce.mysql.Access;
import io.github.mysqlexactlyonce.mysql.ConnectionOptions;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.protocol.Unapplied;
import io.github.mysqlexactlyonce.table.CatalogClient;
import io.github.mysqlexactlyonce.target.bookkeeping.DeadLetterTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** Shows the changes of a sink's complete checkpoints that MySQL lacks. */
@Internal
public final class UnappliedProcedure implements Procedure {
    private final ConnectionOptions connection;
    private final String defaultDatabase;

    UnappliedProcedure(ConnectionOptions connection, String defaultDatabase) {
        this.connection = connection;
        this.defaultDatabase = defaultDatabase;
    }

    @DataTypeHint("ROW<target_table STRING, change_json STRING, waiting BOOLEAN>")
    public Row[] call(
            ProcedureContext context,
            @ArgumentHint(name = "sink_id") String sinkId,
            @ArgumentHint(name = "database", isOptional = true) @Nullable String database,
            @ArgumentHint(name = "journal_dir", isOptional = true) @Nullable String journalDir,
            @ArgumentHint(name = "max_rows", isOptional = true) @Nullable Integer maxRows) {
        return Procedures.run("show what MySQL lacks of the sink " + sinkId, () -> {
            int most = Procedures.maxRows(maxRows);
            try (CatalogClient client = new CatalogClient(connection, Access.READ)) {
                return list(
                        StoredSink.require(
                                client,
                                context,
                                Procedures.database(database, defaultDatabase),
                                Procedures.given(journalDir),
                                Procedures.required("sink_id", sinkId)),
                        most);
            }
        });
    }

    private static List<Row> list(StoredSink sink, int most) throws IOException {
        List<Row> rows = new ArrayList<>();
        sink.unapplied().forEach(new Unapplied.Visitor() {
            @Override
            public boolean row(Stage stage, Change change) throws IOException {
                return add(
                        stage.table(),
                        DeadLetterTable.json(stage.layout(), change, Integer.MAX_VALUE),
                        change.waitedSeconds() >= 0);
            }

            @Override
            public boolean tableChange(TableName table, TableChange change) throws IOException {
                return add(table, Json.write(change), false);
            }

            /** Format version 1 stored no table's name. */
            private boolean add(TableName table, String json, boolean waits) {
                rows.add(Row.of(table.table().isEmpty() ? sink.table : table.toString(), json, waits));
                return rows.size() < most;
            }
        });
        return rows;
    }
}
