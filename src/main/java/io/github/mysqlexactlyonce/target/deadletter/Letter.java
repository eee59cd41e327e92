package io.github.mysqlexactlyonce.target.deadletter;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.journal.Json;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.mysql.sql.ByteBuilder;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import io.github.mysqlexactlyonce.target.encoding.ColumnMapping;
import java.io.IOException;
import java.util.Map;
import java.util.NavigableMap;
import java.util.StringJoiner;
import java.util.TreeMap;

/** All that it takes to apply a dead letter as its sink would have. It is stored as JSON. */
final class Letter {
    private final TableName table;
    private final RowLayout layout;
    private final String mapping;
    private final boolean storesZeroAsId;
    private final byte[] change;
    private final Map<String, String> storedRow;

    private Letter(
            TableName table,
            RowLayout layout,
            String mapping,
            boolean storesZeroAsId,
            byte[] change,
            Map<String, String> storedRow) {
        this.table = table;
        this.layout = layout;
        this.mapping = mapping;
        this.storesZeroAsId = storesZeroAsId;
        this.change = change;
        this.storedRow = storedRow;
    }

    static Letter of(Binding binding, Change change) {
        StringJoiner mapping = new StringJoiner(",");
        for (int field = 0; field < binding.layout().size(); field++) {
            mapping.add(Sql.name(binding.layout().names().get(field)) + ":"
                    + (binding.columns().containsKey(field)
                            ? binding.column(field).quotedName()
                            : ""));
        }
        boolean storesZeroAsId = binding.autoIncrementField()
                .filter(field -> !binding.column(field).assignsIdForZero())
                .isPresent();
        ByteBuilder bytes = new ByteBuilder();
        change.copy().from(0).appendTo(bytes);
        return new Letter(
                binding.table().name(),
                binding.layout(),
                mapping.toString(),
                storesZeroAsId,
                bytes.toByteArray(),
                Map.of());
    }

    static NavigableMap<Long, Letter> parse(NavigableMap<Long, String> stored) throws IOException {
        NavigableMap<Long, Letter> letters = new TreeMap<>();
        for (Map.Entry<Long, String> letter : stored.entrySet()) {
            letters.put(letter.getKey(), Json.read(letter.getValue(), Letter.class));
        }
        return letters;
    }

    TableName table() {
        return table;
    }

    Binding bind(TableDefinition definition) {
        return new Binding(layout, definition, ColumnMapping.parse(mapping));
    }

    /** Whether its sink had the SQL mode NO_AUTO_VALUE_ON_ZERO, and that matters. */
    boolean storesZeroAsId() {
        return storesZeroAsId;
    }

    Change change() {
        return new Change(change, 0, Change.UNCHECKED);
    }

    /** A row without a key, or with one that MySQL assigns, has no later changes. */
    boolean hasKey() {
        return change().kind() != Change.Kind.INSERT;
    }

    /** Whether the two can be applied with the same statements. */
    boolean isWrittenLike(Letter other) {
        return table.equals(other.table)
                && layout.equals(other.layout)
                && mapping.equals(other.mapping)
                && storesZeroAsId == other.storesZeroAsId;
    }

    /** Notes what the table holds for its key, as {@link RowKeys#storedRows} gives it. */
    Letter over(Map<String, String> row) {
        return new Letter(table, layout, mapping, storesZeroAsId, change, row);
    }

    /** Whether the row has neither come, gone nor changed since then. Columns that only one side has do not count. */
    boolean isStillOver(Map<String, String> row) {
        return row.isEmpty() == storedRow.isEmpty()
                && row.entrySet().stream()
                        .allMatch(column -> storedRow
                                .getOrDefault(column.getKey(), column.getValue())
                                .equals(column.getValue()));
    }
}
