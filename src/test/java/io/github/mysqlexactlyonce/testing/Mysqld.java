package io.github.mysqlexactlyonce.testing;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;

/** A MySQL process and its data. It listens on one loopback port, and root has no password. */
interface Mysqld extends AutoCloseable {
    /** Starts the process on the data it had, without waiting until it answers. */
    void start() throws IOException;

    void kill();

    boolean isAlive();

    String log();

    Optional<Duration> cpuTime();

    /** Where another server reaches this one. */
    InetSocketAddress replicationAddress();

    /** Kills the process and deletes its data. */
    @Override
    void close();
}
