package io.github.mysqlexactlyonce.sink.changelog;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/** Makes random changes to a few keys, applies each to the table {@code reference}, and keeps those that it took. */
public final class ChangelogSource {
    /** Spellings that various collations hold equal. */
    private static final List<List<String>> TEXT_KEYS = List.of(
            List.of("ab", "AB", "ab ", "\u00e1b"),
            List.of("ss", "\u00df", "S", "s"),
            List.of("aa", "\u00e5", "a", "A\u0001"),
            List.of("\u4e2d", "\u4e2d ", "\u6587"),
            List.of("\ud83d\ude80", "\ud83d\ude00"),
            List.of("", " ", "'", "\\", "a,b"));

    private static final int KEYS = 8;

    private final ReferenceTable reference;
    private final TableKind kind;
    private final Rules rules;
    private final Random random;
    private final Set<Integer> everExisted = new HashSet<>();
    private int badRows;

    public ChangelogSource(Connection connection, TableKind kind, Rules rules, Random random) {
        this.reference = new ReferenceTable(connection, kind, rules);
        this.kind = kind;
        this.rules = rules;
        this.random = random;
    }

    /** One change: a row, or an UPDATE_BEFORE with its UPDATE_AFTER, or nothing if the table did not take it. */
    public List<Row> next() throws SQLException {
        Row row = randomRow();
        boolean exists = reference.has(row);
        if (!kind.reusesKeys() && !exists && everExisted.contains((Integer) row.getField(0))) {
            return List.of();
        }
        boolean deletes = !kind.key().isEmpty() && random.nextInt(kind.reusesKeys() ? 4 : 8) == 0;
        row.setKind(deletes ? RowKind.DELETE : exists ? RowKind.UPDATE_AFTER : RowKind.INSERT);
        try {
            if (deletes) {
                reference.delete(row);
            } else {
                reference.upsert(row);
            }
        } catch (SQLException refused) {
            if (!rules.deadLetters || kind.linksRows()) {
                return List.of();
            }
            badRows++;
            return List.of(row);
        }
        if (!kind.reusesKeys()) {
            everExisted.add((Integer) row.getField(0));
        }
        if (row.getKind() == RowKind.UPDATE_AFTER && random.nextBoolean()) {
            Row before = Row.copy(row);
            before.setKind(RowKind.UPDATE_BEFORE);
            return List.of(before, row);
        }
        return List.of(row);
    }

    /** How many of the changes so far belong in the dead-letter table. */
    public int badRows() {
        return badRows;
    }

    /** The same for any two rows that MySQL may take for one, since only one writer knows their order. */
    public int partition(Row row) {
        return kind.hasTextKey() ? 0 : (Integer) row.getField(0);
    }

    private Row randomRow() {
        int keys = kind.reusesKeys() ? KEYS : 2 * KEYS;
        Object key = kind.hasTextKey() ? oneOf(oneOf(TEXT_KEYS)) : (Object) random.nextInt(keys);
        // The sink refuses a value that cannot fit even in a change that is too old to count.
        boolean hasNulls = !rules.versioned || rules.ignoresNull || !kind.hasRequiredValues();
        Integer a = hasNulls && random.nextInt(5) == 0 ? null : random.nextInt(kind.isTree() ? keys : KEYS + 2);
        boolean bIsKey = kind.key().contains("b");
        String b = hasNulls && !bIsKey && random.nextInt(5) == 0
                ? null
                : oneOf(bIsKey ? List.of("x", "X", "y") : List.of("p", "q", "r", "s", "t", "'", "\\", ","));
        return Row.of(key, a, b, (long) random.nextInt(kind.linksRows() ? 3 : 20));
    }

    private <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
