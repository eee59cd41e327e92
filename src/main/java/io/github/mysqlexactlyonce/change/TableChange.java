package io.github.mysqlexactlyonce.change;

import com.fasterxml.jackson.annotation.JsonCreator;
import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;

/**
 * A change to a table's definition, or to all of its rows. MySQL commits such a statement by itself, so each change is
 * small enough that the table alone shows whether it is made, or else does no harm when it is made twice in a row.
 */
@Internal
public final class TableChange {
    /** Manifests store the names. */
    public enum Kind {
        CREATE_TABLE,
        ADD_COLUMN,
        DROP_COLUMN,
        RENAME_COLUMN,
        CHANGE_TYPE,
        CHANGE_NULLABILITY,
        COMMENT_TABLE,
        TRUNCATE_TABLE,
        DROP_TABLE
    }

    /** In place of the column that a new one follows. */
    public static final String FIRST = "";

    private final Kind kind;
    private final List<DeclaredColumn> columns;
    private final List<String> names;
    private final String comment;

    @JsonCreator
    private TableChange(Kind kind, List<DeclaredColumn> columns, List<String> names, String comment) {
        this.kind = kind;
        this.columns = List.copyOf(columns);
        this.names = List.copyOf(names);
        this.comment = comment;
    }

    /** Leaves a table that exists as it is. */
    public static TableChange createTable(List<DeclaredColumn> columns, List<String> key, String comment) {
        return new TableChange(Kind.CREATE_TABLE, columns, key, comment);
    }

    /** Without a predecessor the column comes last. */
    public static TableChange addColumn(DeclaredColumn column, Optional<String> predecessor) {
        return new TableChange(
                Kind.ADD_COLUMN, List.of(column), predecessor.map(List::of).orElse(List.of()), "");
    }

    public static TableChange dropColumn(String name) {
        return new TableChange(Kind.DROP_COLUMN, List.of(), List.of(name), "");
    }

    public static TableChange renameColumn(String from, String to) {
        return new TableChange(Kind.RENAME_COLUMN, List.of(), List.of(from, to), "");
    }

    public static TableChange changeType(DeclaredColumn column) {
        return new TableChange(Kind.CHANGE_TYPE, List.of(column), List.of(), "");
    }

    public static TableChange changeNullability(DeclaredColumn column) {
        return new TableChange(Kind.CHANGE_NULLABILITY, List.of(column), List.of(), "");
    }

    public static TableChange commentTable(String comment) {
        return new TableChange(Kind.COMMENT_TABLE, List.of(), List.of(), comment);
    }

    public static TableChange truncateTable() {
        return new TableChange(Kind.TRUNCATE_TABLE, List.of(), List.of(), "");
    }

    public static TableChange dropTable() {
        return new TableChange(Kind.DROP_TABLE, List.of(), List.of(), "");
    }

    public TableChange withColumns(List<DeclaredColumn> others) {
        return new TableChange(kind, others, names, comment);
    }

    public Kind kind() {
        return kind;
    }

    /** All of a new table's columns, or the one that is added or changed. */
    public List<DeclaredColumn> columns() {
        return columns;
    }

    /** A new table's key, a new column's predecessor, a dropped column, or a column's old and new name. */
    public List<String> names() {
        return names;
    }

    public String comment() {
        return comment;
    }
}
