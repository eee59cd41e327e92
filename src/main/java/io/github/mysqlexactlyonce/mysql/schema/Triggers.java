package io.github.mysqlexactlyonce.mysql.schema;

import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.error.ErrorCode;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.flink.annotation.Internal;

/** What a table's triggers may do for a column that a new row leaves without a value. */
@Internal
public final class Triggers {
    static final Triggers NONE = new Triggers(false, "");

    private static final Pattern CALL = Pattern.compile("(?i)\\bCALL\\b");

    /** MySQL hides them from an account without the right TRIGGER. */
    private final boolean mayBeHidden;

    private final String beforeInsert;

    private Triggers(boolean mayBeHidden, String beforeInsert) {
        this.mayBeHidden = mayBeHidden;
        this.beforeInsert = beforeInsert;
    }

    static Triggers read(Session session, TableName table) throws MySqlException {
        List<String> bodies = session.query(
                "SELECT IF(action_timing = 'BEFORE' AND event_manipulation = 'INSERT', action_statement, '') FROM information_schema.triggers"
                        + " WHERE event_object_schema = " + Sql.string(table.database()) + " AND event_object_table = "
                        + Sql.string(table.table())
                        + " AND action_statement <> ''",
                row -> row.getString(1));
        return new Triggers(bodies.isEmpty(), String.join(";", bodies));
    }

    /** Whether one that the account can see assigns to the column, or hands it to a procedure. */
    public boolean set(Column column) {
        String reference = "(?iu)\\bNEW[`\"]?\\s*\\.\\s*[`\"]?" + Pattern.quote(column.name()) + "[`\"]?\\s*";
        return !beforeInsert.isEmpty()
                && Pattern.compile(reference + (CALL.matcher(beforeInsert).find() ? "(:?=|[,)])" : ":?="))
                        .matcher(beforeInsert)
                        .find();
    }

    /**
     * Whether the table has triggers that the account cannot see. Only such a table lets a NULL into a {@code required}
     * column until they have run. The statement that asks fails at the {@code other} column, before any of them does.
     */
    public boolean areHidden(Session session, TableName table, Column required, Column other) throws MySqlException {
        if (!mayBeHidden) {
            return false;
        }
        String insert = Sql.TAG + "INSERT INTO " + table.quoted() + " (" + required.quotedName() + ", "
                + other.quotedName() + ") ";
        try {
            session.execute(insert + "VALUES (NULL, " + Sql.FAIL + ")");
        } catch (MySqlException failure) {
            if (failure.is(ErrorCode.NULL_REFUSED, ErrorCode.DENIED)) {
                return false;
            }
            if (!failure.isConflict()) {
                throw failure;
            }
        }
        // Until its next INSERT, MySQL would hold that NULL against any UPDATE with a join.
        session.execute(insert + "SELECT NULL, NULL FROM DUAL WHERE FALSE");
        return true;
    }
}
