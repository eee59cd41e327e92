package io.github.mysqlexactlyonce.target.write;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.Literal;
import io.github.mysqlexactlyonce.mysql.sql.ByteBuilder;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import io.github.mysqlexactlyonce.target.encoding.StoredForm;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Renders some of a change's fields, with commas between them. */
final class Projection {
    private final int[] fields;
    private final StoredForm[] forms;
    private final boolean[] isKey;
    private final int fieldsNeeded;
    private final boolean isWholeRow;

    Projection(Binding binding, Collection<Integer> chosen) {
        fields = chosen.stream().mapToInt(Integer::intValue).toArray();
        forms = chosen.stream().map(binding::form).toArray(StoredForm[]::new);
        fieldsNeeded = Collections.max(chosen) + 1;
        isKey = new boolean[fields.length];
        for (int i = 0; i < fields.length; i++) {
            isKey[i] = binding.layout().key().contains(fields[i]);
        }
        isWholeRow = Arrays.equals(
                        fields, IntStream.range(0, binding.layout().size()).toArray())
                && Stream.of(forms).noneMatch(StoredForm::storesByWallClock);
    }

    /** For values that are only stored. */
    void appendValues(Change change, ByteBuilder out) {
        if (isWholeRow && !change.hasRank()) {
            change.appendRowTo(out);
        } else {
            append(change, false, out);
        }
    }

    /** For values that are compared with their columns. */
    void appendComparable(Change change, ByteBuilder out) {
        append(change, true, out);
    }

    private void append(Change change, boolean findsRow, ByteBuilder out) {
        Literal[] values = change.fields(fieldsNeeded);
        for (int i = 0; i < fields.length; i++) {
            if (i > 0) {
                out.append(',');
            }
            if (!findsRow) {
                forms[i].appendStorable(values[fields[i]], out);
            } else if (isKey[i]) {
                forms[i].appendKey(values[fields[i]], out);
            } else {
                forms[i].appendValue(values[fields[i]], out);
            }
        }
    }
}
