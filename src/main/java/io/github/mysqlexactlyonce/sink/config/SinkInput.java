package io.github.mysqlexactlyonce.sink.config;

import io.github.mysqlexactlyonce.target.encoding.InputFields;
import io.github.mysqlexactlyonce.types.BitByteOrder;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.annotation.Internal;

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

    /**
     * @param declaredColumns all of the Flink table's columns, of which a statement may write only some
     * @param retracts whether rows of the kinds DELETE and UPDATE_BEFORE may arrive
     * @param overwrites whether the input replaces all that the table holds
     */
    public SinkInput(
            InputFields fields, List<String> declaredColumns, List<String> key, boolean retracts, boolean overwrites) {
        this(fields, declaredColumns, key, retracts, overwrites, false);
    }

    private SinkInput(
            InputFields fields,
            List<String> declaredColumns,
            List<String> key,
            boolean retracts,
            boolean overwrites,
            boolean isQueryResult) {
        this.isQueryResult = isQueryResult;
        this.fields = fields;
        this.declaredColumns = List.copyOf(declaredColumns);
        this.key = List.copyOf(key);
        this.retracts = retracts;
        this.overwrites = overwrites;
    }

    public SinkInput asQueryResult() {
        return new SinkInput(fields, declaredColumns, key, retracts, overwrites, true);
    }

    SinkInput withBitOrder(BitByteOrder order) {
        return new SinkInput(fields.withBitOrder(order), declaredColumns, key, retracts, overwrites, isQueryResult);
    }

    boolean hasOperation() {
        return fields.operation() != InputFields.NO_OPERATION;
    }
}
