package io.github.mysqlexactlyonce.catalog;

import io.github.mysqlexactlyonce.mysql.ZeroDates;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.mysql.schema.UniqueKey;
import io.github.mysqlexactlyonce.table.CatalogLogin;
import io.github.mysqlexactlyonce.table.ConnectorOptions;
import io.github.mysqlexactlyonce.types.FlinkTypes;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.types.DataType;

/** Declares a MySQL table or view as a Flink table. */
final class CatalogTables {
    private CatalogTables() {}

    static CatalogTable of(TableDefinition table, CatalogLogin login) {
        List<String> key = table.primaryKey()
                .map(UniqueKey::columns)
                .filter(names -> names.stream()
                        .allMatch(name -> table.column(name)
                                .filter(CatalogTables::isShown)
                                .isPresent()))
                .orElse(List.of());
        boolean isView = table.engine().isEmpty();
        Schema.Builder schema = Schema.newBuilder();
        for (Column column : table.columns()) {
            if (!isShown(column)) {
                continue;
            }
            DataType type = FlinkTypes.of(column, login.connection().tinyInt1IsBoolean());
            // Flink lets an INSERT leave out only a nullable column. A view's NOT NULL cannot be relied on.
            boolean mayBeNull = isView
                    || table.replacesNull(column)
                    || (column.family().hasDate() && login.connection().zeroDates() == ZeroDates.NULL);
            boolean notNull = key.contains(column.name())
                    || (!mayBeNull && (column.isRequired() || isBusinessKey(table, column)));
            schema.column(column.name(), notNull ? type.notNull() : type);
            if (!column.comment().isEmpty()) {
                schema.withComment(column.comment());
            }
        }
        if (!key.isEmpty()) {
            schema.primaryKey(key);
        }
        Map<String, String> options = login.tableOptions();
        options.put(ConnectorOptions.TABLE_NAME.key(), table.name().quoted());

        return CatalogTable.newBuilder()
                .schema(schema.build())
                .comment(isView || table.comment().isEmpty() ? null : table.comment())
                .options(options)
                .build();
    }

    /** A copy made with LIKE can take only NOT NULL columns as its key. */
    private static boolean isBusinessKey(TableDefinition table, Column column) {
        boolean madeByMySql = column.isAutoIncrement() || column.isGenerated() || column.hasComputedDefault();
        return !column.isNullable()
                && !madeByMySql
                && table.uniqueKeys().stream().anyMatch(key -> key.columns().contains(column.name()));
    }

    /** As in MySQL's {@code SELECT *}, except for a column that no INSERT can do without. */
    private static boolean isShown(Column column) {
        return !column.isInvisible() || column.isRequired();
    }
}
