package io.github.mysqlexactlyonce.catalog.compare;

import static java.util.stream.Collectors.joining;

import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.ForeignKey;
import io.github.mysqlexactlyonce.mysql.schema.Index;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.mysql.schema.UniqueKey;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Compares columns, indexes and foreign keys. How a server spells them makes no difference, nor do the names of keys. */
final class SchemaComparison {
    private static final Pattern DISPLAY_WIDTH = Pattern.compile("^(\\w*int|year)\\(\\d+\\)");

    private final List<Difference> found = new ArrayList<>();

    private SchemaComparison() {}

    static List<Difference> of(TableDefinition source, TableDefinition copy) {
        SchemaComparison comparison = new SchemaComparison();
        comparison.compareSets(columns(source), columns(copy));
        for (Column column : source.columns()) {
            copy.column(column.name()).ifPresent(counterpart -> comparison.compare(column, counterpart));
        }
        comparison.compareSets(keys(source), keys(copy));
        return comparison.found;
    }

    private void compare(Column column, Column counterpart) {
        // Each kind of server has its own way to print an expression.
        boolean withExpressions = column.dialect() == counterpart.dialect();
        String inSource = definition(column, withExpressions);
        String inCopy = definition(counterpart, withExpressions);
        if (!inSource.equals(inCopy)) {
            add("The column " + column.name() + " is " + inSource + " in the source, but " + inCopy + " in the copy.");
        }
    }

    private void compareSets(Set<String> inSource, Set<String> inCopy) {
        inSource.stream()
                .filter(part -> !inCopy.contains(part))
                .forEach(part -> add("The copy lacks the " + part + "."));
        inCopy.stream()
                .filter(part -> !inSource.contains(part))
                .forEach(part -> add("Only the copy has the " + part + "."));
    }

    private void add(String detail) {
        found.add(new Difference(Difference.Problem.SCHEMA, null, detail));
    }

    private static Set<String> columns(TableDefinition table) {
        return table.columns().stream()
                .map(column -> "column " + Sql.fold(column.name()))
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    private static String definition(Column column, boolean withExpressions) {
        return DISPLAY_WIDTH.matcher(column.columnType()).replaceFirst("$1")
                + column.collation()
                        .map(name -> " COLLATE " + name.replaceFirst("^utf8_", "utf8mb3_"))
                        .orElse("")
                + (column.isGenerated()
                        ? " GENERATED" + (withExpressions ? " AS " + column.generationExpression() : "")
                        : "")
                + (column.isNullable() ? "" : " NOT NULL")
                + column.defaultValue()
                        .filter(value -> withExpressions && !value.equals("NULL"))
                        .map(value -> " DEFAULT " + value)
                        .orElse("")
                + (column.isSetOnUpdate() ? " ON UPDATE CURRENT_TIMESTAMP" : "")
                + (column.isAutoIncrement() ? " AUTO_INCREMENT" : "");
    }

    private static Set<String> keys(TableDefinition table) {
        Set<String> keys = new LinkedHashSet<>();
        for (Index index : table.indexes()) {
            String kind = !(index instanceof UniqueKey)
                    ? "index"
                    : ((UniqueKey) index).isPrimary() ? "primary key" : "unique key";
            keys.add(kind
                    + index.parts().stream()
                            .map(part -> part.column().map(Sql::fold).orElse("an expression")
                                    + (part.prefix() > 0 ? "(" + part.prefix() + ")" : ""))
                            .collect(joining(", ", " (", ")")));
        }
        for (ForeignKey key : table.outgoingKeys()) {
            keys.add(Sql.fold(String.format(
                    "foreign key (%s) to %s (%s), on delete %s and on update %s",
                    String.join(", ", key.childColumns()),
                    key.isSelfReference() ? "itself" : key.parent().table(),
                    String.join(", ", key.parentColumns()),
                    key.onDelete(),
                    key.onUpdate())));
        }
        return keys;
    }
}
