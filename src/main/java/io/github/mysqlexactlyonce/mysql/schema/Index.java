package io.github.mysqlexactlyonce.mysql.schema;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.mysql.dialect.Dialect;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;

/** An index of any kind. */
@Internal
public class Index {
    private final List<Part> parts;

    Index(List<Part> parts) {
        this.parts = List.copyOf(parts);
    }

    static String fields(Dialect dialect) {
        return "index_name, non_unique, index_type, column_name, sub_part, " + dialect.indexFields();
    }

    public String name() {
        return parts.get(0).index;
    }

    /** False for a full-text, spatial or hash index. */
    public boolean isBTree() {
        return parts.get(0).bTree;
    }

    /** Whether a query may name the index. */
    public boolean isVisible() {
        return parts.get(0).visible;
    }

    public List<Part> parts() {
        return parts;
    }

    /** The parts that are columns, in the index's order. */
    public List<String> columns() {
        return parts.stream().flatMap(part -> part.column().stream()).collect(toList());
    }

    /** The parts that are expressions. */
    public List<String> expressions() {
        return parts.stream()
                .filter(part -> !part.isColumn)
                .map(part -> part.text)
                .collect(toList());
    }

    /** Whether some part covers only the start of its column. */
    public boolean isPrefixed() {
        return parts.stream().anyMatch(part -> part.prefix > 0);
    }

    @Override
    public String toString() {
        return parts.stream().map(part -> part.text).collect(joining(", ", name() + " (", ")"));
    }

    /** A column, the start of one, or an expression. */
    public static final class Part {
        final String index;
        final boolean unique;
        private final boolean bTree;
        private final boolean visible;
        private final boolean isColumn;
        private final String text;
        private final long prefix;

        /** Reads a row of {@link Index#fields}. */
        Part(ResultSet row) throws SQLException {
            index = row.getString(1);
            unique = row.getInt(2) == 0;
            bTree = "BTREE".equals(row.getString(3));
            isColumn = row.getString(4) != null;
            text = row.getString(isColumn ? 4 : 7);
            prefix = row.getLong(5);
            visible = row.getBoolean(6);
        }

        /** A whole column of the primary key. */
        Part(String column) {
            index = "PRIMARY";
            unique = true;
            bTree = true;
            visible = true;
            isColumn = true;
            text = column;
            prefix = 0;
        }

        /** Empty for an expression. */
        public Optional<String> column() {
            return isColumn ? Optional.of(text) : Optional.empty();
        }

        /** How many characters of the column it covers, or 0 for all. */
        public long prefix() {
            return prefix;
        }

        public boolean isWhole(Column column) {
            return isColumn && prefix == 0 && text.equalsIgnoreCase(column.name());
        }
    }
}
