package io.github.mysqlexactlyonce.sink.config;

import io.github.mysqlexactlyonce.target.encoding.InputFields;
import io.github.mysqlexactlyonce.types.BitByteOrder;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;

/** What a statement or program sends to the sink. */
@Internal
public final class SinkInput implements Serializable {
    private static final long serialVersionUID = 1L;

    public final InputFields fields;
    final List<String> declaredColumns;
    final List<String> key;
    final boolean retracts;
    public final boolean overwrites;

    /** Whether a row of the kind DELETE only retracts: joins and Top-N spell an update as a DELETE and an INSERT. */
    public final boolean isQueryResult;

    final boolean hasManyTables;

    /**
     * @param declaredColumns all of the Flink table's columns, of which a statement may write only some
     * @param retracts whether rows of the kinds DELETE and UPDATE_BEFORE may arrive
     * @param overwrites whether the input replaces all that the table holds
     */
    public SinkInput(
            InputFields fields, List<String> declaredColumns, List<String> key, boolean retracts, boolean overwrites) {
        this(fields, declaredColumns, key, retracts, overwrites, false, false);
    }

    private SinkInput(
            InputFields fields,
            List<String> declaredColumns,
            List<String> key,
            boolean retracts,
            boolean overwrites,
            boolean isQueryResult,
            boolean hasManyTables) {
        this.hasManyTables = hasManyTables;
        this.isQueryResult = isQueryResult;
        this.fields = fields;
        this.declaredColumns = List.copyOf(declaredColumns);
        this.key = List.copyOf(key);
        this.retracts = retracts;
        this.overwrites = overwrites;
    }

    public SinkInput asQueryResult() {
        return new SinkInput(fields, declaredColumns, key, retracts, overwrites, true, hasManyTables);
    }

    /** For records that name their tables. */
    public SinkInput forManyTables() {
        return new SinkInput(fields, declaredColumns, key, retracts, overwrites, isQueryResult, true);
    }

    /** For records that name their tables, each of which has columns and a key of its own. */
    public static SinkInput ofAnyShape(ZoneId zone) {
        return new SinkInput(InputFields.all(new RowType(List.of()), zone), List.of(), List.of(), false, false)
                .forManyTables();
    }

    boolean hasShape() {
        return !hasManyTables || !declaredColumns.isEmpty();
    }

    SinkInput withBitOrder(BitByteOrder order) {
        return new SinkInput(
                fields.withBitOrder(order), declaredColumns, key, retracts, overwrites, isQueryResult, hasManyTables);
    }

    boolean hasOperation() {
        return fields.operation() != InputFields.NO_OPERATION;
    }
}
