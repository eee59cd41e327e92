package io.github.mysqlexactlyonce.mysql.dialect;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;

/** What differs between the kinds of server, with all their answers side by side. Names are given quoted. */
@Internal
public enum Dialect {
    /** From 8.0.19 on. It also stands in until a server has been asked. */
    MYSQL_8,
    MYSQL_5_7,
    /** From 10.6 on. */
    MARIADB;

    /** They let a query sort long keys and wide rows. */
    private static final List<String> SORT_SETTINGS = List.of("max_sort_length = 65536", "sort_buffer_size = 33554432");

    /** After SELECT, makes the sort settings for that query. Only MySQL 8 reads it. */
    public static final String SORT_HINTS =
            SORT_SETTINGS.stream().map(setting -> "SET_VAR(" + setting + ")").collect(joining(" ", "/*+ ", " */ "));

    private static final String INSERTED = "`new row`";

    /** Rows that a statement brings with it, as a table. */
    public DerivedTable derivedTable(String alias, List<String> columns) {
        return this == MYSQL_8 ? DerivedTable.ofValues(alias, columns) : DerivedTable.ofUnion(alias, columns);
    }

    /** Follows the rows of an INSERT, and is followed by assignments. */
    public String onDuplicateKeyUpdate() {
        return (this == MYSQL_8 ? " AS " + INSERTED : "") + " ON DUPLICATE KEY UPDATE ";
    }

    /** In those assignments, the value that the row brought for a column. */
    public String inserted(String table, String column, boolean isTimestamp) {
        // MySQL 8 deprecates VALUES(), but through the row's alias a TIMESTAMP is only its wall clock.
        return this == MYSQL_8 && !isTimestamp ? INSERTED + "." + column : "VALUES(" + table + "." + column + ")";
    }

    /**
     * Whether a time's literal may end with an offset. If not, an instant can be written only as the wall clock of the
     * session's zone, which in a repeated daylight-saving hour leads back to just one of two instants.
     */
    public boolean readsOffsets() {
        return this == MYSQL_8;
    }

    /** Whether an expression such as {@code IF(..., ts, ...)} passes on a TIMESTAMP's instant, not just its wall clock. */
    public boolean passesOnInstants() {
        return this == MARIADB;
    }

    /**
     * Whether an UPDATE with a join refuses NULL for a NOT NULL column also where the table has a BEFORE trigger.
     * MariaDB stores the type's zero value.
     */
    public boolean refusesNullInJoins() {
        return this != MARIADB;
    }

    /** Whether there is {@code CAST(... AS FLOAT)}. */
    public boolean castsToFloat() {
        return this != MYSQL_5_7;
    }

    /**
     * Whether there is {@code RENAME COLUMN}, a default may be an expression, as that of a TEXT must be, and any account
     * may turn on {@code explicit_defaults_for_timestamp}.
     */
    public boolean hasModernDdl() {
        return this != MYSQL_5_7;
    }

    /** A collation of utf8mb4 that tells case, accents and trailing spaces apart, as Flink does. */
    public Optional<String> exactCollation() {
        return choose(Optional.of("utf8mb4_0900_bin"), Optional.empty(), Optional.of("utf8mb4_nopad_bin"));
    }

    /** The switch with which the server refuses tables without a primary key. */
    public Optional<String> primaryKeyRequirement() {
        return choose(
                Optional.of("sql_require_primary_key"), Optional.empty(), Optional.of("innodb_force_primary_key"));
    }

    /** Assignments that a new session needs on this server only. */
    public List<String> sessionSettings(boolean isForWriting) {
        List<String> settings = new ArrayList<>();
        if (this == MARIADB) {
            // It would turn a long IN list into a subquery that may scan the table.
            settings.add("in_predicate_conversion_threshold = 0");
        }
        if (this != MYSQL_8 && !isForWriting) {
            settings.addAll(SORT_SETTINGS);
        }
        return settings;
    }

    /** Of {@code information_schema.STATISTICS}: whether a query may name the index, and a part's expression. */
    public String indexFields() {
        return choose("is_visible = 'YES', expression", "TRUE, NULL", "ignored = 'NO', NULL");
    }

    /** Of {@code information_schema.COLUMNS}: whether the default is an expression. */
    public String hasComputedDefault() {
        return choose(
                "extra LIKE '%DEFAULT_GENERATED%'",
                "data_type IN ('datetime', 'timestamp') AND column_default LIKE 'CURRENT%'",
                // MariaDB shows defaults as SQL, so whatever is no literal is an expression.
                "column_default NOT REGEXP '^(NULL$|[bx]?''|[-0-9])'");
    }

    private <T> T choose(T mySql8, T mySql57, T mariaDb) {
        return this == MYSQL_8 ? mySql8 : this == MYSQL_5_7 ? mySql57 : mariaDb;
    }
}
