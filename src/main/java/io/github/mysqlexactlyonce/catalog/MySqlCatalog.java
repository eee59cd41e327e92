package io.github.mysqlexactlyonce.catalog;

import io.github.mysqlexactlyonce.catalog.procedures.Procedures;
import io.github.mysqlexactlyonce.mysql.Access;
import io.github.mysqlexactlyonce.mysql.ConnectionPool;
import io.github.mysqlexactlyonce.mysql.schema.DefinitionReader;
import io.github.mysqlexactlyonce.mysql.schema.Listings;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.table.CatalogClient;
import io.github.mysqlexactlyonce.table.CatalogLogin;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogDatabase;
import org.apache.flink.table.catalog.CatalogDatabaseImpl;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.CatalogException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.ProcedureNotExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.procedures.Procedure;
import org.jspecify.annotations.Nullable;

/** Shows what the account can see in MySQL at the moment of each call. A view is a table without a key. */
final class MySqlCatalog extends ReadOnlyCatalog {

    private final CatalogLogin login;
    private final Map<String, Procedure> procedures;
    private @Nullable CatalogClient client;

    MySqlCatalog(String name, String defaultDatabase, CatalogLogin login) {
        super(name, defaultDatabase);
        this.login = login;
        this.procedures = Procedures.of(login, defaultDatabase);
    }

    @Override
    public void open() {
        boolean opened = false;
        try {
            if (!databaseExists(getDefaultDatabase())) {
                throw new CatalogException(String.format(
                        "The account sees no database %s at %s; it sees %s. Correct 'default-database'.",
                        getDefaultDatabase(), login.connection(), listDatabases()));
            }
            login.open();
            opened = true;
        } finally {
            if (!opened) {
                close();
            }
        }
    }

    @Override
    public synchronized void close() {
        login.close();
        if (client != null) {
            client.close();
            client = null;
        }
    }

    @Override
    public List<String> listDatabases() {
        return ask(Listings::databases);
    }

    @Override
    public boolean databaseExists(String database) {
        return ask(session -> Listings.hasDatabase(session, database));
    }

    @Override
    public CatalogDatabase getDatabase(String database) throws DatabaseNotExistException {
        requireDatabase(database);
        return new CatalogDatabaseImpl(new HashMap<>(), null);
    }

    @Override
    public List<String> listTables(String database) throws DatabaseNotExistException {
        requireDatabase(database);
        return ask(session -> Listings.tables(session, database, false));
    }

    @Override
    public List<String> listViews(String database) throws DatabaseNotExistException {
        requireDatabase(database);
        return ask(session -> Listings.tables(session, database, true));
    }

    @Override
    public boolean tableExists(ObjectPath path) {
        return ask(session -> Listings.hasTable(session, tableName(path)));
    }

    @Override
    public CatalogBaseTable getTable(ObjectPath path) throws TableNotExistException {
        if (!tableExists(path)) {
            throw new TableNotExistException(getName(), path);
        }
        return ask(session -> DefinitionReader.read(session, tableName(path)))
                .map(definition -> CatalogTables.of(definition, login))
                .orElseThrow(() -> new TableNotExistException(getName(), path));
    }

    @Override
    public List<String> listProcedures(String database) throws DatabaseNotExistException {
        if (database.equals(Procedures.DATABASE)) {
            return List.copyOf(procedures.keySet());
        }
        requireDatabase(database);
        return List.of();
    }

    @Override
    public Procedure getProcedure(ObjectPath path) throws ProcedureNotExistException {
        return Optional.ofNullable(procedures.get(path.getObjectName().toLowerCase(Locale.ROOT)))
                .filter(found -> path.getDatabaseName().equals(Procedures.DATABASE))
                .orElseThrow(() -> new ProcedureNotExistException(getName(), path));
    }

    private void requireDatabase(String database) throws DatabaseNotExistException {
        if (!databaseExists(database)) {
            throw new DatabaseNotExistException(getName(), database);
        }
    }

    private static TableName tableName(ObjectPath path) {
        return new TableName(path.getDatabaseName(), path.getObjectName());
    }

    private synchronized <T> T ask(ConnectionPool.Work<T> work) {
        if (client == null) {
            client = new CatalogClient(login.connection(), Access.READ);
        }
        try {
            return client.ask(work);
        } catch (IOException e) {
            throw CatalogClient.cannot("read the catalog " + getName(), e);
        }
    }
}
