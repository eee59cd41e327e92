package io.github.mysqlexactlyonce.catalog;

import io.github.mysqlexactlyonce.catalog.procedures.Procedures;
import io.github.mysqlexactlyonce.mysql.Access;
import io.github.mysqlexactlyonce.mysql.ConnectionPool;
import io.github.mysqlexactlyonce.mysql.Server;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.schema.DefinitionReader;
import io.github.mysqlexactlyonce.mysql.schema.Listings;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.table.CatalogClient;
import io.github.mysqlexactlyonce.table.CatalogLogin;
import io.github.mysqlexactlyonce.target.evolve.NewTable;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogDatabase;
import org.apache.flink.table.catalog.CatalogDatabaseImpl;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.exceptions.CatalogException;
import org.apache.flink.table.catalog.exceptions.DatabaseAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotEmptyException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.ProcedureNotExistException;
import org.apache.flink.table.catalog.exceptions.TableAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.util.StringUtils;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/** Shows what the account can see in MySQL at the moment of each call. A view is a table without a key. */
final class MySqlCatalog extends TablesOnlyCatalog {
    /** By session and name. Each session of a gateway has a class loader of its own, and must not reach another's catalogs. */
    private static final Map<List<Object>, MySqlCatalog> OPEN = new ConcurrentHashMap<>();

    private final List<Object> placeInOpen;
    private final CatalogLogin login;
    private final Map<String, Procedure> procedures;
    private @Nullable CatalogClient client;

    MySqlCatalog(String name, String defaultDatabase, CatalogLogin login, ClassLoader session) {
        super(name, defaultDatabase);
        this.login = login;
        this.placeInOpen = List.of(session, name);
        this.procedures = Procedures.of(
                login.connection(),
                defaultDatabase,
                other -> Optional.ofNullable(OPEN.get(List.<Object>of(session, other)))
                        .map(catalog -> catalog.login.connection()));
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
            OPEN.put(placeInOpen, this);
            opened = true;
        } finally {
            if (!opened) {
                close();
            }
        }
    }

    @Override
    public synchronized void close() {
        OPEN.remove(placeInOpen, this);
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
    public void createDatabase(String name, CatalogDatabase database, boolean ignoreIfExists)
            throws DatabaseAlreadyExistException {
        if (!database.getProperties().isEmpty() || !StringUtils.isNullOrWhitespaceOnly(database.getComment())) {
            throw new CatalogException(
                    "MySQL keeps neither a comment nor properties for the database " + name + ". Leave them out.");
        }
        if (!databaseExists(name)) {
            change("create the database " + name, session -> Server.createDatabase(session, name));
        } else if (!ignoreIfExists) {
            throw new DatabaseAlreadyExistException(getName(), name);
        }
    }

    @Override
    public void dropDatabase(String name, boolean ignoreIfNotExists, boolean cascade)
            throws DatabaseNotExistException, DatabaseNotEmptyException {
        if (ignoreIfNotExists && !databaseExists(name)) {
            return;
        }
        if (!listTables(name).isEmpty() && !cascade) {
            throw new DatabaseNotEmptyException(getName(), name);
        }
        if (listDatabases().stream().noneMatch(name::equalsIgnoreCase)) {
            throw new CatalogException("The database " + name + " is MySQL's own, so the catalog does not drop it.");
        }
        change(
                "drop the database " + name,
                session -> session.executeWithoutTimeout(Sql.TAG + "DROP DATABASE IF EXISTS " + Sql.name(name)));
    }

    @Override
    public void createTable(ObjectPath path, CatalogBaseTable table, boolean ignoreIfExists)
            throws TableAlreadyExistException, DatabaseNotExistException {
        if (!(table instanceof ResolvedCatalogTable)) {
            throw unsupported();
        }
        requireDatabase(path.getDatabaseName());
        if (!tableExists(path)) {
            NewTable wanted = DeclaredTables.toCreate(tableName(path), (ResolvedCatalogTable) table);
            change(
                    "create the table " + tableName(path),
                    session -> wanted.create(
                            session,
                            (statement, refusal) -> "MySQL says \"" + refusal.getMessage() + "\" to: " + statement));
        } else if (!ignoreIfExists) {
            throw new TableAlreadyExistException(getName(), path);
        }
    }

    @Override
    public void dropTable(ObjectPath path, boolean ignoreIfNotExists) throws TableNotExistException {
        if (ask(session -> Listings.tables(session, path.getDatabaseName(), true))
                .contains(path.getObjectName())) {
            throw unsupported();
        }
        if (tableExists(path)) {
            change(
                    "drop the table " + tableName(path),
                    session -> session.executeWithoutTimeout(
                            Sql.TAG + "DROP TABLE IF EXISTS " + tableName(path).quoted()));
        } else if (!ignoreIfNotExists) {
            throw new TableNotExistException(getName(), path);
        }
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

    /** The statement may be run again after a lost reply. */
    private void change(String what, ThrowingConsumer<Session, IOException> statement) {
        try (CatalogClient writer = new CatalogClient(login.connection(), Access.WRITE)) {
            writer.ask(session -> {
                statement.accept(session);
                return true;
            });
        } catch (IOException e) {
            throw CatalogClient.cannot(what, e);
        }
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
