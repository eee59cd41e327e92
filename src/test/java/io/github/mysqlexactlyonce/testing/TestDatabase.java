package io.github.mysqlexactlyonce.testing;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** An empty database, and an account of its own that has all rights on it and no others. */
public final class TestDatabase implements RootAccess, AutoCloseable {
    private static final AtomicInteger CREATED = new AtomicInteger();

    private final MySqlServer server;
    private final int id;

    private final String name;

    private TestDatabase(MySqlServer server, int id, String name) {
        this.name = name;
        this.server = server;
        this.id = id;
    }

    static TestDatabase create(MySqlServer server) {
        int id = CREATED.incrementAndGet();
        var database = new TestDatabase(server, id, "db" + id);
        server.execute(
                "CREATE DATABASE " + database.name(),
                "CREATE USER " + database.username() + " IDENTIFIED BY '" + database.password() + "'",
                "GRANT ALL ON " + database.name() + ".* TO " + database.username());
        return database;
    }

    /** This database as a replica holds it. */
    public TestDatabase on(MySqlServer replica) {
        return new TestDatabase(replica, id, name);
    }

    /** Creates a second database for the same account, for a test whose names are stored. */
    public TestDatabase withName(String fixedName) {
        server.execute("CREATE DATABASE " + fixedName, "GRANT ALL ON " + fixedName + ".* TO " + username());
        return new TestDatabase(server, id, fixedName);
    }

    public String name() {
        return name;
    }

    public String username() {
        return "sink" + id;
    }

    /** Distinctive, so that a test can search logs and state for it. */
    public String password() {
        return "never-print-me";
    }

    public String url() {
        return url(server.port());
    }

    /** The URL through another loopback port, such as a proxy's. It already has a query string. */
    public String url(int port) {
        return MySqlServer.url(port, name());
    }

    /** The connector's required options for one table, in a map that the caller may change. */
    public Map<String, String> options(String table, String... namesAndValues) {
        Map<String, String> options = new LinkedHashMap<>();
        options.put("connector", "mysql-exactly-once");
        options.put("url", url());
        options.put("table-name", table);
        options.put("username", username());
        options.put("password", password());
        for (int i = 0; i < namesAndValues.length; i += 2) {
            options.put(namesAndValues[i], namesAndValues[i + 1]);
        }
        return options;
    }

    @Override
    public void execute(String... statements) {
        RootAccess.super.execute(
                Stream.of(statements).map(server.kind()::withOwnCollations).toArray(String[]::new));
    }

    @Override
    public Connection connect() throws SQLException {
        return server.connect(name());
    }

    @Override
    public void close() {
        if (server.isAlive()) {
            // A transaction left open should fail its test, not hang the suite.
            server.execute(
                    "SET lock_wait_timeout = 30",
                    "DROP DATABASE IF EXISTS " + name(),
                    "DROP USER IF EXISTS " + username());
        }
    }
}
