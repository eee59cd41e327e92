package io.github.mysqlexactlyonce.target.encoding;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.Change.Kind;
import io.github.mysqlexactlyonce.change.Literal;
import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.mysql.sql.ByteBuilder;
import io.github.mysqlexactlyonce.types.BitByteOrder;
import io.github.mysqlexactlyonce.types.FieldEncoder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

/** Turns Flink's rows into changes for one binding, and checks them on the way. */
@Internal
public final class RowEncoder {
    private final Binding binding;
    private final int operation;
    private final int[] positions;
    private final FieldEncoder[] encoders;
    private final boolean[] inDelete;
    private final SortKeyEncoder sortKeys;
    /** The field in which asking for an id makes a row a new one with an unknown place, or -1. */
    private final int assignedKey;

    private final int[] ends;
    private final ByteBuilder row = new ByteBuilder();
    private final ByteBuilder sortKey = new ByteBuilder();
    private final ByteBuilder scratch = new ByteBuilder();
    private final IntFunction<Literal> fields = this::field;
    private boolean lastHasPlace;
    private boolean lastAwaitsSortKey;

    public RowEncoder(InputFields input, Binding binding, Inspector inspector) throws IOException {
        this(input, binding, new SortKeyEncoder(binding, inspector));
    }

    private RowEncoder(InputFields input, Binding binding, SortKeyEncoder sortKeys) {
        RowLayout layout = binding.layout();
        this.binding = binding;
        this.operation = input.operation();
        this.positions = IntStream.range(0, layout.size()).map(input::position).toArray();
        this.encoders = new FieldEncoder[layout.size()];
        this.inDelete = new boolean[layout.size()];
        for (int field = 0; field < layout.size(); field++) {
            encoders[field] = FieldEncoder.of(
                    input.type().getTypeAt(field),
                    positions[field],
                    binding.columns().get(field),
                    input.zone(),
                    input.bitOrder().orElse(BitByteOrder.BIG_ENDIAN));
            inDelete[field] =
                    layout.isCompared(field) || layout.names().get(field).endsWith(RowLayout.DIGEST);
        }
        this.sortKeys = sortKeys;
        this.assignedKey = binding.autoIncrementField()
                .filter(field -> layout.key().isEmpty() || layout.key().contains(field))
                .filter(field -> !layout.rules().skipsAbsentRows())
                .orElse(-1);
        this.ends = new int[layout.size()];
    }

    /** For another binding, but with the same sort keys, so that old and new changes can be in one batch. */
    public RowEncoder rebind(InputFields input, Binding newBinding) {
        return new RowEncoder(input, newBinding, sortKeys);
    }

    public Binding binding() {
        return binding;
    }

    /** The change is valid until the next call. It is {@link Change#UNCHECKED} if a value does not fit. */
    public Change encode(RowData input, Kind wanted) throws IOException {
        Kind kind = wanted;
        boolean fits = kind != Kind.UNKNOWN_OPERATION;
        row.truncate(0);
        for (int field = 0; field < encoders.length; field++) {
            if (field > 0) {
                row.append(',');
            }
            if (!wanted.isRemoval() || inDelete[field]) {
                int start = row.length();
                if (input.isNullAt(positions[field])) {
                    Literal.NULL.appendTo(row);
                } else {
                    encoders[field].encode(input, row);
                }
                fits &= binding.problem(wanted, field, new Literal(row.array(), start, row.length())) == null;
            }
            ends[field] = row.length();
        }
        lastHasPlace = sortKeys.sorts();
        if (kind == Kind.UNKNOWN_OPERATION) {
            appendOperation(input);
        } else if (!kind.isRemoval() && assignedKey >= 0 && isNewRow(input, field(assignedKey))) {
            kind = Kind.INSERT;
            lastHasPlace = false;
        }
        sortKey.truncate(0);
        SortKeyEncoder.Outcome outcome = lastHasPlace ? sortKeys.encode(fields, sortKey) : SortKeyEncoder.Outcome.DONE;
        lastAwaitsSortKey = outcome == SortKeyEncoder.Outcome.AWAITS_SERVER;
        return Change.of(
                kind,
                sortKey,
                outcome == SortKeyEncoder.Outcome.ONLY_SPELLING,
                row,
                fits ? binding.fingerprint() : Change.UNCHECKED,
                scratch);
    }

    /** Equal for encoders whose sort keys can be compared with each other. */
    public String sortKeyScheme() {
        return sortKeys.scheme();
    }

    /** Whether the last change has a key that only the server can weigh, and must go through {@link #withSortKeys}. */
    public boolean lastAwaitsSortKey() {
        return lastAwaitsSortKey;
    }

    /** Takes all the changes that await their sort keys, and any others that have a place. */
    public List<Change> withSortKeys(List<Change> changes) throws IOException {
        sortKeys.askServer();
        List<Change> complete = new ArrayList<>();
        for (Change change : changes) {
            Literal[] values = change.fields(encoders.length);
            sortKeys.encode(field -> values[field], sortKey);
            complete.add(change.withSortKey(sortKey));
        }
        sortKeys.forgetAnswersIfFull();
        return complete;
    }

    /** An update of the row whose id is 0 is no request for a new id. */
    private boolean isNewRow(RowData input, Literal id) {
        return binding.asksForId(id) && (id.isNull() || input.getRowKind() != RowKind.UPDATE_AFTER);
    }

    /** Whether the last change has a sort key. */
    public boolean lastHasPlace() {
        return lastHasPlace;
    }

    private Literal field(int field) {
        return new Literal(row.array(), field == 0 ? 0 : ends[field - 1] + 1, ends[field]);
    }

    private void appendOperation(RowData input) {
        row.append(',');
        if (input.isNullAt(operation)) {
            Literal.NULL.appendTo(row);
        } else {
            row.appendQuoted(FieldEncoder.utf8(input.getString(operation)));
        }
    }
}
