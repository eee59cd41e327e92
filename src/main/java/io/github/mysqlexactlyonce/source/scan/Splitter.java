package io.github.mysqlexactlyonce.source.scan;

import static io.github.mysqlexactlyonce.source.filter.Conditions.TRUE;

import io.github.mysqlexactlyonce.mysql.Server;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.source.BoundTable;
import io.github.mysqlexactlyonce.source.decode.Selection;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Cuts a table into splits. Dense integer keys are cut by arithmetic. Any other key is cut by stepping through its
 * index, one split at a time, while readers work on the earlier ones.
 */
final class Splitter {
    /** More splits than readers, so that they finish together. */
    private static final int SPLITS_PER_READER = 4;

    private static final long FEWEST_ROWS = 10_000;

    /** Keeps each query, with its snapshot and its metadata lock, short. */
    private static final long MOST_ROWS = 500_000;

    /** With no more values than this for each row, skew cannot make a split larger than a reader's share. */
    private static final int DENSE = SPLITS_PER_READER;

    private final Scan scan;
    private final int parallelism;

    Splitter(Scan scan, int parallelism) {
        this.scan = scan;
        this.parallelism = parallelism;
    }

    /** Cuts at least one split off {@code uncut}. */
    ScanBacklog cut(Session session, BoundTable table, ScanSplit uncut) throws IOException {
        Selection keyOnly = new Selection();
        Optional<KeyOrder> order = ScanCursor.requireSameKey(table, KeyOrder.of(table.definition(), keyOnly), uncut);
        boolean isFirstCut = uncut.number() == 0;
        if (isFirstCut && scan.partitioning().isPresent()) {
            Partitioning partitioning = scan.partitioning().get();
            return finished(
                    partitioning.ranges(session, table, scan.isLimited() ? 1 : partitioning.count(parallelism)));
        }
        if (order.isEmpty() || parallelism == 1 || scan.isLimited()) {
            return new ScanBacklog(List.of(uncut), null);
        }
        long rows = estimateRows(session, table, TRUE);
        if (isFirstCut && Math.min(rows, estimateRows(session, table, table.filter())) < 2 * FEWEST_ROWS) {
            return new ScanBacklog(List.of(uncut), null);
        }
        long splitRows = Math.max(FEWEST_ROWS, Math.min(MOST_ROWS, rows / ((long) SPLITS_PER_READER * parallelism)));
        if (isFirstCut && order.get().integerColumn().isPresent()) {
            PartitionColumn partitionColumn =
                    new PartitionColumn(table, order.get().integerColumn().get());
            List<BigDecimal> extent = partitionColumn.extent(session);
            if (!extent.isEmpty() && extent.get(1).subtract(extent.get(0)).doubleValue() <= (double) DENSE * rows) {
                return finished(partitionColumn.ranges(extent.get(0), extent.get(1), (int) (rows / splitRows)));
            }
        }
        String sql = table.select(keyOnly.expressions(), UtcConditions.translate(uncut.after(), table.definition()))
                + order.get().orderBy() + " LIMIT 1 OFFSET " + (splitRows - 1);
        List<byte[][]> last = session.query(sql, keyOnly::cells);
        if (last.isEmpty()) {
            return new ScanBacklog(List.of(uncut), null);
        }
        int number = uncut.number();
        String key = order.get().signature();
        return new ScanBacklog(
                List.of(new ScanSplit(number, order.get().upTo(last.get(0)), key, uncut.after(), false)),
                new ScanSplit(number + 1, TRUE, key, order.get().after(last.get(0)), false));
    }

    static long estimateRows(Session session, BoundTable table, String condition) throws MySqlException {
        return Server.estimateRows(session, table.select(List.of(), condition));
    }

    private static ScanBacklog finished(List<String> ranges) {
        List<ScanSplit> splits = new ArrayList<>();
        ranges.forEach(range -> splits.add(new ScanSplit(splits.size(), range, "", TRUE, false)));
        return new ScanBacklog(splits, null);
    }
}
