package io.github.mysqlexactlyonce.mysql.schema;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.flink.annotation.Internal;

/** Columns of a child table that name a row of a parent table. The two may be one table. */
@Internal
public final class ForeignKey {
    /** What MySQL does to the children of a row that is deleted, or whose referenced columns change. */
    public enum Action {
        /** Also NO ACTION and SET DEFAULT, which InnoDB treats alike. */
        RESTRICT,
        CASCADE,
        SET_NULL;

        private static Action of(String rule) {
            return rule.equals("CASCADE") ? CASCADE : rule.equals("SET NULL") ? SET_NULL : RESTRICT;
        }
    }

    static final String FIELDS = "constraint_name, constraint_schema, table_name, unique_constraint_schema,"
            + " referenced_table_name, delete_rule, update_rule";

    private final String name;
    private final TableName child;
    private final TableName parent;
    private final Action onDelete;
    private final Action onUpdate;
    private final List<String> childColumns = new ArrayList<>();
    private final List<String> parentColumns = new ArrayList<>();

    /** Reads a row of {@link #FIELDS}. */
    ForeignKey(ResultSet row) throws SQLException {
        name = row.getString(1);
        child = new TableName(row.getString(2), row.getString(3));
        parent = new TableName(row.getString(4), row.getString(5));
        onDelete = Action.of(row.getString(6));
        onUpdate = Action.of(row.getString(7));
    }

    void addColumn(String ofChild, String ofParent) {
        childColumns.add(ofChild);
        parentColumns.add(ofParent);
    }

    public String name() {
        return name;
    }

    public TableName child() {
        return child;
    }

    public TableName parent() {
        return parent;
    }

    public List<String> childColumns() {
        return Collections.unmodifiableList(childColumns);
    }

    /** In the order of {@link #childColumns()}. */
    public List<String> parentColumns() {
        return Collections.unmodifiableList(parentColumns);
    }

    public Action onDelete() {
        return onDelete;
    }

    public Action onUpdate() {
        return onUpdate;
    }

    public boolean isSelfReference() {
        return child.equals(parent);
    }

    @Override
    public String toString() {
        return String.format(
                "%s (%s) REFERENCES %s (%s)",
                child, String.join(", ", childColumns), parent, String.join(", ", parentColumns));
    }
}
