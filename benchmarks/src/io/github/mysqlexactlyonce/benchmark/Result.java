package io.github.mysqlexactlyonce.benchmark;

import java.util.ArrayList;
import java.util.List;

/** What one measurement found, as it is kept in results.json. */
final class Result {
    final List<Comparison> comparisons = new ArrayList<>();
    final List<Finding> findings = new ArrayList<>();
    String conditions;

    Result found(String what, String value, String goal) {
        System.out.printf("  %s: %s%n", what, value);
        findings.add(new Finding(what, value, goal));
        return this;
    }

    /** Ours beside the peer at each of its settings, fastest first. */
    static final class Comparison {
        final Timing ours;
        final List<Timing> peers;
        final double goal;

        Comparison(Timing ours, List<Timing> peers, double goal) {
            this.ours = ours;
            this.peers = peers;
            this.goal = goal;
        }

        double ratio() {
            return peers.get(0).seconds / ours.seconds;
        }

        boolean meetsGoal() {
            return ratio() >= goal;
        }
    }

    /** A figure that is not a race. */
    static final class Finding {
        final String what;
        final String value;
        final String goal;

        Finding(String what, String value, String goal) {
            this.what = what;
            this.value = value;
            this.goal = goal;
        }
    }
}
