package io.github.mysqlexactlyonce.target.encoding;

import io.github.mysqlexactlyonce.change.ByteBuilder;
import io.github.mysqlexactlyonce.change.Literal;
import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.TypeFamily;
import io.github.mysqlexactlyonce.mysql.schema.UniqueKey;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Makes a change's group from its key. Keys that MySQL could hold equal must get the same group. Sorting like MySQL's
 * index, and telling other keys apart, only make things faster.
 */
final class SortKeyEncoder {
    private static final int MOST_BYTES = 512;
    private static final byte[] SPACE = {' '};
    private static final byte[] ZERO = {0};

    private interface Part {
        /** Returns whether no other value gives the same bytes. */
        boolean append(Literal value, ByteBuilder out) throws IOException;
    }

    private final int[] fields;
    private final Part[] parts;

    SortKeyEncoder(Binding binding, Inspector inspector) throws IOException {
        fields = sortFields(binding).stream().mapToInt(Integer::intValue).toArray();
        parts = new Part[fields.length];
        for (int i = 0; i < fields.length; i++) {
            parts[i] = part(binding.column(fields[i]), binding.layout().type(fields[i]), inspector);
        }
    }

    /** False for rows without a key whose place in the table only MySQL knows. */
    boolean sorts() {
        return fields.length > 0;
    }

    /** {@code ends} holds where each field of {@code row} ends. Returns whether no other key has this group. */
    boolean encode(ByteBuilder row, int[] ends, ByteBuilder group) throws IOException {
        boolean exact = true;
        for (int i = 0; i < fields.length; i++) {
            int field = fields[i];
            exact &=
                    parts[i].append(new Literal(row.array(), field == 0 ? 0 : ends[field - 1] + 1, ends[field]), group);
        }
        if (group.length() > MOST_BYTES) {
            group.truncate(MOST_BYTES);
            return false;
        }
        return exact;
    }

    static void stripTrailing(byte[] padding, int start, ByteBuilder out) {
        while (padding.length > 0
                && out.length() - start >= padding.length
                && Arrays.equals(
                        out.array(), out.length() - padding.length, out.length(), padding, 0, padding.length)) {
            out.truncate(out.length() - padding.length);
        }
    }

    private static Set<Integer> sortFields(Binding binding) {
        List<Integer> key = binding.layout().key();
        Optional<UniqueKey> index = key.isEmpty() ? binding.table().primaryKey() : binding.keyIndex();
        Set<Integer> fields = new LinkedHashSet<>();
        for (String column : index.map(UniqueKey::columns).orElse(List.of())) {
            Optional<Integer> field = binding.fieldOf(column);
            if (field.isEmpty()) {
                return Set.of();
            }
            fields.add(field.get());
        }
        fields.addAll(key);
        return fields;
    }

    private static Part part(Column column, RowLayout.FieldType type, Inspector inspector) throws IOException {
        TypeFamily family = column.family();
        String collation = column.collation().orElse("");
        if (family.isNumeric()) {
            return (value, out) -> number(column, value, out);
        }
        if (family == TypeFamily.BINARY || (family != TypeFamily.SET && collation.endsWith("_bin"))) {
            return bytes(family == TypeFamily.BINARY ? ZERO : SPACE);
        }
        if (family != TypeFamily.SET && type != RowLayout.FieldType.BYTES && CollationWeights.knows(collation)) {
            CollationWeights weights = new CollationWeights(column, inspector);
            return (value, out) -> {
                weights.append(value.asString(), out);
                out.appendByte(0);
                return false;
            };
        }
        if ((family.hasDate() || family == TypeFamily.TIME) && type != RowLayout.FieldType.TEXT) {
            return bytes(ZERO);
        }
        // Any two values might be equal, so only their order of arrival is safe.
        return (value, out) -> false;
    }

    private static Part bytes(byte[] padding) {
        return (value, out) -> {
            int start = out.length();
            stripTrailing(padding, start, out.append(value.asBytes()));
            out.appendByte(0);
            return false;
        };
    }

    private static boolean number(Column column, Literal value, ByteBuilder out) {
        boolean floating = column.family() == TypeFamily.FLOAT || column.family() == TypeFamily.DOUBLE;
        long whole = column.scale() == 0 && !floating ? value.asLong() : Literal.NOT_A_LONG;
        long bits = whole;
        if (whole == Literal.NOT_A_LONG) {
            BigDecimal number = value.isBytes()
                    ? new BigDecimal(new BigInteger(1, value.asBytes()))
                    : value.asNumber().orElse(BigDecimal.ZERO);
            bits = floating
                    ? Double.doubleToLongBits(
                            column.family() == TypeFamily.FLOAT ? number.floatValue() : number.doubleValue())
                    : number.movePointRight(column.scale()).longValue();
        }
        out.appendBits(bits ^ Long.MIN_VALUE);
        return whole != Literal.NOT_A_LONG;
    }
}
