package io.github.mysqlexactlyonce.benchmark;

import io.github.mysqlexactlyonce.testing.Downloads;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Gives the JVM and MySQL a core each, as a model of two machines. It needs Linux's taskset, and MySQL outside Docker. */
final class Cores {
    private static final String ALL = "0-" + (Runtime.getRuntime().availableProcessors() - 1);

    private Cores() {}

    static void pin(MySqlServer server) throws IOException {
        assign(server, "0", "1");
    }

    static void unpin(MySqlServer server) throws IOException {
        assign(server, ALL, ALL);
    }

    private static void assign(MySqlServer server, String jvmCores, String mysqlCores) throws IOException {
        String mysqld = Files.readString(
                        Path.of(server.rows("SELECT @@pid_file").get(0)))
                .strip();
        assign(Long.toString(ProcessHandle.current().pid()), jvmCores);
        assign(mysqld, mysqlCores);
    }

    /** Thread by thread, since {@code taskset -a} gives up at one that has just ended. */
    private static void assign(String process, String cores) throws IOException {
        Downloads.run(List.of(
                "sh",
                "-ec",
                "for thread in /proc/$0/task/*; do taskset -cp $1 ${thread##*/} || [ ! -d $thread ]; done",
                process,
                cores));
    }
}
