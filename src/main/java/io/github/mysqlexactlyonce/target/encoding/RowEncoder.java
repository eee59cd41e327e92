package io.github.mysqlexactlyonce.target.encoding;

import io.github.mysqlexactlyonce.change.ByteBuilder;
import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.Change.Kind;
import io.github.mysqlexactlyonce.change.Literal;
import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.types.FieldEncoder;
import io.github.mysqlexactlyonce.types.FieldEncoders;
import java.io.IOException;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;

/** Turns Flink's rows into changes for one binding, and checks them on the way. */
public final class RowEncoder {
    private final Binding binding;
    private final int operation;
    private final int[] positions;
    private final FieldEncoder[] encoders;
    private final boolean[] inDelete;
    private final SortKeyEncoder groups;
    /** The field in which 0 or NULL makes a row a new one with an unknown place, or -1. */
    private final int assignedKey;

    private final int[] ends;
    private final ByteBuilder row = new ByteBuilder();
    private final ByteBuilder group = new ByteBuilder();
    private final ByteBuilder scratch = new ByteBuilder();
    private boolean lastHasPlace;

    public RowEncoder(InputFields input, Binding binding, Inspector inspector) throws IOException {
        this(input, binding, new SortKeyEncoder(binding, inspector));
    }

    private RowEncoder(InputFields input, Binding binding, SortKeyEncoder groups) {
        RowLayout layout = binding.layout();
        this.binding = binding;
        this.operation = input.operation();
        this.positions = IntStream.range(0, layout.size()).map(input::position).toArray();
        this.encoders = new FieldEncoder[layout.size()];
        this.inDelete = new boolean[layout.size()];
        for (int field = 0; field < layout.size(); field++) {
            encoders[field] = FieldEncoders.of(
                    input.type().getTypeAt(field),
                    positions[field],
                    binding.written().get(field),
                    input.zone());
            inDelete[field] = layout.isCompared(field);
        }
        this.groups = groups;
        this.assignedKey = binding.autoIncrementField()
                .filter(field -> layout.key().isEmpty() || layout.key().contains(field))
                .orElse(-1);
        this.ends = new int[layout.size()];
    }

    /** For another binding, but with the same groups, so that old and new changes can be in one batch. */
    public RowEncoder rebind(InputFields input, Binding newBinding) {
        return new RowEncoder(input, newBinding, groups);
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
        lastHasPlace = groups.sorts();
        if (kind == Kind.UNKNOWN_OPERATION) {
            appendOperation(input);
        } else if (!kind.isRemoval() && assignedKey >= 0 && field(assignedKey).isNullOrZero()) {
            kind = Kind.INSERT;
            lastHasPlace = false;
        }
        group.truncate(0);
        boolean groupIsKey = lastHasPlace && groups.encode(row, ends, group);
        return Change.of(kind, group, groupIsKey, row, fits ? binding.fingerprint() : Change.UNCHECKED, scratch);
    }

    /** Whether the last change has a group to be sorted by. */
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
            row.appendQuoted(FieldEncoders.utf8(input.getString(operation)));
        }
    }
}
