package io.github.mysqlexactlyonce.mysql;

import static java.util.stream.Collectors.joining;

import io.github.mysqlexactlyonce.mysql.dialect.Dialect;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * What the connector sets in a new session. All else stays as the server and the URL give it to any client, since
 * generated columns, defaults and triggers depend on the time zone and the SQL modes. Each value is a literal, since a proxy
 * that cannot parse a setting cannot repeat it on another connection.
 */
final class SessionSettings {
    /** They change how the connector's statements are parsed, or how SHOW CREATE TABLE is printed. */
    private static final Set<String> SYNTAX_MODES = Set.of(
            "ANSI",
            "ANSI_QUOTES",
            "HIGH_NOT_PRECEDENCE",
            "IGNORE_SPACE",
            "NO_BACKSLASH_ESCAPES",
            "PIPES_AS_CONCAT",
            "DB2",
            "EMPTY_STRING_IS_NULL",
            "MAXDB",
            "MSSQL",
            "MYSQL323",
            "MYSQL40",
            "NO_FIELD_OPTIONS",
            "NO_KEY_OPTIONS",
            "NO_TABLE_OPTIONS",
            "ORACLE",
            "POSTGRESQL");

    private static final Set<String> STRICT_MODES = Set.of("STRICT_ALL_TABLES", "NO_ENGINE_SUBSTITUTION");

    /** The driver takes autocommit to be on without asking the server. */
    private static final String FOR_ALL = ", autocommit = ON, sql_auto_is_null = OFF,"
            + " sql_safe_updates = OFF, sql_select_limit = 18446744073709551615, sql_quote_show_create = ON";

    /** Lock waits end before the socket's time-out; a session that was cut off silently soon loses its locks. */
    private static final String FOR_WRITING =
            ", innodb_lock_wait_timeout = 10, lock_wait_timeout = 10, wait_timeout = 60";

    /**
     * Lets MySQL find a literal's end byte by byte, which is safe in UTF-8 and cheaper for long texts. Literals keep
     * the connection's character set, so they are still checked and converted.
     */
    private static final String BYTEWISE_PARSING = ", character_set_client = binary";

    private SessionSettings() {}

    static void apply(Statement statement, Dialect dialect, Access access, @Nullable String addedMode)
            throws SQLException {
        Set<String> modes = new TreeSet<>(STRICT_MODES);
        boolean writes = access == Access.WRITE;
        boolean logsStatements;
        String unusual;
        try (ResultSet given =
                statement.executeQuery("SELECT @@sql_mode, @@binlog_format, @@sql_notes, @@completion_type"
                        + (writes ? Sql.ON_THE_PRIMARY : " LIMIT 1"))) {
            given.next();
            logsStatements = "STATEMENT".equals(given.getString(2));
            // ProxySQL does not track these two, and ties a session that sets one to a single group of servers.
            unusual = (given.getBoolean(3) ? "" : ", sql_notes = ON")
                    + (!writes || "NO_CHAIN".equals(given.getString(4)) ? "" : ", completion_type = 'NO_CHAIN'");
            Collections.addAll(modes, given.getString(1).split(",", -1));
        }
        modes.add(Objects.toString(addedMode, ""));
        modes.removeIf(mode -> mode.isEmpty() || SYNTAX_MODES.contains(mode));
        statement.execute("SET sql_mode = " + Sql.string(String.join(",", modes)) + FOR_ALL + unusual
                + (writes ? FOR_WRITING + BYTEWISE_PARSING : "")
                + dialect.sessionSettings(writes).stream()
                        .map(setting -> ", " + setting)
                        .collect(joining()));
        if (writes) {
            statement.execute("SET SESSION TRANSACTION ISOLATION LEVEL "
                    + (logsStatements ? "REPEATABLE READ" : "READ COMMITTED"));
        }
    }
}
