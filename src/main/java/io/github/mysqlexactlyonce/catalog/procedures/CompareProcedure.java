package io.github.mysqlexactlyonce.catalog.procedures;

import io.github.mysqlexactlyonce.catalog.compare.Difference;
import io.github.mysqlexactlyonce.catalog.compare.TableComparison;
import io.github.mysqlexactlyonce.mysql.Access;
import io.github.mysqlexactlyonce.mysql.ConnectionOptions;
import io.github.mysqlexactlyonce.mysql.schema.DefinitionReader;
import io.github.mysqlexactlyonce.mysql.schema.Listings;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.mysql.sql.TypedNames;
import io.github.mysqlexactlyonce.table.CatalogClient;
import io.github.mysqlexactlyonce.target.bookkeeping.OwnTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;
import org.apache.flink.util.Preconditions;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;

/** Lists the differences between a table or a database and its copy. */
@Internal
public final class CompareProcedure implements Procedure {
    private final ConnectionOptions connection;
    private final Function<String, Optional<ConnectionOptions>> catalogs;

    CompareProcedure(ConnectionOptions connection, Function<String, Optional<ConnectionOptions>> catalogs) {
        this.connection = connection;
        this.catalogs = catalogs;
    }

    /** The copy's server is named by a catalog, so that the statement holds no password. */
    @DataTypeHint("ROW<table_name STRING, problem STRING, row_key STRING, detail STRING>")
    public Row[] call(
            ProcedureContext context,
            @ArgumentHint(name = "source") String source,
            @ArgumentHint(name = "target") String target,
            @ArgumentHint(name = "target_catalog", isOptional = true) @Nullable String targetCatalog,
            @ArgumentHint(name = "max_rows", isOptional = true) @Nullable Integer maxRows) {
        return Procedures.run("compare the two", () -> {
            List<String> sourceName = name("source", source);
            List<String> copyName = name("target", target);
            Preconditions.checkArgument(
                    sourceName.size() == copyName.size(),
                    "Name either two databases, or two tables as database.table.");
            ConnectionOptions other =
                    Procedures.given(targetCatalog).map(this::catalog).orElse(connection);
            Preconditions.checkArgument(
                    !sourceName.equals(copyName) || !other.addresses().equals(connection.addresses()),
                    "They are one and the same. Name the catalog of the copy's server in target_catalog.");
            ExecutorService secondThread =
                    Executors.newSingleThreadExecutor(new ExecutorThreadFactory("mysql-exactly-once-compare"));
            try (CatalogClient sourceServer = new CatalogClient(connection, Access.READ);
                    CatalogClient copyServer = new CatalogClient(other, Access.READ)) {
                return new Run(sourceServer, copyServer, secondThread, Procedures.maxRows(maxRows))
                        .compare(sourceName, copyName);
            } finally {
                secondThread.shutdownNow();
            }
        });
    }

    /** The message repeats nothing, since a URL with its password may have been typed here. */
    private ConnectionOptions catalog(String name) {
        return catalogs.apply(TypedNames.unquote(name))
                .orElseThrow(() -> new IllegalArgumentException(
                        "No mysql-exactly-once catalog of the name in target_catalog is open in this session. Create one for the copy's server;"
                                + " if it is in a catalog store, use it once."));
    }

    private static List<String> name(String argument, String typed) {
        List<String> parts = TypedNames.parts(Procedures.required(argument, typed));
        Preconditions.checkArgument(
                parts.size() <= 2 && !parts.contains("") && !typed.contains("://"),
                "Write %s as database or database.table, with backticks around a name that holds a dot.",
                argument);
        return parts;
    }

    /** One call. */
    private static final class Run {
        private final CatalogClient sourceServer;
        private final CatalogClient copyServer;
        private final ExecutorService secondThread;
        private final int maxRows;
        private final List<Row> rows = new ArrayList<>();

        Run(CatalogClient sourceServer, CatalogClient copyServer, ExecutorService secondThread, int maxRows) {
            this.sourceServer = sourceServer;
            this.copyServer = copyServer;
            this.secondThread = secondThread;
            this.maxRows = maxRows;
        }

        List<Row> compare(List<String> source, List<String> copy) throws IOException {
            if (source.size() == 2) {
                compareTables(new TableName(source.get(0), source.get(1)), new TableName(copy.get(0), copy.get(1)));
            } else {
                compareDatabases(source.get(0), copy.get(0));
            }
            return rows;
        }

        private void compareDatabases(String source, String copy) throws IOException {
            List<String> tables = tables(sourceServer, source, "source");
            List<String> copies = tables(copyServer, copy, "copy");
            for (String table : tables) {
                // A server may keep all names in lower case.
                Optional<String> counterpart = copies.contains(table)
                        ? Optional.of(table)
                        : copies.stream()
                                .filter(name -> name.equalsIgnoreCase(table) && !tables.contains(name))
                                .findFirst();
                if (counterpart.isPresent()) {
                    copies.remove(counterpart.get());
                    compareTables(new TableName(source, table), new TableName(copy, counterpart.get()));
                } else {
                    add(table, new Difference(Difference.Problem.MISSING, null, "The copy lacks the table."));
                }
            }
            copies.forEach(table ->
                    add(table, new Difference(Difference.Problem.EXTRA, null, "Only the copy has the table.")));
        }

        private void compareTables(TableName source, TableName copy) throws IOException {
            new TableComparison(
                            sourceServer,
                            definition(sourceServer, source, "source"),
                            copyServer,
                            definition(copyServer, copy, "copy"),
                            secondThread)
                    .differences(maxRows)
                    .forEach(difference -> add(source.table(), difference));
        }

        private void add(String table, Difference difference) {
            rows.add(Row.of(
                    table, difference.problem.name().toLowerCase(Locale.ROOT), difference.key, difference.detail));
        }

        /** Without views, and without the tables that sinks keep for themselves. */
        private static List<String> tables(CatalogClient server, String database, String side) throws IOException {
            return server.ask(session -> {
                if (!Listings.hasDatabase(session, database)) {
                    throw new IOException("The " + side + "'s account sees no database " + database
                            + ". A table is named as database.table.");
                }
                List<String> tables = new ArrayList<>(Listings.tables(session, database, false));
                tables.removeAll(Listings.tables(session, database, true));
                OwnTable.allOwnIn(session, database).forEach(own -> tables.remove(own.table()));
                return tables;
            });
        }

        private static TableDefinition definition(CatalogClient server, TableName table, String side)
                throws IOException {
            return server.ask(session -> Listings.hasTable(session, table)
                            ? DefinitionReader.read(session, table)
                            : Optional.<TableDefinition>empty())
                    .orElseThrow(() -> new IOException("The " + side + "'s account sees no table " + table + "."));
        }
    }
}
