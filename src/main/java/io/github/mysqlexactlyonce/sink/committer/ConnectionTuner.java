package io.github.mysqlexactlyonce.sink.committer;

/**
 * Finds how many connections help. Now and then it tries twice or half as many for a stretch of work, and keeps more only
 * if they are clearly faster, and fewer if they are about as fast.
 */
final class ConnectionTuner {
    private static final double GAIN_TO_KEEP_MORE = 1.15;
    private static final double PART_TO_KEEP_FEWER = 0.97;

    // A trial may slow one stretch down, so they grow rarer for as long as they change nothing.
    private static final int SHORTEST_REST = 8;
    private static final int LONGEST_REST = 64;

    private final int most;
    private int connections;
    private int settled;
    private double settledRate;
    private boolean triesMore = true;
    private int rest = SHORTEST_REST;
    private int stretchesUntilTrial;

    ConnectionTuner(int first, int most) {
        this.most = most;
        this.connections = first;
        this.settled = first;
        this.stretchesUntilTrial = first < most ? 0 : rest;
    }

    int connections() {
        return connections;
    }

    /** Takes the work a second of a stretch in which {@link #connections()} were in use. */
    void measured(double rate) {
        boolean wasTrial = connections != settled;
        if (wasTrial && rate < settledRate * (triesMore ? GAIN_TO_KEEP_MORE : PART_TO_KEEP_FEWER)) {
            turnBack();
            return;
        }
        settled = connections;
        settledRate = rate;
        rest = wasTrial ? SHORTEST_REST : rest;
        if (--stretchesUntilTrial < 0) {
            connections = triesMore ? Math.min(most, 2 * settled) : Math.max(1, settled / 2);
            if (connections == settled) {
                turnBack();
            }
        }
    }

    /** MySQL has timed out, deadlocked or gone away, which more connections may have caused and would make worse. */
    void backOff() {
        settled = Math.max(1, connections / 2);
        connections = settled;
        triesMore = true;
        stretchesUntilTrial = 1;
    }

    private void turnBack() {
        connections = settled;
        triesMore = !triesMore;
        stretchesUntilTrial = rest;
        rest = Math.min(LONGEST_REST, 2 * rest);
    }
}
