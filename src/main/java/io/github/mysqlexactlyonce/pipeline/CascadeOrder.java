package io.github.mysqlexactlyonce.pipeline;

import io.github.mysqlexactlyonce.journal.Part;
import io.github.mysqlexactlyonce.sink.writer.Intakes;
import io.github.mysqlexactlyonce.sink.writer.RowIntake;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.apache.flink.table.data.GenericRowData;
import org.jspecify.annotations.Nullable;

/**
 * Keeps as much of the source's order as the target's cascades need, since a binary log does not hold their effects.
 * Changes gather in runs: first upserts, folded and in any order, then the deletes that cascade. A run ends when an
 * upsert arrives that one of its deletes could reach. A change of a referenced value is a run of its own.
 */
final class CascadeOrder {
    private final Intakes intakes;
    private final Set<RowIntake> upserts = new LinkedHashSet<>();
    private final Map<TableFeed, RowIntake> deletes = new LinkedHashMap<>();

    /** The last event, if it was a delete that may turn out to be half of a change of key. */
    private Map.@Nullable Entry<TableFeed, GenericRowData> held;

    CascadeOrder(Intakes intakes) {
        this.intakes = intakes;
    }

    void insert(TableFeed table, GenericRowData row) throws IOException {
        Map.Entry<TableFeed, GenericRowData> deleted = held;
        if (deleted != null && deleted.getKey() == table && table.references().isKeyChange(deleted.getValue(), row)) {
            held = null;
            alone(table.intake(Part.Role.KEY_CHANGE), deleted.getValue(), row);
        } else {
            releaseHeld();
            upsert(table, row);
        }
    }

    /** {@code before} is of the kind DELETE. */
    void update(TableFeed table, GenericRowData before, GenericRowData after) throws IOException {
        releaseHeld();
        References references = table.references();
        if (!references.changesKey(before, after)) {
            if (references.changesReferencedValue(before, after)) {
                alone(table.intake(Part.Role.FENCE), after);
            } else {
                upsert(table, after);
            }
        } else if (references.keyChangesMatter()) {
            alone(table.intake(Part.Role.KEY_CHANGE), before, after);
        } else {
            remove(table, before);
            upsert(table, after);
        }
    }

    void delete(TableFeed table, GenericRowData row) throws IOException {
        releaseHeld();
        if (table.references().keyChangesMatter()) {
            held = Map.entry(table, row);
        } else {
            remove(table, row);
        }
    }

    void endRun() throws IOException {
        releaseHeld();
        for (RowIntake intake : upserts) {
            intakes.drain(intake);
        }
        for (RowIntake intake : deletes.values()) {
            intakes.drain(intake);
        }
        upserts.clear();
        deletes.clear();
    }

    private void releaseHeld() throws IOException {
        Map.Entry<TableFeed, GenericRowData> deleted = held;
        held = null;
        if (deleted != null) {
            remove(deleted.getKey(), deleted.getValue());
        }
    }

    private void upsert(TableFeed table, GenericRowData row) throws IOException {
        if (!deletes.isEmpty()
                && (deletes.containsKey(table) || table.references().isReachedByDeletes())) {
            endRun();
        }
        addInAnyOrder(table, row);
    }

    private void remove(TableFeed table, GenericRowData row) throws IOException {
        if (table.references().deletesReachOthers()) {
            RowIntake intake = table.intake(Part.Role.FENCE);
            deletes.put(table, intake);
            intake.add(row);
        } else {
            addInAnyOrder(table, row);
        }
    }

    private void addInAnyOrder(TableFeed table, GenericRowData row) throws IOException {
        RowIntake intake = table.intake(Part.Role.ROWS);
        if (table.references().isTied()) {
            upserts.add(intake);
        }
        intake.add(row);
    }

    private void alone(RowIntake intake, GenericRowData... rows) throws IOException {
        endRun();
        for (GenericRowData row : rows) {
            intake.add(row);
        }
        intakes.drain(intake);
    }
}
