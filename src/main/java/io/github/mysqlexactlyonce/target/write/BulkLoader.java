package io.github.mysqlexactlyonce.target.write;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.RowLayout.FieldType;
import io.github.mysqlexactlyonce.mysql.Server;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.error.ErrorCode;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.TypeFamily;
import io.github.mysqlexactlyonce.mysql.sql.ByteBuilder;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import java.io.ByteArrayInputStream;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Inserts new rows with LOAD DATA LOCAL, where the server allows it. That statement turns errors into warnings, so after
 * any warning it is undone and ordinary statements take over. Loads start small and double, which bounds that waste.
 */
@Internal
public final class BulkLoader {
    private static final Logger LOG = LoggerFactory.getLogger(BulkLoader.class);

    // MySQL reserves 1, 2, 4 and so on AUTO_INCREMENT ids, so a load of one less than a power of two leaves no gap.
    private static final int FIRST_ROWS = 127;

    /** Galera may commit by itself after 10,000 rows of a load. */
    private static final int MOST_ROWS = 8191;

    /** Below this, one INSERT is quicker than a load and its three other round trips. */
    private static final int FEWEST_ROWS_LEFT = 500;

    private static final int PACKET_HEADROOM = 64 << 10;
    private static final int FEWEST_SKIPS = 16;
    private static final int MOST_SKIPS = 4096;

    private volatile boolean allowed;
    private int rowsPerLoad = FIRST_ROWS;
    private int skipsAfterAMiss = FEWEST_SKIPS;
    private int skipsLeft;

    public BulkLoader(boolean allowedByUser) {
        this.allowed = allowedByUser;
    }

    /** Inserts the first of the rows, as far as they are new and fit, and returns the rest. */
    List<Change> insertNew(Session session, Binding binding, List<Change> rows) throws MySqlException {
        if (!allowed || rows.size() < FEWEST_ROWS_LEFT || !readsAlike(binding) || !suits(session, binding) || skips()) {
            return rows;
        }
        List<Change> rest = rows;
        // Where the rows may be updates, each slice begins with a sample.
        int most = rows.get(0).kind() == Change.Kind.INSERT ? MOST_ROWS : FIRST_ROWS;
        while (rest.size() >= FEWEST_ROWS_LEFT) {
            int count = Math.min(Math.min(most, rowsPerLoad()), Integer.highestOneBit(rest.size() + 1) - 1);
            boolean isLoaded = load(session, binding, rest.subList(0, count));
            note(isLoaded);
            if (!isLoaded) {
                break;
            }
            rest = rest.subList(count, rest.size());
            most = MOST_ROWS;
        }
        return rest;
    }

    /** In any other lock mode, a load would keep all other inserts waiting for their ids. */
    private static boolean suits(Session session, Binding binding) throws MySqlException {
        return Server.allowsLoadData(session)
                && (binding.table().columns().stream().noneMatch(Column::isAutoIncrement)
                        || Server.interleavesIds(session));
    }

    private synchronized boolean skips() {
        skipsLeft = Math.max(-1, skipsLeft - 1);
        return skipsLeft >= 0;
    }

    private synchronized int rowsPerLoad() {
        return rowsPerLoad;
    }

    private synchronized void note(boolean isLoaded) {
        if (!isLoaded) {
            rowsPerLoad = FIRST_ROWS;
            skipsLeft = skipsAfterAMiss;
            skipsAfterAMiss = Math.min(MOST_SKIPS, 2 * skipsAfterAMiss);
        } else if (rowsPerLoad < MOST_ROWS) {
            rowsPerLoad = 2 * rowsPerLoad + 1;
        } else {
            skipsAfterAMiss = FEWEST_SKIPS;
        }
    }

    private boolean load(Session session, Binding binding, List<Change> rows) throws MySqlException {
        Projection projection = new Projection(binding, binding.written().keySet());
        ByteBuilder lines = new ByteBuilder();
        for (Change row : rows) {
            projection.appendValues(row, lines);
            lines.append('\n');
        }
        // A load knows no limit, and would store a row that neither an INSERT nor a replica can take.
        if (lines.length() > session.maxPacketBytes() - PACKET_HEADROOM) {
            return false;
        }
        session.execute("SAVEPOINT before_load");
        try {
            if (session.load(new Statements(binding).load(), new ByteArrayInputStream(lines.array(), 0, lines.length()))
                    == rows.size()) {
                return true;
            }
        } catch (MySqlException e) {
            if (e.is(ErrorCode.LOAD_DATA_REFUSED)) {
                LOG.info(
                        "LOAD DATA LOCAL was refused for {}, so rows are written with INSERT.",
                        binding.table().name());
                allowed = false;
            } else if (!e.mayBeCausedByARow()) {
                throw e;
            }
        }
        session.execute("ROLLBACK TO before_load");
        return false;
    }

    /** LOAD DATA takes every field for a string, which not every literal and column mean the same by. */
    private static boolean readsAlike(Binding binding) {
        return binding.written().entrySet().stream()
                .allMatch(pair -> !binding.form(pair.getKey()).storesByWallClock()
                        && readsAlike(
                                binding.layout().type(pair.getKey()),
                                pair.getValue().family()));
    }

    private static boolean readsAlike(FieldType type, TypeFamily family) {
        if (type == FieldType.FLOATING) {
            return family.isFloating();
        }
        return type != FieldType.BYTES && family != TypeFamily.BIT && family != TypeFamily.YEAR;
    }
}
