package io.github.mysqlexactlyonce.target.write;

import io.github.mysqlexactlyonce.change.ByteBuilder;
import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.Literal;
import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.mysql.schema.TypeFamily;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import java.util.Collection;
import java.util.Collections;
import java.util.stream.IntStream;

/** Renders some of a change's fields, with commas between them. */
public final class Projection {
    private final int[] fields;
    private final boolean[] isText;
    private final boolean[] isClock;
    private final int fieldsNeeded;
    private final boolean isWholeRow;

    public Projection(Binding binding, Collection<Integer> chosen) {
        RowLayout layout = binding.layout();
        fields = chosen.stream().mapToInt(Integer::intValue).toArray();
        fieldsNeeded = Collections.max(chosen) + 1;
        isText = new boolean[fields.length];
        isClock = new boolean[fields.length];
        boolean unchanged = fields.length == layout.size();
        for (int i = 0; i < fields.length; i++) {
            TypeFamily family = binding.column(fields[i]).family();
            isText[i] = family.isCharacter() || family == TypeFamily.BINARY;
            isClock[i] = family == TypeFamily.TIMESTAMP
                    && TimeZonePin.isNeeded(layout)
                    && layout.type(fields[i]) != RowLayout.FieldType.INSTANT;
            unchanged &= fields[i] == i && !isClock[i];
        }
        isWholeRow = unchanged;
    }

    /** Whether it renders literals only, and no expressions. */
    boolean isLiteral() {
        return IntStream.range(0, fields.length).noneMatch(i -> isClock[i]);
    }

    /** For values that are only stored. */
    void appendValues(Change change, ByteBuilder out) {
        if (isWholeRow && !change.hasRank()) {
            change.appendRowTo(out);
        } else {
            appendComparable(change, out);
        }
    }

    /** For values that are compared with their columns. */
    public void appendComparable(Change change, ByteBuilder out) {
        append(change.fields(fieldsNeeded), out);
    }

    /** For a projection of the version alone: renders the change's rank in its place. */
    void appendRank(Literal rank, ByteBuilder out) {
        Literal[] values = new Literal[fieldsNeeded];
        values[fields[0]] = rank;
        append(values, out);
    }

    private void append(Literal[] values, ByteBuilder out) {
        for (int i = 0; i < fields.length; i++) {
            if (i > 0) {
                out.append(',');
            }
            Literal value = values[fields[i]];
            if (isClock[i]) {
                value.appendTo(out.append(TimeZonePin.BEFORE_CLOCK));
                out.append(TimeZonePin.AFTER_CLOCK);
            } else if (isText[i] && !value.isText() && !value.isBytes() && !value.isNull()) {
                // The column was numeric when this was encoded. Against a number, MySQL would compare it as numbers.
                out.appendQuoted(value.asBytes());
            } else {
                value.appendTo(out);
            }
        }
    }
}
