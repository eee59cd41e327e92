package io.github.mysqlexactlyonce.catalog.procedures;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.mysql.Access;
import io.github.mysqlexactlyonce.mysql.ConnectionOptions;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.table.CatalogClient;
import io.github.mysqlexactlyonce.target.bookkeeping.DeadLetterTable;
import io.github.mysqlexactlyonce.target.bookkeeping.RetryTable;
import io.github.mysqlexactlyonce.target.deadletter.LetterRetry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** Applies the dead letters that fit now and that nothing has superseded, and counts what became of all. */
@Internal
public final class RetryDeadLettersProcedure implements Procedure {
    private final ConnectionOptions connection;
    private final String defaultDatabase;

    RetryDeadLettersProcedure(ConnectionOptions connection, String defaultDatabase) {
        this.connection = connection;
        this.defaultDatabase = defaultDatabase;
    }

    @DataTypeHint("ROW<target_table STRING, outcome STRING, letters BIGINT, detail STRING>")
    public Row[] call(
            ProcedureContext context,
            @ArgumentHint(name = "dead_letter_table") String deadLetterTable,
            @ArgumentHint(name = "target_table", isOptional = true) @Nullable String targetTable) {
        return Procedures.run("retry the dead letters in " + deadLetterTable, () -> {
            TableName letters = TableName.parse(
                    "dead_letter_table",
                    Procedures.required("dead_letter_table", deadLetterTable),
                    Optional.of(defaultDatabase));
            Optional<String> only = Procedures.given(targetTable)
                    .map(typed -> TableName.parse("target_table", typed, Optional.of(letters.database()))
                            .toString());
            try (CatalogClient client = new CatalogClient(connection, Access.WRITE);
                    CatalogClient storingZero =
                            new CatalogClient(connection.withSqlMode("NO_AUTO_VALUE_ON_ZERO"), Access.WRITE)) {
                Map<RetryTable, LetterRetry> retries = new LinkedHashMap<>();
                for (RetryTable table : client.ask(session -> targets(session, letters))) {
                    if (only.map(table.target()::equals).orElse(true)) {
                        retries.put(table, new LetterRetry(table, client, storingZero));
                    }
                }
                runAll(retries.values());
                List<Row> rows = new ArrayList<>();
                for (Map.Entry<RetryTable, LetterRetry> retry : retries.entrySet()) {
                    rows.addAll(outcomes(retry.getKey().target(), retry.getValue(), client.ask(retry.getKey()::count)));
                }
                return rows;
            }
        });
    }

    private static List<RetryTable> targets(Session session, TableName letters) throws IOException {
        if (!DeadLetterTable.exists(session, letters)) {
            throw new IOException(
                    "The account sees no dead-letter table " + letters + ". Name the one in 'sink.dead-letter-table'.");
        }
        RetryTable.prune(session, letters);
        session.commit();
        return RetryTable.forEachTarget(session, letters);
    }

    /** A letter may only have lacked another, such as its parent. */
    private static void runAll(Collection<LetterRetry> retries) throws IOException {
        boolean hasProgressed = true;
        for (Collection<LetterRetry> left = retries;
                hasProgressed;
                left = left.stream()
                        .filter(retry -> retry.firstFailure().isPresent())
                        .collect(toList())) {
            hasProgressed = false;
            for (LetterRetry retry : left) {
                hasProgressed |= retry.run();
            }
        }
    }

    private static List<Row> outcomes(String table, LetterRetry retry, Map<RetryTable.State, Long> left) {
        return Stream.of(
                        Row.of(table, "applied", retry.applied(), null),
                        Row.of(
                                table,
                                "failed",
                                left.getOrDefault(RetryTable.State.OPEN, 0L),
                                retry.firstFailure().orElse(null)),
                        Row.of(table, "superseded", left.getOrDefault(RetryTable.State.SUPERSEDED, 0L), null),
                        Row.of(
                                table,
                                "unknown",
                                left.getOrDefault(RetryTable.State.UNKNOWN, 0L),
                                "Nothing recorded whether their keys changed later. Check and apply them by hand."))
                .filter(row -> row.<Long>getFieldAs(2) > 0)
                .collect(toList());
    }
}
