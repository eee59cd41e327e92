package io.github.mysqlexactlyonce.target.evolve;

import io.github.mysqlexactlyonce.change.DeclaredColumn;
import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.mysql.dialect.Dialect;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.target.encoding.ColumnMapping;
import io.github.mysqlexactlyonce.types.CdcTypeMapping;
import io.github.mysqlexactlyonce.types.MySqlTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** One of Flink's columns, as the table should hold it. */
final class WantedColumn {
    private static final int LONGEST_COMMENT = 1024;

    final String name;
    final LogicalType type;
    final boolean isKey;
    private final String comment;
    private final @Nullable DeclaredColumn declared;

    private WantedColumn(
            String name, LogicalType type, boolean isKey, String comment, @Nullable DeclaredColumn declared) {
        this.name = name;
        this.type = type;
        this.isKey = isKey;
        this.comment = comment;
        this.declared = declared;
    }

    static WantedColumn of(DeclaredColumn column, ColumnMapping mapping, boolean isKey) {
        return new WantedColumn(mapping.nameInMySql(column.name()), column.type(), isKey, column.comment(), column);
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
                field.getDescription().orElse(""),
                null);
    }

    WantedColumn withoutDefault() {
        return declared == null
                ? this
                : new WantedColumn(name, type, isKey, comment, new DeclaredColumn(name, type, null, comment));
    }

    /** A string that may be longer than {@code longestInline} becomes a TEXT or BLOB. */
    String mySqlType(int longestInline) {
        return declared == null ? MySqlTypes.of(type, longestInline) : CdcTypeMapping.mySqlType(type, longestInline);
    }

    /** Like {@link #mySqlType}, for a table whose own character set may not hold all of Unicode. */
    String mySqlTypeIn(TableDefinition table, int longestInline) {
        boolean needsCharacterSet = type.is(LogicalTypeFamily.CHARACTER_STRING)
                && table.ddl().lines().noneMatch(line -> line.matches("\\) [^']*DEFAULT CHARSET=utf8mb4.*"));
        return mySqlType(longestInline) + (needsCharacterSet ? " CHARACTER SET utf8mb4" : "");
    }

    String definition(String mySqlType, boolean nullable, Dialect dialect) {
        // TEXT, BLOB and JSON take a default only as an expression.
        String pattern = dialect.hasModernDdl() && mySqlType.matches("(\\w*(TEXT|BLOB)|JSON)\\b.*")
                ? " DEFAULT (%s)"
                : " DEFAULT %s";
        return Sql.name(name) + " " + mySqlType + (nullable ? " NULL" : " NOT NULL")
                + Optional.ofNullable(declared)
                        .flatMap(DeclaredColumn::defaultSql)
                        .map(sql -> String.format(pattern, sql))
                        .orElse(ColumnLine.neededDefault(mySqlType, nullable, dialect))
                + (comment.isEmpty() ? "" : " COMMENT " + quotedComment(comment));
    }

    static String quotedComment(String comment) {
        int[] shown = comment.codePoints().limit(LONGEST_COMMENT).toArray();
        return Sql.string(new String(shown, 0, shown.length));
    }
}
