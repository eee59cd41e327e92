package io.github.mysqlexactlyonce.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.testing.Loopback;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;

/** A JobManager and two TaskManagers on loopback, each in the foreground of its own process. */
final class FlinkCluster implements AutoCloseable {
    private static final Pattern JOB_ID = Pattern.compile("Job ID: (\\w+)");

    private final FlinkDistribution flink;
    private final int restPort = Loopback.freePort();
    private final Child jobManager;
    private final Map<String, Child> taskManagers = new HashMap<>();

    FlinkCluster(FlinkDistribution flink, Map<String, String> overrides) throws IOException {
        this.flink = flink;
        Map<String, String> settings = new HashMap<>(Loopback.FLINK_SETTINGS);
        settings.put("web.refresh-interval", "100 ms");
        settings.put("rest.port", String.valueOf(restPort));
        settings.put("jobmanager.rpc.port", String.valueOf(Loopback.freePort()));
        settings.put("jobmanager.memory.process.size", "1g");
        settings.put("taskmanager.memory.process.size", "1536m");
        // A job spreads over both TaskManagers, and also fits on one.
        settings.put("taskmanager.numberOfTaskSlots", "3");
        settings.put("taskmanager.load-balance.mode", "SLOTS");
        // A dead process is noticed by its closed port; a slow one is given time.
        settings.put("heartbeat.interval", "1 s");
        settings.put("heartbeat.timeout", "3 min");
        settings.put("cluster.registration.error-delay", "500 ms");
        settings.put("pekko.ask.timeout", "1 min");
        settings.put("restart-strategy.type", "fixed-delay");
        settings.put("restart-strategy.fixed-delay.attempts", "20");
        settings.put("restart-strategy.fixed-delay.delay", "2 s");
        settings.put("execution.checkpointing.interval", "1 s");
        settings.putAll(overrides);
        flink.configure(settings);
        jobManager = new Child(flink.home(), "jobmanager", flink.script("jobmanager.sh", "start-foreground"));
        for (String id : List.of("first", "second")) {
            taskManagers.put(
                    id,
                    new Child(
                            flink.home(),
                            id,
                            flink.script("taskmanager.sh", "start-foreground", "-Dtaskmanager.resource-id=" + id)));
        }
    }

    /** Runs a script in a SQL client that has no plugins, and returns what it printed. */
    String sql(String script) throws IOException {
        jobManager.await(this::isReady);
        Path file = Files.writeString(Files.createTempFile(flink.home(), "script", ".sql"), script);
        ProcessBuilder client = flink.script("sql-client.sh", "-f", file.toString(), "-hist", file + ".history");
        client.environment()
                .put(
                        "FLINK_PLUGINS_DIR",
                        Files.createDirectories(flink.home().resolve("no-plugins"))
                                .toString());
        String output = new Child(flink.home(), "sql-client", client).finish();
        // The client exits with 0 after a failed statement.
        assertThat(output).doesNotContain("[ERROR]");
        return output;
    }

    /** Returns the id of the job that the script starts. */
    String submit(String script) throws IOException {
        Matcher id = JOB_ID.matcher(sql(script));
        assertThat(id.find()).as("The client prints a job id").isTrue();
        return id.group(1);
    }

    /** Waits for a condition, unless the job fails first. */
    void await(String job, Callable<Boolean> condition) {
        jobManager.await(() -> {
            if (get("jobs/" + job).path("state").asText().equals("FAILED")) {
                throw new AssertionError(get("jobs/" + job + "/exceptions").findValuesAsText("stacktrace"));
            }
            return condition.call();
        });
    }

    /** The TaskManager of each subtask of the operator whose name holds the given text. */
    List<String> taskManagersOf(String job, String operator) throws IOException {
        for (JsonNode vertex : get("jobs/" + job).path("vertices")) {
            if (vertex.path("name").asText().contains(operator)) {
                return get("jobs/" + job + "/vertices/" + vertex.path("id").asText())
                        .path("subtasks")
                        .findValuesAsText("taskmanager-id");
            }
        }
        throw new AssertionError("The job has no " + operator);
    }

    void kill(String taskManager) {
        taskManagers.remove(taskManager).close();
    }

    private boolean isReady() {
        try {
            return get("overview").path("taskmanagers").asInt() == taskManagers.size();
        } catch (IOException stillStarting) {
            return false;
        }
    }

    private JsonNode get(String resource) throws IOException {
        try (InputStream in = URI.create("http://127.0.0.1:" + restPort + "/" + resource)
                .toURL()
                .openStream()) {
            return new ObjectMapper().readTree(in);
        }
    }

    @Override
    public void close() {
        taskManagers.values().forEach(Child::close);
        jobManager.close();
    }
}
