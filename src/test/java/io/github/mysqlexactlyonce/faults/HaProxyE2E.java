package io.github.mysqlexactlyonce.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.testing.Downloads;
import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.Loopback;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Debian's HAProxy in front of a primary and its replica. The job fails the test if it restarts. */
class HaProxyE2E extends FaultCase {
    private final MySqlServer primary = MySqlServer.start();

    @AfterEach
    void stopPrimary() {
        primary.close();
    }

    @Override
    MySqlServer server() {
        return primary;
    }

    @Test
    void thePrimaryIsKilledUnderLoadAndItsReplicaLacksTheLastCommits(@TempDir Path folder) throws Exception {
        db.execute(KEYLESS);
        int port = Loopback.freePort();
        try (MySqlServer replica = MySqlServer.start()) {
            replica.replicateFrom(primary);
            replica.execute("SET GLOBAL read_only = ON");
            Process haProxy = startHaProxy(folder, port, replica);
            try {
                job.url(db.url(port)).checkpointingByItself().start();
                try (Load load = new Load(job)) {
                    load.awaitRowsIn(db);
                    replica.catchUpWith(primary);
                    replica.stopReplicating();
                    load.awaitRowsIn(db);
                    load.time("The primary behind HAProxy is killed", primary::kill, () -> {
                        replica.execute("SET GLOBAL read_only = OFF");
                        return db.on(replica);
                    });
                }
                awaitEachOnce(db.on(replica));
                assertThat(job.metric("replayedBatches")).isPositive();
                job.cancel();
            } finally {
                haProxy.destroyForcibly().waitFor();
            }
        }
    }

    private Process startHaProxy(Path folder, int port, MySqlServer replica) throws IOException {
        Path usr = Downloads.debian("haproxy", "haproxy liblua5.3-0 libopentracing1 libopentracing-c-wrapper0")
                .resolve("usr");
        Path settings = Files.write(
                folder.resolve("haproxy.cfg"),
                List.of(
                        "listen mysql",
                        "  bind 127.0.0.1:" + port,
                        "  maxconn 100",
                        "  timeout connect 1s",
                        "  timeout client 5m",
                        "  timeout server 5m",
                        "  default-server check inter 500ms fall 2 on-marked-down shutdown-sessions",
                        "  server primary 127.0.0.1:" + primary.port(),
                        "  server replica 127.0.0.1:" + replica.port() + " backup"));
        var command = new ProcessBuilder(
                usr.resolve("sbin/haproxy").toString(), "-db", "-n", "100", "-f", settings.toString());
        command.environment().put("LD_LIBRARY_PATH", Downloads.libraries(usr) + ":" + usr.resolve("lib"));
        Path log = folder.resolve("log");
        Process process =
                command.redirectErrorStream(true).redirectOutput(log.toFile()).start();
        FlinkJob.await(() -> {
            assertThat(process.isAlive()).as(Files.readString(log)).isTrue();
            return Loopback.isListening(port);
        });
        return process;
    }
}
