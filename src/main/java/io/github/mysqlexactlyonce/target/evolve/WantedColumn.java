package io.github.mysqlexactlyonce.target.evolve;

import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.mysql.Sql;
import io.github.mysqlexactlyonce.target.encoding.ColumnMapping;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** One of Flink's columns, as the table should hold it. */
final class WantedColumn {
    private static final int LONGEST_COMMENT = 1024;

    final String name;
    final LogicalType type;
    final boolean isKey;
    private final String comment;

    private WantedColumn(String name, LogicalType type, boolean isKey, String comment) {
        this.name = name;
        this.type = type;
        this.isKey = isKey;
        this.comment = comment;
    }

    /** The key's columns and the others, in Flink's order, without those that the mapping drops. */
    static List<WantedColumn> of(RowType row, RowLayout layout, ColumnMapping mapping) {
        List<WantedColumn> columns = new ArrayList<>();
        for (int field = 0; field < layout.size(); field++) {
            if (!mapping.drops(layout.names().get(field))) {
                columns.add(of(row.getFields().get(field), mapping, layout.key().contains(field)));
            }
        }
        return columns;
    }

    static WantedColumn of(RowType.RowField field, ColumnMapping mapping, boolean isKey) {
        return new WantedColumn(
                mapping.nameInMySql(field.getName()),
                field.getType(),
                isKey,
                field.getDescription().orElse(""));
    }

    String definition(String mySqlType, boolean nullable) {
        int[] shown = comment.codePoints().limit(LONGEST_COMMENT).toArray();
        return Sql.name(name) + " " + mySqlType + (nullable ? " NULL" : " NOT NULL")
                + (comment.isEmpty() ? "" : " COMMENT " + Sql.string(new String(shown, 0, shown.length)));
    }
}
