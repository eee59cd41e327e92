package io.github.mysqlexactlyonce.pipeline;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.mysql.schema.TypeFamily;
import io.github.mysqlexactlyonce.mysql.schema.UniqueKey;
import io.github.mysqlexactlyonce.target.encoding.ColumnMapping;
import io.github.mysqlexactlyonce.types.CdcTypeMapping;
import io.github.mysqlexactlyonce.types.MySqlTypes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.apache.flink.cdc.common.event.SchemaChangeEvent;
import org.apache.flink.cdc.common.schema.Schema;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** A table's columns and key as the pipeline has them at one place among its events. */
final class SourceTable {
    final Schema schema;
    final List<String> key;

    /** Where shards are merged, one that has not heard of the last columns yet sends records without them. */
    final int fewestFields;

    SourceTable(Schema schema) {
        this(schema, schema.primaryKeys(), schema.getColumnCount());
    }

    private SourceTable(Schema schema, List<String> key, int fewestFields) {
        this.schema = schema;
        this.key = key;
        this.fewestFields = fewestFields;
    }

    SourceTable after(SchemaChangeEvent event) {
        Schema changed = SchemaEvents.after(schema, event);
        boolean appends = Collections.indexOfSubList(changed.getColumnNames(), schema.getColumnNames()) == 0;
        return new SourceTable(
                changed, SchemaEvents.keyAfter(key, event), appends ? fewestFields : changed.getColumnCount());
    }

    /** After a restore, a key column that was renamed still has its old name here. Only the target knows the new one. */
    List<String> keyIn(Optional<TableDefinition> target) {
        List<String> names = schema.getColumnNames();
        return names.containsAll(key)
                ? key
                : target.flatMap(TableDefinition::primaryKey)
                        .map(UniqueKey::columns)
                        .orElse(key);
    }

    /**
     * The target as it will be when these rows reach it. The schema changes before them may still be in the journal,
     * so a column that is missing, or does not suit its type, is taken to be about to change.
     */
    TableDefinition expectedIn(TableName name, Optional<TableDefinition> target, ColumnMapping mapping) {
        List<String> keyNames = keyIn(target);
        List<Column> columns = new ArrayList<>();
        for (org.apache.flink.cdc.common.schema.Column declared : schema.getColumns()) {
            if (mapping.drops(declared.getName())) {
                continue;
            }
            LogicalType type = CdcTypes.ofColumn(declared.getType());
            Optional<Column> present = target.flatMap(table -> mapping.find(declared.getName(), table));
            Optional<Column> predecessor =
                    present.or(() -> target.flatMap(table -> keyColumn(table, keyNames.indexOf(declared.getName()))));
            columns.add(present.filter(column -> CdcTypeMapping.takesAlike(column, type))
                    .orElseGet(() -> Column.expected(
                            mapping.nameInMySql(declared.getName()),
                            expectedType(predecessor, type),
                            true,
                            predecessor.orElse(null))));
        }
        return target.filter(table -> table.columns().containsAll(columns))
                .orElseGet(() -> TableDefinition.expected(
                        name,
                        columns,
                        keyNames.stream().map(mapping::nameInMySql).collect(toList()),
                        target));
    }

    private static String expectedType(Optional<Column> predecessor, LogicalType type) {
        boolean staysBit =
                predecessor.filter(column -> column.family() == TypeFamily.BIT).isPresent()
                        && type.is(LogicalTypeRoot.BINARY);
        return staysBit ? "BIT(64)" : CdcTypeMapping.mySqlType(type, MySqlTypes.UNBOUNDED - 1);
    }

    /** A key column that is about to be renamed keeps its collation, which decides what keys are equal. */
    private static Optional<Column> keyColumn(TableDefinition table, int position) {
        return table.primaryKey()
                .map(UniqueKey::columns)
                .filter(names -> position >= 0 && position < names.size())
                .flatMap(names -> table.column(names.get(position)));
    }
}
