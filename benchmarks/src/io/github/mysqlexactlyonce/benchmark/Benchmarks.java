package io.github.mysqlexactlyonce.benchmark;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Runs the measurements that {@code -Dworkloads} names, or all. One that fails does not stop the rest. */
public final class Benchmarks {
    private Benchmarks() {}

    public static void main(String[] args) {
        Locale.setDefault(Locale.ROOT);
        Map<String, Measurement> all = measurements();
        String asked = System.getProperty("workloads");
        List<String> names = asked.isEmpty() ? List.copyOf(all.keySet()) : List.of(asked.split(",", -1));
        if (!all.keySet().containsAll(names)) {
            System.err.println("Cannot run " + asked + ". Choose from " + String.join(",", all.keySet()));
            System.exit(2);
        }

        var bench = new Bench();
        Path folder = Path.of(System.getProperty("results"));
        var report = new Report(folder, all.keySet());
        List<String> failed = new ArrayList<>();
        long started = System.nanoTime();
        for (int i = 0; i < names.size(); i++) {
            String name = names.get(i);
            System.out.printf("[%d/%d, %.0f s] %s%n", i + 1, names.size(), (System.nanoTime() - started) / 1e9, name);
            try {
                Result result = all.get(name).measure(bench);
                result.conditions = bench.conditions(all.get(name));
                report.record(name, result);
            } catch (Exception | AssertionError e) {
                e.printStackTrace();
                failed.add(name);
            }
        }
        System.out.println(
                "Results are in " + folder + (failed.isEmpty() ? "" : ", but for these, which failed: " + failed));
        System.exit(failed.isEmpty() ? 0 : 1);
    }

    private static Map<String, Measurement> measurements() {
        Map<String, Measurement> all = new LinkedHashMap<>();
        Workloads.ALL.forEach(workload -> all.put(workload.name, new Race(workload)));
        all.put("freshness", new Freshness());
        all.put("catch-up", new CatchUp());
        all.put("idle", new Idle());
        all.put("10x-rows", Scaling.ROWS);
        all.put("10x-keys", Scaling.KEYS);
        all.put("10x-interval", Scaling.CHECKPOINT_INTERVAL);
        all.put("10x-parallelism", Scaling.PARALLELISM);
        return all;
    }
}
