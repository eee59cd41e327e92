package io.github.mysqlexactlyonce.sink.writer;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.sink.config.SinkInput;
import io.github.mysqlexactlyonce.target.encoding.InputFields;
import java.util.Locale;
import java.util.Map;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

/** What an incoming row asks for, by its {@link RowKind} or its {@code op} column. */
enum Operation {
    INSERT,
    UPDATE,
    RETRACT,
    DELETE,
    UNKNOWN;

    private static final Map<String, Operation> BY_NAME = Map.ofEntries(
            Map.entry("INSERT", INSERT),
            Map.entry("+I", INSERT),
            Map.entry("C", INSERT),
            Map.entry("R", INSERT),
            Map.entry("UPDATE", UPDATE),
            Map.entry("+U", UPDATE),
            Map.entry("U", UPDATE),
            Map.entry("-U", RETRACT),
            Map.entry("DELETE", DELETE),
            Map.entry("-D", DELETE),
            Map.entry("D", DELETE));

    /** A row that Flink takes back is taken back, whatever its {@code op} column says. */
    static Operation of(RowData row, SinkInput input) {
        RowKind kind = row.getRowKind();
        if (kind == RowKind.DELETE || kind == RowKind.UPDATE_BEFORE) {
            return kind == RowKind.DELETE && !input.isQueryResult ? DELETE : RETRACT;
        }
        int opColumn = input.fields.operation();
        if (opColumn == InputFields.NO_OPERATION) {
            return kind == RowKind.INSERT ? INSERT : UPDATE;
        }
        return row.isNullAt(opColumn)
                ? UNKNOWN
                : BY_NAME.getOrDefault(
                        row.getString(opColumn).toString().strip().toUpperCase(Locale.ROOT), UNKNOWN);
    }

    boolean removes() {
        return this == DELETE || this == RETRACT;
    }

    /** Without a key, only for {@link #INSERT}. */
    Change.Kind kind(boolean keyed) {
        switch (this) {
            case RETRACT:
                return Change.Kind.RETRACT;
            case DELETE:
                return Change.Kind.DELETE;
            case UNKNOWN:
                return Change.Kind.UNKNOWN_OPERATION;
            default:
                return keyed ? Change.Kind.UPSERT : Change.Kind.INSERT;
        }
    }
}
