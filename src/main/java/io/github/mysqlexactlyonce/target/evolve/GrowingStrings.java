package io.github.mysqlexactlyonce.target.evolve;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.Literal;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import io.github.mysqlexactlyonce.types.MySqlTypes;
import io.github.mysqlexactlyonce.types.Widening;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.table.types.logical.VarCharType;

/** STRING and BYTES declare no length, so their columns are widened when a value turns out to need it. */
@Internal
public final class GrowingStrings {
    /** Each ALTER may copy the table, so there are few steps. */
    private static final List<Integer> STEPS =
            List.of(255, 1024, 4096, 16_383, (1 << 22) - 1, MySqlTypes.UNBOUNDED - 1);

    private final RowType row;

    /** So that a column which cannot grow costs one question, not one for each bad row. */
    private final int[] askedFor;

    public GrowingStrings(RowType row) {
        this.row = row;
        this.askedFor = new int[row.getFieldCount()];
    }

    /** Flink's columns with lengths that make room for this change; empty if no new length would help. */
    public Optional<RowType> roomFor(Change change, Binding binding) {
        if (change.kind() != Change.Kind.INSERT && change.kind() != Change.Kind.UPSERT) {
            return Optional.empty();
        }
        Literal[] values = change.fields(row.getFieldCount());
        List<RowType.RowField> fields = new ArrayList<>(row.getFields());
        binding.written().forEach((field, column) -> {
            LogicalType type = row.getTypeAt(field);
            int length = lengthIfTooLong(values[field], column, type);
            if (length > askedFor[field]) {
                int room = STEPS.stream()
                        .filter(step -> step >= length)
                        .findFirst()
                        .orElseThrow();
                askedFor[field] = room;
                fields.set(
                        field,
                        new RowType.RowField(
                                fields.get(field).getName(),
                                MySqlTypes.isBytes(type) ? new VarBinaryType(room) : new VarCharType(room)));
            }
        });
        return fields.equals(row.getFields()) ? Optional.empty() : Optional.of(new RowType(fields));
    }

    /** 0 if the value fits. */
    private static int lengthIfTooLong(Literal value, Column column, LogicalType type) {
        if (value.isNull()
                || !Widening.holdsSameStrings(column, type)
                || MySqlTypes.length(type) != MySqlTypes.UNBOUNDED) {
            return 0;
        }
        int bytes = value.asBytes().length;
        int length = MySqlTypes.isBytes(type)
                ? bytes
                : (int) value.asString().codePoints().count();
        return (Widening.isInline(column) ? length : bytes) > column.length() ? length : 0;
    }
}
