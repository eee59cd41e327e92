package io.github.mysqlexactlyonce.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.testcontainers.DockerClientFactory;

/**
 * A real MySQL on a loopback port: in Docker where that answers, else from a {@link MySqlInstallation}. The system
 * property {@code mysql.version} chooses the version, which may also be {@code 5.7} or {@code mariadb}.
 */
public final class MySqlServer implements RootAccess, AutoCloseable {
    static final String DEFAULT_VERSION = "8.4";

    private static final String VERSION_PROPERTY = "mysql.version";

    private static final Map<String, MySqlServer> SHARED = new ConcurrentHashMap<>();

    private final ServerKind kind;
    private final int port;
    private final Mysqld mysqld;

    private MySqlServer(Optional<String> localVersion, String... extraFlags) throws IOException {
        port = Loopback.freePort();
        String version = localVersion.orElseGet(MySqlServer::chosenVersion);
        kind = ServerKind.of(version);
        List<String> flags = new ArrayList<>(kind.flags());
        flags.add("--server-id=" + port);
        flags.addAll(List.of(extraFlags));
        if (localVersion.isPresent()) {
            mysqld = new LocalMysqld(MySqlInstallation.install(version), port, flags);
        } else if (kind == ServerKind.MYSQL_8 && DockerClientFactory.instance().isDockerAvailable()) {
            mysqld = new DockerMysqld(version.isEmpty() ? DEFAULT_VERSION : version, port, flags);
        } else {
            mysqld = new LocalMysqld(MySqlInstallation.find(version), port, flags);
        }
    }

    private static String chosenVersion() {
        return System.getProperty(VERSION_PROPERTY, "");
    }

    /** What {@link #shared} and {@link #start} give. */
    public static ServerKind chosenKind() {
        return ServerKind.of(chosenVersion());
    }

    /** The JVM's common server, which trades durability for speed. Do not kill it or change its global settings. */
    public static MySqlServer shared() {
        return SHARED.computeIfAbsent(
                chosenVersion(),
                version -> start("--innodb-flush-log-at-trx-commit=0", "--sync-binlog=0", "--max-connections=500"));
    }

    /** A private server with GTIDs and MySQL's default durability. */
    public static MySqlServer start(String... mysqldFlags) {
        return start(Optional.empty(), mysqldFlags);
    }

    /** A private server of the given version that is never in Docker, so its flags may name files. */
    public static MySqlServer startLocal(String version, String... mysqldFlags) {
        return start(Optional.of(version), mysqldFlags);
    }

    private static MySqlServer start(Optional<String> localVersion, String... mysqldFlags) {
        try {
            var server = new MySqlServer(localVersion, mysqldFlags);
            server.restart();
            return server;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    ServerKind kind() {
        return kind;
    }

    public int port() {
        return port;
    }

    public TestDatabase newDatabase() {
        return TestDatabase.create(this);
    }

    /** Ends the process without warning, as a power cut would. */
    public void kill() {
        mysqld.kill();
    }

    /** Kills the server if it runs, starts it on the same port and data, and waits until it answers. */
    public void restart() {
        mysqld.kill();
        try {
            mysqld.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        FlinkJob.await(this::answers);
    }

    /** Makes this server a replica of everything that the source has done and will do. It stays writable. */
    public void replicateFrom(MySqlServer source) {
        InetSocketAddress address = source.mysqld.replicationAddress();
        execute(kind.startReplica(address.getHostString(), address.getPort()));
    }

    public void stopReplicating() {
        execute(kind.stopReplica());
    }

    /** Waits until this replica has applied all that the source has committed so far. */
    public void catchUpWith(MySqlServer source) {
        String hasCaughtUp = kind.waitFor(source.rows(kind.executed()).get(0));
        // A new replica replays the whole history, so only a wait without progress is too long.
        while (number(hasCaughtUp) != 0) {
            List<String> reached = rows(kind.executed());
            FlinkJob.await(() -> !rows(kind.executed()).equals(reached) || number(hasCaughtUp) == 0);
        }
    }

    /** The CPU time used since the last start; unknown in Docker. */
    public Optional<Duration> cpuTime() {
        return mysqld.cpuTime();
    }

    @Override
    public Connection connect() throws SQLException {
        return connect("");
    }

    Connection connect(String database) throws SQLException {
        return DriverManager.getConnection(url(port, database), "root", "");
    }

    /** Without TLS, so that a {@link TcpProxy} can read the statements. */
    static String url(int port, String database) {
        return "jdbc:mysql://127.0.0.1:" + port + "/" + database + "?sslMode=DISABLED&allowPublicKeyRetrieval=true";
    }

    private boolean answers() {
        try {
            connect().close();
            return true;
        } catch (SQLException notYet) {
            if (!mysqld.isAlive()) {
                throw new IllegalStateException("MySQL did not start:\n" + mysqld.log(), notYet);
            }
            return false;
        }
    }

    /** Kills a private server and deletes its data. The shared one lives until the JVM ends. */
    @Override
    public void close() {
        if (!SHARED.containsValue(this)) {
            mysqld.close();
        }
    }

    boolean isAlive() {
        return mysqld.isAlive();
    }
}
