package io.github.mysqlexactlyonce.target.encoding;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.MergeRules;
import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.change.RowLayout.FieldType;
import io.github.mysqlexactlyonce.types.BitByteOrder;
import io.github.mysqlexactlyonce.types.ValueKind;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** The fields of Flink's rows that are written to MySQL. */
@Internal
public final class InputFields implements Serializable {
    private static final long serialVersionUID = 1L;

    public static final int NO_OPERATION = -1;

    private static final Map<ValueKind, FieldType> FIELD_TYPES = Map.of(
            ValueKind.FLOAT,
            FieldType.FLOATING,
            ValueKind.DOUBLE,
            FieldType.FLOATING,
            ValueKind.BYTES,
            FieldType.BYTES,
            ValueKind.STRING,
            FieldType.TEXT,
            ValueKind.INSTANT,
            FieldType.INSTANT);

    private final RowType type;
    private final List<Integer> positions;
    private final int operation;
    private final ZoneId zone;
    private final @Nullable BitByteOrder bitOrder;

    /**
     * @param type the names and types of the written fields
     * @param positions where each stands in the incoming row
     * @param operation where the {@code op} column stands
     * @param zone the clock by which an instant goes into a column that has no zone
     */
    public InputFields(RowType type, List<Integer> positions, int operation, ZoneId zone) {
        this(type, positions, operation, zone, null);
    }

    private InputFields(
            RowType type, List<Integer> positions, int operation, ZoneId zone, @Nullable BitByteOrder bitOrder) {
        this.bitOrder = bitOrder;
        this.type = type;
        this.positions = List.copyOf(positions);
        this.operation = operation;
        this.zone = zone;
    }

    /** For rows of which every field is written. */
    public static InputFields all(RowType type, ZoneId zone) {
        return new InputFields(
                type, IntStream.range(0, type.getFieldCount()).boxed().collect(toList()), NO_OPERATION, zone);
    }

    public RowType type() {
        return type;
    }

    int position(int field) {
        return positions.get(field);
    }

    public int operation() {
        return operation;
    }

    public ZoneId zone() {
        return zone;
    }

    public InputFields withBitOrder(BitByteOrder order) {
        return new InputFields(type, positions, operation, zone, order);
    }

    Optional<BitByteOrder> bitOrder() {
        return Optional.ofNullable(bitOrder);
    }

    public RowLayout layout(List<Integer> key, MergeRules rules) {
        return new RowLayout(
                type.getFieldNames(),
                type.getChildren().stream()
                        .map(field -> FIELD_TYPES.getOrDefault(ValueKind.of(field), FieldType.OTHER))
                        .collect(toList()),
                key,
                rules);
    }

    /** The fields whose type no MySQL column can hold. */
    public List<RowType.RowField> unsupported() {
        return type.getFields().stream()
                .filter(field -> ValueKind.of(field.getType()) == ValueKind.UNSUPPORTED)
                .collect(toList());
    }
}
