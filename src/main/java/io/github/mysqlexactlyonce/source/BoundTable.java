package io.github.mysqlexactlyonce.source;

import static java.util.stream.Collectors.joining;

import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.Sql;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.DefinitionReader;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.source.decode.Field;
import io.github.mysqlexactlyonce.source.filter.Conditions;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** A {@link TableRead} matched with the table as MySQL has it now. */
@Internal
public final class BoundTable {

    private final TableRead read;
    private final TableDefinition definition;

    BoundTable(Session session, TableRead read) throws IOException {
        this.read = read;
        this.definition = DefinitionReader.require(session, read.table());
    }

    public TableDefinition definition() {
        return definition;
    }

    /** The fields of the rows that the query gets. */
    public List<Field> producedFields() throws IOException {
        List<Field> fields = new ArrayList<>();
        for (String name : read.produced().getFieldNames()) {
            fields.add(field(name));
        }
        return fields;
    }

    /** By its name in Flink. */
    public Field field(String name) throws IOException {
        RowType declared = read.declared();
        return field(
                column(name, "Correct its name in the Flink table."),
                declared.getTypeAt(declared.getFieldIndex(name)),
                read.flinkZone());
    }

    public Field field(Column column, LogicalType type, ZoneId zone) throws IOException {
        return new Field(definition, column, type, zone, read.connection().readsZeroDatesAsNull());
    }

    public Column column(String name, String remedy) throws IOException {
        return definition
                .column(name)
                .orElseThrow(() -> new IOException(String.format(
                        "The table %s has no column %s; it has %s. %s",
                        read.table(),
                        name,
                        definition.columns().stream().map(Column::name).collect(joining(", ")),
                        remedy)));
    }

    /** The pushed-down filters. */
    public String filter() throws IOException {
        return read.filter().toSql(this::field);
    }

    public String select(List<String> expressions, String condition) {
        String list = expressions.isEmpty() ? "1" : String.join(", ", expressions);
        return "SELECT " + Sql.SORT_HINTS + Sql.TAG + list + from(condition);
    }

    String delete() throws IOException {
        return "DELETE " + Sql.TAG.strip() + from(filter());
    }

    private String from(String condition) {
        return " FROM " + read.table().quoted() + (condition.equals(Conditions.TRUE) ? "" : " WHERE " + condition);
    }
}
