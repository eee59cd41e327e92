package io.github.mysqlexactlyonce.pipeline;

import io.github.mysqlexactlyonce.mysql.schema.ForeignKey;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.flink.table.data.GenericRowData;

/** What the target's foreign keys make of a change to one table's rows. */
final class References {
    private final Binding binding;
    private final List<Integer> key;
    private final List<Integer> referenced = new ArrayList<>();
    private final List<Integer> keptByKeyChange = new ArrayList<>();
    private final boolean deletesReachOthers;
    private final boolean updatesReachOthers;
    private final boolean isReachedByDeletes;

    References(Binding binding) {
        TableDefinition table = binding.table();
        this.binding = binding;
        this.key = binding.layout().key();
        this.deletesReachOthers =
                table.incomingKeys().stream().anyMatch(key -> key.onDelete() != ForeignKey.Action.RESTRICT);
        this.updatesReachOthers =
                table.incomingKeys().stream().anyMatch(key -> key.onUpdate() != ForeignKey.Action.RESTRICT);
        this.isReachedByDeletes =
                table.outgoingKeys().stream().anyMatch(key -> key.onDelete() != ForeignKey.Action.RESTRICT);
        List<String> names = binding.layout().names();
        for (int field = 0; field < names.size(); field++) {
            String name =
                    binding.written().containsKey(field) ? binding.column(field).name() : names.get(field);
            if (table.incomingKeys().stream()
                    .flatMap(key -> key.parentColumns().stream())
                    .anyMatch(name::equalsIgnoreCase)) {
                referenced.add(field);
            }
            if (!key.contains(field)
                    && binding.written().containsKey(field)
                    && !binding.column(field).isSetOnUpdate()) {
                keptByKeyChange.add(field);
            }
        }
    }

    Binding binding() {
        return binding;
    }

    /** Whether the order of this table's changes and another's can matter at all. */
    boolean isTied() {
        return !binding.table().incomingKeys().isEmpty()
                || !binding.table().outgoingKeys().isEmpty();
    }

    boolean deletesReachOthers() {
        return deletesReachOthers;
    }

    boolean isReachedByDeletes() {
        return isReachedByDeletes;
    }

    /** Whether a change of key does something else to the children than a delete and an insert would. */
    boolean keyChangesMatter() {
        return deletesReachOthers || updatesReachOthers;
    }

    boolean changesKey(GenericRowData before, GenericRowData after) {
        return differ(key, before, after);
    }

    boolean changesReferencedValue(GenericRowData before, GenericRowData after) {
        return updatesReachOthers && differ(referenced, before, after);
    }

    /**
     * The MySQL source sends a change of key as a delete and an insert, with nothing to tell it from those two. Where
     * children forbid a delete, the row had none if it was one, so it is always right to move them. Elsewhere the rows
     * must be the same but for their keys.
     */
    boolean isKeyChange(GenericRowData deleted, GenericRowData inserted) {
        return changesKey(deleted, inserted) && !(deletesReachOthers && differ(keptByKeyChange, deleted, inserted));
    }

    private static boolean differ(List<Integer> fields, GenericRowData one, GenericRowData other) {
        return fields.stream().anyMatch(field -> !Objects.deepEquals(one.getField(field), other.getField(field)));
    }
}
