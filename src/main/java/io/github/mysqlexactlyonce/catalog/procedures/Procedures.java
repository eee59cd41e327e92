package io.github.mysqlexactlyonce.catalog.procedures;

import io.github.mysqlexactlyonce.mysql.ConnectionOptions;
import io.github.mysqlexactlyonce.mysql.error.Retry;
import io.github.mysqlexactlyonce.mysql.sql.TypedNames;
import io.github.mysqlexactlyonce.table.CatalogClient;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;
import org.apache.flink.util.Preconditions;
import org.jspecify.annotations.Nullable;

/** What {@code CALL <catalog>.sys.<name>(...)} finds. A procedure runs in the client or gateway, with the catalog's account. */
@Internal
public final class Procedures {
    public static final String DATABASE = "sys";

    private static final int DEFAULT_MAX_ROWS = 1000;

    private Procedures() {}

    /** By name, in order. {@code catalogs} finds the other catalogs of the session. */
    public static Map<String, Procedure> of(
            ConnectionOptions connection,
            String defaultDatabase,
            Function<String, Optional<ConnectionOptions>> catalogs) {
        return new TreeMap<>(Map.of(
                "compare",
                new CompareProcedure(connection, catalogs),
                "sinks",
                new SinksProcedure(connection, defaultDatabase),
                "unapplied",
                new UnappliedProcedure(connection, defaultDatabase),
                "forget_sink",
                new ForgetSinkProcedure(connection, defaultDatabase),
                "retry_dead_letters",
                new RetryDeadLettersProcedure(connection, defaultDatabase)));
    }

    /** {@code what} completes "Cannot ...". */
    static Row[] run(String what, Retry.Attempt<List<Row>> body) {
        try {
            return body.run().toArray(new Row[0]);
        } catch (IOException | IllegalArgumentException e) {
            throw CatalogClient.cannot(what, e);
        }
    }

    /** Flink passes null for an argument that is left out. By position, an empty string does the same. */
    static Optional<String> given(@Nullable String argument) {
        return Optional.ofNullable(argument).map(String::strip).filter(text -> !text.isEmpty());
    }

    static String database(@Nullable String argument, String defaultDatabase) {
        return given(argument).map(TypedNames::unquote).orElse(defaultDatabase);
    }

    static String required(String name, @Nullable String argument) {
        return given(argument).orElseThrow(() -> new IllegalArgumentException("The argument " + name + " is empty."));
    }

    static int maxRows(@Nullable Integer argument) {
        Preconditions.checkArgument(argument == null || argument > 0, "max_rows must be at least 1.");
        return argument == null ? DEFAULT_MAX_ROWS : argument;
    }
}
