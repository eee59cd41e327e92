package io.github.mysqlexactlyonce.faults;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.testutils.InMemoryReporter;

/** One Flink session cluster for all jobs of the JVM, started when first needed. */
final class SharedCluster {
    private static final InMemoryReporter METRICS = InMemoryReporter.create();

    static final MiniCluster FLINK = start();

    private SharedCluster() {}

    /** The sum over a running job's operators and subtasks, or -1 if none has the metric. */
    static long metric(JobID job, String name) {
        return metrics(job, "\\." + name + "$").stream()
                .mapToLong(metric -> metric instanceof Counter
                        ? ((Counter) metric).getCount()
                        : ((Number) ((Gauge<?>) metric).getValue()).longValue())
                .reduce(Long::sum)
                .orElse(-1);
    }

    static Collection<Metric> metrics(JobID job, String pattern) {
        return METRICS.findMetrics(job, pattern).values();
    }

    private static MiniCluster start() {
        Configuration settings = Configuration.fromMap(Map.of("rest.bind-port", "0"));
        List.of("rest.address", "rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host")
                .forEach(host -> settings.setString(host, "127.0.0.1"));
        settings.setString("taskmanager.memory.network.min", "128m");
        settings.setString("taskmanager.memory.network.max", "128m");
        METRICS.addToConfiguration(settings);
        MiniCluster cluster = new MiniCluster(new MiniClusterConfiguration.Builder()
                .setConfiguration(settings)
                .setNumSlotsPerTaskManager(16)
                .build());
        try {
            cluster.start();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
        Runtime.getRuntime()
                .addShutdownHook(new Thread(() -> cluster.closeAsync().join()));
        return cluster;
    }
}
