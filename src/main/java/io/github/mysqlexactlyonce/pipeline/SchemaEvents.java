package io.github.mysqlexactlyonce.pipeline;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.DeclaredColumn;
import io.github.mysqlexactlyonce.change.TableChange;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.cdc.common.event.*;
import org.apache.flink.cdc.common.event.SchemaChangeEvent;
import org.apache.flink.cdc.common.schema.Column;
import org.apache.flink.cdc.common.schema.Schema;
import org.apache.flink.cdc.common.types.DataType;
import org.apache.flink.cdc.common.utils.SchemaUtils;
import org.apache.flink.table.types.logical.LogicalType;

/** What Flink CDC's schema events mean for a table in MySQL, and for the records that follow them. */
final class SchemaEvents {
    private final ZoneId zone;

    SchemaEvents(ZoneId zone) {
        this.zone = zone;
    }

    /**
     * Flink CDC may have announced the table with this event already in its schema, as 3.2 does when the event is the
     * table's first after a restore.
     */
    static Schema after(Schema before, SchemaChangeEvent event) {
        List<String> names = before.getColumnNames();
        if (event instanceof AddColumnEvent) {
            return SchemaUtils.applySchemaChangeEvent(
                    before,
                    new AddColumnEvent(
                            event.tableId(),
                            ((AddColumnEvent) event)
                                    .getAddedColumns().stream()
                                            .filter(added -> !names.contains(
                                                    added.getAddColumn().getName()))
                                            .collect(toList())));
        }
        return SchemaUtils.applySchemaChangeEvent(before, event);
    }

    /** Flink CDC leaves a renamed column in its key under the old name. */
    static List<String> keyAfter(List<String> key, SchemaChangeEvent event) {
        Map<String, String> renames =
                event instanceof RenameColumnEvent ? ((RenameColumnEvent) event).getNameMapping() : Map.of();
        return key.stream().map(name -> renames.getOrDefault(name, name)).collect(toList());
    }

    TableChange create(Schema schema, List<String> key) {
        return TableChange.createTable(
                schema.getColumns().stream().map(this::declared).collect(toList()),
                key,
                Objects.toString(schema.comment(), ""));
    }

    /** Goes by the name of the event's type, since older releases lack some of the classes. */
    List<TableChange> changes(Schema before, SchemaChangeEvent event) throws IOException {
        switch (event.getType().name()) {
            case "ADD_COLUMN":
                return additions(after(before, event), (AddColumnEvent) event);
            case "DROP_COLUMN":
                return ((DropColumnEvent) event)
                        .getDroppedColumnNames().stream()
                                .map(TableChange::dropColumn)
                                .collect(toList());
            case "RENAME_COLUMN":
                return renames(((RenameColumnEvent) event).getNameMapping());
            case "ALTER_COLUMN_TYPE":
                return ((AlterColumnTypeEvent) event)
                        .getTypeMapping().entrySet().stream()
                                .map(entry -> retype(before, entry.getKey(), entry.getValue()))
                                .collect(toList());
            case "ALTER_TABLE_COMMENT":
                return List.of(TableChange.commentTable(
                        Objects.toString(after(before, event).comment(), "")));
            case "TRUNCATE_TABLE":
                return List.of(TableChange.truncateTable());
            case "DROP_TABLE":
                return List.of(TableChange.dropTable());
            default:
                throw new IOException("The sink does not know the schema change " + event + ". Add '"
                        + event.getType().getTag() + "' to its exclude.schema.changes.");
        }
    }

    private List<TableChange> additions(Schema after, AddColumnEvent event) {
        List<String> names = after.getColumnNames();
        return event.getAddedColumns().stream()
                .map(AddColumnEvent.ColumnWithPosition::getAddColumn)
                .sorted(Comparator.comparingInt(column -> names.indexOf(column.getName())))
                .map(column -> {
                    int index = names.indexOf(column.getName());
                    return TableChange.addColumn(
                            declared(column),
                            index == names.size() - 1
                                    ? Optional.empty()
                                    : Optional.of(index == 0 ? TableChange.FIRST : names.get(index - 1)));
                })
                .collect(toList());
    }

    /** Names that pass from one column to another go by way of spare ones, so that the table shows how far they have got. */
    private static List<TableChange> renames(Map<String, String> renames) {
        List<TableChange> changes = new ArrayList<>();
        List<TableChange> later = new ArrayList<>();
        renames.forEach((from, to) -> {
            String via = renames.containsKey(to) ? "_renaming_" + later.size() : to;
            changes.add(TableChange.renameColumn(from, via));
            if (!via.equals(to)) {
                later.add(TableChange.renameColumn(via, to));
            }
        });
        changes.addAll(later);
        return changes;
    }

    private TableChange retype(Schema before, String name, DataType type) {
        DeclaredColumn column = declared(Column.physicalColumn(name, type));
        boolean onlyNullability = before.getColumn(name)
                .filter(old -> old.getType().equals(type.copy(!type.isNullable())))
                .isPresent();
        return onlyNullability ? TableChange.changeNullability(column) : TableChange.changeType(column);
    }

    private DeclaredColumn declared(Column column) {
        LogicalType type = CdcTypes.ofColumn(column.getType());
        return new DeclaredColumn(
                column.getName(),
                type,
                ColumnDefaults.toSql(column.getDefaultValueExpression(), type, zone),
                Objects.toString(column.getComment(), ""));
    }
}
