package io.github.mysqlexactlyonce.benchmark;

import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Runs a workload's entrants in turn, checks that they agree, and compares their median laps. */
final class Race implements Measurement {
    private static final double WARM_UP_SHARE = 0.1;

    private final Workload workload;
    private final Map<Entrant, Workload> field = new LinkedHashMap<>();
    private final Map<Entrant, List<Timing>> laps = new LinkedHashMap<>();

    Race(Workload workload) {
        this.workload = workload;
        workload.entrants.forEach(entrant -> field.put(entrant, workload));
        workload.yardsticks.keySet().forEach(other -> field.put(other.entrants.get(0), other));
    }

    @Override
    public Result measure(Bench bench) throws Exception {
        warmUp(bench);
        String agreed = null;
        for (int round = 0; round < bench.rounds * workload.lapsPerRound; round++) {
            for (Entrant entrant : field.keySet()) {
                if (round >= workload.lapsPerRound && entrant.isPeer && !entrant.equals(peers().get(0))) {
                    continue;
                }
                System.out.printf("  %-36s", entrant);
                Timing timing = bench.time(field.get(entrant), entrant, 1);
                System.out.println(timing);
                if (agreed != null && !agreed.equals(timing.outcome)) {
                    throw new IllegalStateException(
                            "The results differ: " + entrant + " has " + timing.outcome + ", earlier laps " + agreed);
                }
                agreed = timing.outcome;
                laps.computeIfAbsent(entrant, first -> new ArrayList<>()).add(timing);
            }
        }
        return compare();
    }

    /** The peer runs the same code at each of its settings, so one of them is enough. */
    private void warmUp(Bench bench) throws Exception {
        boolean peerIsWarm = false;
        for (Entrant entrant : field.keySet()) {
            if (!entrant.isPeer || !peerIsWarm) {
                bench.time(field.get(entrant), entrant, WARM_UP_SHARE);
            }
            peerIsWarm |= entrant.isPeer;
        }
    }

    /** The peer's settings, the fastest so far first. After the first round only that one runs. */
    private List<Entrant> peers() {
        return workload.entrants.stream()
                .filter(entrant -> entrant.isPeer)
                .sorted(comparingDouble(entrant -> median(entrant).seconds))
                .collect(toList());
    }

    private Result compare() {
        List<Timing> peers = peers().stream().map(this::median).collect(toList());
        var result = new Result();
        for (Entrant entrant : workload.entrants) {
            if (!entrant.isPeer && !peers.isEmpty()) {
                var comparison = new Result.Comparison(median(entrant), peers, entrant.goal);
                System.out.printf("  %s: %.2fx (goal %.1fx)%n", entrant.label, comparison.ratio(), entrant.goal);
                result.comparisons.add(comparison);
            }
        }
        Timing ours = median(workload.entrants.get(0));
        workload.yardsticks.forEach((other, goal) -> {
            Timing theirs = median(other.entrants.get(0));
            double part = theirs.seconds / ours.seconds;
            result.found(
                    workload.name + " beside " + other.name,
                    String.format(
                            "%.0f%%: %,.0f/s at a CPU of %s, against %,.0f/s at %s",
                            100 * part,
                            ours.rowsPerSecond(),
                            ours.cpuPerRow(),
                            theirs.rowsPerSecond(),
                            theirs.cpuPerRow()),
                    String.format("%.0f%%%s", 100 * goal, part >= goal ? "" : ", not met"));
        });
        return result;
    }

    private Timing median(Entrant entrant) {
        List<Timing> own = laps.get(entrant);
        own.sort(comparingDouble(timing -> timing.seconds));
        return own.get(own.size() / 2);
    }
}
