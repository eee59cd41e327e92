package io.github.mysqlexactlyonce.target.encoding;

import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.mysql.sql.TypedNames;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.annotation.Internal;

/** The value of {@code sink.column-mapping}: Flink's columns that have another name in MySQL, or none any more. */
@Internal
public final class ColumnMapping implements Serializable {
    private static final long serialVersionUID = 1L;

    public static final ColumnMapping NONE = new ColumnMapping(Map.of());

    /** By folded Flink name; empty for a dropped column. */
    private final Map<String, String> targets;

    private ColumnMapping(Map<String, String> targets) {
        this.targets = targets;
    }

    /** Reads {@code old:new, gone:}. An old name may be one that only the journal still uses. */
    public static ColumnMapping parse(String typed) {
        Map<String, String> targets = new HashMap<>();
        for (String entry : TypedNames.splitList(typed)) {
            List<String> sides = TypedNames.split(entry, ':');
            String old = TypedNames.unquote(sides.get(0));
            if (sides.size() != 2 || old.isEmpty()) {
                throw new IllegalArgumentException(String.format(
                        "Cannot read '%s' in 'sink.column-mapping'. Write old:new for a renamed column or old: for a"
                                + " dropped one, with commas between the entries.",
                        entry.strip()));
            }
            targets.put(Sql.fold(old), TypedNames.unquote(sides.get(1)));
        }
        return new ColumnMapping(targets);
    }

    /** Whether the user has said to stop writing this column. */
    public boolean drops(String flinkColumn) {
        return nameInMySql(flinkColumn).isEmpty();
    }

    /** Empty for a dropped column. */
    public String nameInMySql(String flinkColumn) {
        return flinkColumn.endsWith(RowLayout.DIGEST) ? "" : targets.getOrDefault(Sql.fold(flinkColumn), flinkColumn);
    }

    /** A mapping may be set before the rename, so the old name counts while the new one is absent. */
    public Optional<Column> find(String flinkColumn, TableDefinition table) {
        String target = nameInMySql(flinkColumn);
        return target.isEmpty() ? Optional.empty() : table.column(target).or(() -> table.column(flinkColumn));
    }
}
