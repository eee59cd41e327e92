package io.github.mysqlexactlyonce.benchmark;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.reflect.TypeToken;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A folder with the latest result of each measurement: as JSON, which later runs merge into, a table and a chart. */
final class Report {
    private static final Gson JSON = new GsonBuilder()
            .setPrettyPrinting()
            .disableHtmlEscaping()
            .serializeSpecialFloatingPointValues()
            .create();

    private final Path folder;
    private final Collection<String> order;

    Report(Path folder, Collection<String> order) {
        this.folder = folder;
        this.order = order;
    }

    void record(String name, Result result) throws IOException {
        Path json = Files.createDirectories(folder).resolve("results.json");
        Map<String, Result> known = JSON.fromJson(
                Files.exists(json) ? Files.readString(json) : "{}", new TypeToken<Map<String, Result>>() {});
        known.put(name, result);
        Map<String, Result> results = new LinkedHashMap<>();
        order.stream().filter(known::containsKey).forEach(each -> results.put(each, known.get(each)));

        List<Result.Comparison> comparisons = results.values().stream()
                .flatMap(each -> each.comparisons.stream())
                .collect(toList());
        Files.writeString(json, JSON.toJson(results) + "\n");
        Files.writeString(folder.resolve("chart.svg"), Chart.of(comparisons));
        Files.writeString(
                folder.resolve("README.md"),
                "# Results\n\nWritten by `mvn -q -Pbenchmarks`. [The method](../../docs/benchmarks.md) describes each workload.\n\n"
                        + "![Speed as a multiple of flink-connector-jdbc's](chart.svg)\n"
                        + races(comparisons) + findings(results.values()) + conditions(results));
    }

    private static String races(List<Result.Comparison> comparisons) {
        var table = new StringBuilder("\n## Beside flink-connector-jdbc\n\n"
                + "CPU is in microseconds a row, as JVM + MySQL. The ratio is against the fastest settings tried.\n\n"
                + line("Workload", "Rows", "Ratio", "Goal", "Ours", "CPU", "jdbc, fastest first", "CPU of the fastest")
                + "|---|--:|--:|---|--:|--:|---|--:|\n");
        for (Result.Comparison comparison : comparisons) {
            table.append(line(
                    comparison.ours.label,
                    String.format("%,d", comparison.ours.rows),
                    String.format("%.2fx", comparison.ratio()),
                    comparison.goal == 0 ? "none" : comparison.goal + (comparison.meetsGoal() ? "x" : "x, not met"),
                    speed(comparison.ours),
                    comparison.ours.cpuPerRow(),
                    comparison.peers.stream()
                            .map(peer -> peer.label + ": " + speed(peer))
                            .collect(joining("; ")),
                    comparison.peers.get(0).cpuPerRow()));
        }
        return table.toString();
    }

    /** A job of a few rows is all start-up, so its time says more than its rate. */
    private static String speed(Timing timing) {
        return timing.rows < 100
                ? String.format("%.0f ms", timing.seconds * 1000)
                : String.format("%,.0f/s", timing.rowsPerSecond());
    }

    private static String findings(Collection<Result> results) {
        return "\n## Other yardsticks, freshness, idle cost and scaling\n\n" + line("Measurement", "Result", "Goal")
                + "|---|---|---|\n"
                + results.stream()
                        .flatMap(result -> result.findings.stream())
                        .map(finding -> line(finding.what, finding.value, finding.goal))
                        .collect(joining());
    }

    private static String conditions(Map<String, Result> results) {
        Map<String, String> names = new LinkedHashMap<>();
        results.forEach((name, result) -> names.merge(result.conditions, name, (a, b) -> a + ", " + b));
        return "\n## Conditions\n\n" + line("Workloads", "Measured on") + "|---|---|\n"
                + names.entrySet().stream()
                        .map(each -> line(each.getValue(), each.getKey()))
                        .collect(joining());
    }

    private static String line(String... cells) {
        return "| " + String.join(" | ", cells) + " |\n";
    }
}
