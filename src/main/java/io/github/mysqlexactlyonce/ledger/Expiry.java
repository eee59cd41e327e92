package io.github.mysqlexactlyonce.ledger;

import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;

/** When batches were applied, roughly: enough for any job to tell which have been kept for long enough. */
final class Expiry {
    private static final int STEPS_PER_RETENTION = 8;

    /** By this time, the batches up to this sequence number had been applied. */
    private final TreeMap<Long, Long> appliedBy = new TreeMap<>();

    private long retentionMillis;

    /** The sink goes back to this batch, so the later sequence numbers will be applied anew. */
    void goBackTo(long sequence) {
        appliedBy.replaceAll((time, reached) -> Math.min(reached, sequence));
    }

    void applied(long sequence, long now, Duration retention) {
        retentionMillis = retention.toMillis();

        // The newest entry is exact. It only stays if it is a step away from the one before.
        Long beforeNewest = appliedBy.isEmpty() ? null : appliedBy.lowerKey(appliedBy.lastKey());
        if (beforeNewest != null && appliedBy.lastKey() - beforeNewest < retentionMillis / STEPS_PER_RETENTION) {
            appliedBy.pollLastEntry();
        }
        appliedBy.put(now, sequence);
        Long newestExpired = appliedBy.floorKey(now - retentionMillis);
        if (newestExpired != null) {
            appliedBy.headMap(newestExpired).clear();
        }
    }

    /** The batches up to this sequence number were applied at least the retention time ago. */
    long expiredUpTo(long now) {
        Map.Entry<Long, Long> expired = appliedBy.floorEntry(now - retentionMillis);
        return expired == null ? 0 : expired.getValue();
    }
}
