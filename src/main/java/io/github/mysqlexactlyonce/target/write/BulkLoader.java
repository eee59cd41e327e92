package io.github.mysqlexactlyonce.target.write;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.RowLayout.FieldType;
import io.github.mysqlexactlyonce.mysql.ByteBuilder;
import io.github.mysqlexactlyonce.mysql.MySqlException;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.schema.TypeFamily;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.annotation.Internal;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Inserts new rows with LOAD DATA LOCAL, where both the user's URL and the server allow it. That statement turns
 * errors into warnings, so after any warning it is undone and ordinary statements take over.
 */
@Internal
public final class BulkLoader {
    private static final Logger LOG = LoggerFactory.getLogger(BulkLoader.class);

    private static final int FEWEST_ROWS = 500;
    private static final int SAMPLE_ROWS = 100;
    private static final int SKIPS_AFTER_A_MISS = 16;

    private final AtomicInteger skips = new AtomicInteger();
    private volatile boolean allowed;

    public BulkLoader(boolean allowedByUser) {
        this.allowed = allowedByUser;
    }

    /** Inserts the first of the rows, as far as they are new and fit, and returns the rest. */
    List<Change> insertNew(Session session, Binding binding, List<Change> rows) throws MySqlException {
        if (!allowed
                || rows.size() < FEWEST_ROWS
                || !readsAlike(binding)
                || skips.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
            return rows;
        }
        // A sample costs little if the rows turn out to be updates.
        int sample = rows.get(0).kind() == Change.Kind.INSERT ? 0 : SAMPLE_ROWS;
        if (sample > 0 && !load(session, binding, rows.subList(0, sample))) {
            return rows;
        }
        List<Change> rest = rows.subList(sample, rows.size());
        if (load(session, binding, rest)) {
            return List.of();
        }
        skips.set(SKIPS_AFTER_A_MISS);
        return rest;
    }

    private boolean load(Session session, Binding binding, List<Change> rows) throws MySqlException {
        Projection projection = new Projection(binding, binding.written().keySet());
        ByteBuilder lines = new ByteBuilder();
        for (Change row : rows) {
            projection.appendValues(row, lines);
            lines.append('\n');
        }
        session.execute("SAVEPOINT before_load");
        try {
            if (session.load(new Statements(binding).load(), new ByteArrayInputStream(lines.array(), 0, lines.length()))
                    == rows.size()) {
                return true;
            }
        } catch (MySqlException e) {
            if (e.isLoadDataRefused()) {
                LOG.info(
                        "The URL allows LOAD DATA LOCAL but the server does not, so {} is written with INSERT.",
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
                .allMatch(pair -> readsAlike(
                        binding.layout().type(pair.getKey()), pair.getValue().family()));
    }

    private static boolean readsAlike(FieldType type, TypeFamily family) {
        if (type == FieldType.FLOATING) {
            return family.isFloating();
        }
        return type != FieldType.BYTES && family != TypeFamily.BIT && family != TypeFamily.YEAR;
    }
}
