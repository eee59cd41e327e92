package io.github.mysqlexactlyonce.target.evolve;

import static java.util.stream.Collectors.joining;

import io.github.mysqlexactlyonce.change.DeclaredColumn;
import io.github.mysqlexactlyonce.change.TableChange;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.target.encoding.ColumnMapping;
import io.github.mysqlexactlyonce.types.CdcTypeMapping;
import java.util.Optional;

/** The statement for a {@link TableChange}, given the table as it is now. There is none if the change is already made. */
final class ChangeStatement {
    private final TableDefinition table;
    private final TableChange change;
    private final ColumnMapping mapping;

    ChangeStatement(TableDefinition table, TableChange change, ColumnMapping mapping) {
        this.table = table;
        this.change = change;
        this.mapping = mapping;
    }

    /** {@code keepsDefault} is for a change of type, after which the column's default may no longer fit. */
    Optional<String> text(int longestInline, boolean keepsDefault) {
        switch (change.kind()) {
            case TRUNCATE_TABLE:
                return Optional.of("TRUNCATE TABLE " + table.name().quoted());
            case DROP_TABLE:
                return Optional.of("DROP TABLE " + table.name().quoted());
            default:
                return clauses(longestInline, keepsDefault)
                        .map(clauses -> "ALTER TABLE " + table.name().quoted() + " " + clauses);
        }
    }

    private Optional<String> clauses(int longestInline, boolean keepsDefault) {
        switch (change.kind()) {
            case ADD_COLUMN:
                return add(change.columns().get(0), longestInline);
            case DROP_COLUMN:
                return find(change.names().get(0)).map(this::drop);
            case RENAME_COLUMN:
                return rename(change.names().get(0), change.names().get(1));
            case COMMENT_TABLE:
                return Optional.of("COMMENT " + WantedColumn.quotedComment(change.comment()));
            default:
                DeclaredColumn declared = change.columns().get(0);
                return find(declared.name()).flatMap(column -> modify(column, declared, longestInline, keepsDefault));
        }
    }

    private Optional<String> add(DeclaredColumn declared, int longestInline) {
        if (mapping.drops(declared.name()) || find(declared.name()).isPresent()) {
            return Optional.empty();
        }
        WantedColumn column = WantedColumn.of(declared, mapping, false);
        String place = change.names().stream()
                .findFirst()
                .flatMap(before -> before.equals(TableChange.FIRST)
                        ? Optional.of(" FIRST")
                        : find(before).map(found -> " AFTER " + found.quotedName()))
                .orElse("");
        return Optional.of("ADD COLUMN "
                + column.definition(column.mySqlTypeIn(table, longestInline), column.type.isNullable(), table.dialect())
                + place);
    }

    /** The source has had to drop the column's foreign keys first, for which there is no event. */
    private String drop(Column column) {
        return table.outgoingKeys().stream()
                .filter(key -> key.childColumns().stream().anyMatch(column.name()::equalsIgnoreCase))
                .map(key -> "DROP FOREIGN KEY " + Sql.name(key.name()) + ", ")
                .collect(joining("", "", "DROP COLUMN " + column.quotedName()));
    }

    private Optional<String> rename(String from, String to) {
        return find(from)
                .filter(column -> !mapping.drops(to) && !column.name().equals(mapping.nameInMySql(to)))
                .map(column -> table.dialect().hasModernDdl()
                        ? "RENAME COLUMN " + column.quotedName() + " TO " + Sql.name(mapping.nameInMySql(to))
                        : "CHANGE " + column.quotedName() + " "
                                + ColumnLine.renamed(table, column, mapping.nameInMySql(to)));
    }

    private Optional<String> modify(Column column, DeclaredColumn declared, int longestInline, boolean keepsDefault) {
        String type = change.kind() == TableChange.Kind.CHANGE_TYPE
                ? CdcTypeMapping.changedType(column, declared.type(), longestInline)
                : column.columnType();
        // MySQL makes these NOT NULL without being told, so the source's statement need not have said it.
        boolean isNeverNull = column.isAutoIncrement()
                || table.primaryKey()
                        .filter(key -> key.columns().contains(column.name()))
                        .isPresent();
        boolean nullable = declared.type().isNullable() && !isNeverNull;
        if (column.isGenerated() || (type.equals(column.columnType()) && nullable == column.isNullable())) {
            return Optional.empty();
        }
        return Optional.of("MODIFY " + ColumnLine.redefined(table, column, type, nullable, keepsDefault));
    }

    private Optional<Column> find(String sourceColumn) {
        return mapping.find(sourceColumn, table);
    }
}
