package io.github.mysqlexactlyonce.benchmark;

import io.github.mysqlexactlyonce.testing.MySqlServer;
import java.io.IOException;
import java.time.LocalDate;
import java.time.ZoneOffset;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.runtime.util.Hardware;

/** What all measurements of one invocation share: the scale, the number of rounds and the server. */
final class Bench {
    static final String LARGE_BUFFER_POOL = "4G";

    final double scale = Double.parseDouble(System.getProperty("scale"));
    final int rounds = Integer.parseInt(System.getProperty("rounds"));

    private MySqlServer server;
    private String bufferPool;

    /** A lap at the given share of the workload's scaled size. */
    Lap lap(Workload workload, Entrant entrant, double share) throws IOException {
        return lapOf(workload, entrant, workload.rowsAt(scale * share));
    }

    Lap lapOf(Workload workload, Entrant entrant, long rows) throws IOException {
        if (!workload.bufferPool.equals(bufferPool)) {
            if (server != null) {
                server.close();
            }
            bufferPool = workload.bufferPool;
            server = MySqlServer.start(
                    "--innodb-buffer-pool-size=" + bufferPool,
                    "--loose-innodb-redo-log-capacity=2G",
                    "--innodb-log-file-size=1G",
                    "--max-connections=500");
        }
        server.execute("SET GLOBAL local_infile = " + entrant.hasLocalInfile);
        return new Lap(server, workload, entrant, rows);
    }

    Timing time(Workload workload, Entrant entrant, double share) throws Exception {
        try (Lap lap = lap(workload, entrant, share)) {
            return lap.run();
        }
    }

    /** What its laps run. */
    String software() {
        return "Flink " + EnvironmentInformation.getVersion() + " and MySQL "
                + server.rows("SELECT VERSION()").get(0);
    }

    /** What a reader needs to know in order to repeat a measurement. */
    String conditions(Measurement measurement) {
        return String.format(
                "%s, scale %s, %d round(s); %d cores and %d GiB shared by %s; Java %s; %s %s",
                LocalDate.now(ZoneOffset.UTC),
                scale,
                rounds,
                Hardware.getNumberCPUCores(),
                Hardware.getSizeOfPhysicalMemory() >> 30,
                measurement.software(this),
                System.getProperty("java.version"),
                System.getProperty("os.name"),
                System.getProperty("os.arch"));
    }
}
