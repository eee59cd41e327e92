package io.github.mysqlexactlyonce.source;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.dialect.Dialect;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.DefinitionReader;
import io.github.mysqlexactlyonce.mysql.schema.RowDigest;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.mysql.sql.TimestampSql;
import io.github.mysqlexactlyonce.source.decode.Field;
import io.github.mysqlexactlyonce.source.decode.Selection;
import io.github.mysqlexactlyonce.source.filter.Conditions;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A {@link TableRead} matched with the table as MySQL has it now. */
@Internal
public final class BoundTable {
    private static final Logger LOG = LoggerFactory.getLogger(BoundTable.class);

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

    /** What a query selects. */
    public Selection selection() throws IOException {
        List<String> metadata = new ArrayList<>();
        for (String key : read.metadata()) {
            Optional<String> digested = RowLayout.digestedColumn(key);
            metadata.add(
                    digested.isPresent()
                            ? RowDigest.ofValue(
                                    field(digested.get()).column(), read.table().quoted())
                            : "'INSERT'");
        }
        return new Selection(producedFields(), metadata, ambiguousInFilter());
    }

    /** MySQL may not be able to judge a row by these, so they are read as Flink would have to. */
    private List<Field> ambiguousInFilter() throws IOException {
        List<Field> fields = new ArrayList<>();
        read.filter().toSql(name -> {
            Field field = field(name);
            fields.add(field);
            return field;
        });
        fields.removeIf(field -> !field.mayBeAmbiguous());
        return fields;
    }

    void warnOfCutFractions() throws IOException {
        List<Column> cut = producedFields().stream()
                .filter(Field::cutsFractions)
                .map(Field::column)
                .collect(toList());
        if (!cut.isEmpty()) {
            LOG.warn(
                    "Fractions of a second are cut to the precision that Flink declares for these columns of {}: {}",
                    read.table(),
                    cut);
        }
    }

    /** By its name in Flink. */
    public Field field(String name) throws IOException {
        RowType declared = read.declared();
        return new Field(
                definition,
                column(name, "Correct its name in the Flink table."),
                declared.getTypeAt(declared.getFieldIndex(name)),
                read.flinkZone(),
                read.connection().zeroDates(),
                read.key().contains(name));
    }

    /** For a column that is read with all its digits. */
    public Field field(Column column, LogicalType type, ZoneId zone) throws IOException {
        return new Field(definition, column, type, zone, read.connection().zeroDates(), true);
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
        return "SELECT " + Dialect.SORT_HINTS + Sql.TAG + list + from(condition);
    }

    String delete(Session session) throws IOException {
        for (Field field : ambiguousInFilter()) {
            Selection one = new Selection(List.of(field), List.of(), List.of());
            String inDoubt = Conditions.all(filter(), field.expression() + " = " + TimestampSql.AMBIGUOUS);
            for (byte[][] cells : session.query(select(one.expressions(), inDoubt) + " LIMIT 1", one::cells)) {
                one.decode(cells);
            }
        }

        return "DELETE " + Sql.TAG.strip() + from(filter());
    }

    private String from(String condition) {
        return " FROM " + read.table().quoted() + (condition.equals(Conditions.TRUE) ? "" : " WHERE " + condition);
    }
}
