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

    Race(Workload workload) {
        this.workload = workload;
    }

    @Override
    public Result measure(Bench bench) throws Exception {
        warmUp(bench);
        Map<Entrant, List<Timing>> laps = new LinkedHashMap<>();
        String agreed = null;
        for (int round = 0; round < bench.rounds * workload.lapsPerRound; round++) {
            for (Entrant entrant : workload.entrants) {
                System.out.printf("  %-28s", entrant);
                Timing timing = bench.time(workload, entrant, 1);
                System.out.println(timing);
                if (agreed != null && !agreed.equals(timing.outcome)) {
                    throw new IllegalStateException(
                            "The results differ: " + entrant + " has " + timing.outcome + ", earlier laps " + agreed);
                }
                agreed = timing.outcome;
                laps.computeIfAbsent(entrant, first -> new ArrayList<>()).add(timing);
            }
        }
        return compare(laps);
    }

    /** The peer runs the same code at each of its settings, so one of them is enough. */
    private void warmUp(Bench bench) throws Exception {
        boolean peerIsWarm = false;
        for (Entrant entrant : workload.entrants) {
            if (!entrant.isPeer || !peerIsWarm) {
                bench.time(workload, entrant, WARM_UP_SHARE);
            }
            peerIsWarm |= entrant.isPeer;
        }
    }

    private Result compare(Map<Entrant, List<Timing>> laps) {
        List<Timing> peers = workload.entrants.stream()
                .filter(entrant -> entrant.isPeer)
                .map(entrant -> median(laps.get(entrant)))
                .sorted(comparingDouble(timing -> timing.seconds))
                .collect(toList());
        var result = new Result();
        for (Entrant entrant : workload.entrants) {
            if (!entrant.isPeer) {
                var comparison = new Result.Comparison(median(laps.get(entrant)), peers, entrant.goal);
                System.out.printf("  %s: %.2fx (goal %.1fx)%n", entrant.label, comparison.ratio(), entrant.goal);
                result.comparisons.add(comparison);
            }
        }
        return result;
    }

    private static Timing median(List<Timing> laps) {
        laps.sort(comparingDouble(timing -> timing.seconds));
        return laps.get(laps.size() / 2);
    }
}
