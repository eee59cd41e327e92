package io.github.mysqlexactlyonce.mysql.dialect;

import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;

/** The SQL that one kind of server needs in its own words. The defaults work on every kind. Names are given quoted. */
@Internal
public interface Dialect {
    /** That of current MySQL, for what is said before any server has been asked. */
    static Dialect latest() {
        return MySql8.INSTANCE;
    }

    /** Rows that a statement brings with it, as a table. */
    default DerivedTable derivedTable(String alias, List<String> columns) {
        return DerivedTable.ofUnion(alias, columns);
    }

    /** Follows the rows of an INSERT, and is followed by assignments. */
    default String onDuplicateKeyUpdate() {
        return " ON DUPLICATE KEY UPDATE ";
    }

    /** In those assignments, the value that the row brought for a column. */
    default String inserted(String table, String column, boolean isTimestamp) {
        return "VALUES(" + table + "." + column + ")";
    }

    /**
     * Whether a time's literal may end with an offset. If not, an instant can be written only as the wall clock of the
     * session's zone, which in a repeated daylight-saving hour leads back to just one of two instants.
     */
    default boolean readsOffsets() {
        return false;
    }

    /** Whether an expression such as {@code IF(..., ts, ...)} passes on a TIMESTAMP's instant, not just its wall clock. */
    boolean passesOnInstants();

    /** Whether an UPDATE with a join refuses NULL for a NOT NULL column also where the table has a BEFORE trigger. */
    boolean refusesNullInJoins();

    /** Whether there is {@code CAST(... AS FLOAT)}. */
    boolean castsToFloat();

    /**
     * Whether there is {@code RENAME COLUMN}, a default may be an expression, as that of a TEXT must be, and any account
     * may turn on {@code explicit_defaults_for_timestamp}.
     */
    boolean hasModernDdl();

    /** A collation of utf8mb4 that tells case, accents and trailing spaces apart, as Flink does. */
    Optional<String> exactCollation();

    /** The switch with which the server refuses tables without a primary key. */
    Optional<String> primaryKeyRequirement();

    /** Assignments that a new session needs on this server only. */
    List<String> sessionSettings(boolean isForWriting);

    /** Of {@code information_schema.STATISTICS}: whether a query may name the index, and a part's expression. */
    String indexFields();

    /** Of {@code information_schema.COLUMNS}: whether the default is an expression. */
    String hasComputedDefault();
}
