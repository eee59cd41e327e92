package io.github.mysqlexactlyonce.target.encoding;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.ForeignKey;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.mysql.schema.TypeFamily;
import io.github.mysqlexactlyonce.mysql.schema.UniqueKey;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import java.util.List;
import org.apache.flink.annotation.Internal;

/** What a table's unique and foreign keys mean for the fields that the sink writes. */
@Internal
public final class Constraints {
    private static final int DIGITS_WITH_ROOM = 5;
    private static final int CHARACTERS_WITH_ROOM = 6;

    private final Binding binding;
    private final TableDefinition table;
    private final List<Integer> uniqueFields;
    private final boolean updatesReachChildren;
    private final boolean scarce;

    Constraints(Binding binding) {
        this.binding = binding;
        this.table = binding.table();
        RowLayout layout = binding.layout();
        List<Integer> values = binding.written().keySet().stream()
                .filter(field -> !layout.key().isEmpty() && !layout.key().contains(field))
                .collect(toList());
        List<UniqueKey> others = binding.otherUniqueKeys();
        this.uniqueFields = values.stream()
                .filter(field -> field != layout.rules().version())
                .filter(field -> others.stream().anyMatch(index -> dependsOn(index, binding.column(field))))
                .collect(toList());
        this.updatesReachChildren = values.stream()
                .anyMatch(field -> !referring(table.incomingKeys(), field).isEmpty());
        this.scarce = uniqueFields.stream().anyMatch(this::isScarce);
    }

    /** The fields by whose values the rows of two keys can clash. */
    public List<Integer> uniqueFields() {
        return uniqueFields;
    }

    /** If so, no change may be folded into another: a value that the row only passes through can cut children loose. */
    public boolean updatesReachChildren() {
        return updatesReachChildren;
    }

    /** Whether all the values that a unique column can take might be in use. */
    public boolean hasScarceValues() {
        return scarce;
    }

    /** Those of these foreign keys to the table whose children notice a change of the field. */
    public List<ForeignKey> referring(List<ForeignKey> incoming, int field) {
        return incoming.stream()
                .filter(key -> dependsOn(key.parentColumns(), binding.column(field)))
                .collect(toList());
    }

    /** The foreign keys in which the field names a parent. */
    public List<ForeignKey> parents(int field) {
        return table.outgoingKeys().stream()
                .filter(key -> key.childColumns().contains(binding.column(field).name()))
                .collect(toList());
    }

    /** The lines of the table's definition with a CHECK on the field. */
    public String checks(int field) {
        return table.ddl()
                .lines()
                // MariaDB keeps a column's own check on the column's line.
                .filter(line -> line.contains(" CHECK ("))
                .map(line -> line.substring(line.indexOf(" CHECK (")))
                .filter(check -> check.contains(binding.column(field).quotedName()))
                .collect(joining("\n"));
    }

    /** Whether the field's type has so many values that an arbitrary one is most likely free. */
    public boolean hasRoom(int field) {
        Column column = binding.column(field);
        if (column.family() == TypeFamily.TEXT || column.family() == TypeFamily.BINARY) {
            return column.length() >= CHARACTERS_WITH_ROOM;
        }
        return column.family().isNumeric()
                ? column.precision() - Math.max(0, column.scale()) >= DIGITS_WITH_ROOM
                : column.family().hasDate() || column.family() == TypeFamily.TIME;
    }

    /** Whether a foreign key between this table and another has refused a row. MySQL may not say which key it was. */
    public boolean isWithOtherTable(MySqlException refusal) {
        return refusal.isForeignKeyConflict()
                && table.outgoingKeys().stream()
                        .filter(ForeignKey::isSelfReference)
                        .noneMatch(key -> refusal.getMessage().contains("CONSTRAINT " + Sql.name(key.name()) + " ")
                                || refusal.getMessage().contains("CONSTRAINT \"" + key.name() + "\" "));
    }

    public boolean dependsOn(UniqueKey index, Column column) {
        return dependsOn(index.columns(), column)
                || index.expressions().stream().anyMatch(expression -> mentions(expression, column));
    }

    private boolean dependsOn(List<String> columns, Column column) {
        return columns.stream()
                .flatMap(name -> table.column(name).stream())
                .anyMatch(other -> isOrDerivesFrom(other, column));
    }

    private boolean mentions(String expression, Column column) {
        return !expression.isEmpty()
                && table.columns().stream()
                        .anyMatch(other -> expression.contains(other.quotedName()) && isOrDerivesFrom(other, column));
    }

    private boolean isOrDerivesFrom(Column other, Column column) {
        // A name inside a string of the column's own expression must not lead in a circle.
        return other.name().equals(column.name())
                || mentions(other.generationExpression().replace(other.quotedName(), ""), column);
    }

    private boolean isScarce(int field) {
        boolean isChild = !parents(field).isEmpty();
        boolean hasOtherWay = referring(table.incomingKeys(), field).isEmpty()
                && (binding.column(field).isNullable() || isChild);
        return !hasOtherWay && (isChild || !hasRoom(field) || !checks(field).isEmpty());
    }
}
