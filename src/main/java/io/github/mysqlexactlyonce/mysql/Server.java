package io.github.mysqlexactlyonce.mysql;

import static java.util.stream.Collectors.joining;

import io.github.mysqlexactlyonce.mysql.dialect.ServerVersion;
import io.github.mysqlexactlyonce.mysql.error.ErrorClass;
import io.github.mysqlexactlyonce.mysql.error.ErrorCode;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.annotation.Internal;

/** What the connector asks of a server beside its tables, in that server's words. */
@Internal
public final class Server {
    private Server() {}

    /** Such as {@code GRANT INSERT ON `shop`.`t` TO 'flink'@'%'}, for the session's own account. */
    public static String grant(Session session, String rights, String quotedTable) throws MySqlException {
        String account = session.queryOne("SELECT CURRENT_USER()", row -> row.getString(1));
        int at = account.lastIndexOf('@');
        return String.format(
                "GRANT %s ON %s TO %s@%s",
                rights, quotedTable, Sql.string(account.substring(0, at)), Sql.string(account.substring(at + 1)));
    }

    /** Fails as MySQL would if the account lacks one of the rights INSERT, UPDATE and DELETE that are listed. */
    public static void probe(Session session, String rights, String quotedTable, List<String> columns)
            throws MySqlException {
        String nulls = String.join(", ", Collections.nCopies(columns.size(), "NULL"));
        String unchanged =
                columns.stream().map(Sql::name).map(name -> name + " = " + name).collect(joining(", "));
        for (String statement : List.of(
                "INSERT INTO " + quotedTable + " (" + Sql.names(columns) + ") SELECT " + nulls + " FROM DUAL",
                "UPDATE " + quotedTable + " SET " + unchanged,
                "DELETE FROM " + quotedTable)) {
            try {
                if (rights.contains(statement.split(" ", 2)[0])) {
                    session.execute(Sql.TAG + statement + " WHERE FALSE");
                }
            } catch (MySqlException e) {
                if (e.errorClass() != ErrorClass.SCHEMA_CHANGED) {
                    throw e;
                }
            }
        }
        session.rollback();
    }

    /** Exactly-once rests on how InnoDB commits and locks, which a product that only speaks MySQL's protocol may not share. */
    public static void requireProvenCommits(Session session) throws MySqlException {
        ServerVersion version = session.physical().version;
        if (version.otherProduct().isPresent()) {
            throw new MySqlException(
                    ErrorClass.FATAL,
                    "The server is " + version
                            + ". Writing exactly once is not proved there: it needs rows and ledger to commit as one, and a locking read to wait for a COMMIT whose reply was lost."
                            + " Set 'sink.delivery-guarantee' = 'at-least-once', or write to MySQL or MariaDB.");
        }
    }

    public static boolean requiresPrimaryKeys(Session session) throws MySqlException {
        Optional<String> requirement = session.dialect().primaryKeyRequirement();
        return requirement.isPresent() && session.get(requirement.get()) != 0;
    }

    public static boolean foldsTableNames(Session session) throws MySqlException {
        return session.get("lower_case_table_names") != 0;
    }

    public static boolean allowsLoadData(Session session) throws MySqlException {
        return session.get("local_infile") != 0;
    }

    /** Whether statements take AUTO_INCREMENT ids side by side, even if they do not know how many they need. */
    public static boolean interleavesIds(Session session) throws MySqlException {
        return session.get("innodb_autoinc_lock_mode") == 2;
    }

    /** Else MySQL may give a TIMESTAMP column a default and an ON UPDATE of its own. */
    public static void useExplicitDefaults(Session session) throws MySqlException {
        if (session.dialect().hasModernDdl() && session.get("explicit_defaults_for_timestamp") == 0) {
            // It cannot be set within a transaction.
            session.rollback();
            session.set("explicit_defaults_for_timestamp", 1);
        }
    }

    public static void createDatabase(Session session, String database) throws MySqlException {
        session.executeWithoutTimeout(
                Sql.TAG + "CREATE DATABASE IF NOT EXISTS " + Sql.name(database) + " CHARACTER SET utf8mb4");
    }

    /** Runs a CREATE TABLE, and creates the database if that turns out to be missing. */
    public static void createTable(Session session, String database, String statement) throws MySqlException {
        try {
            session.execute(statement);
        } catch (MySqlException e) {
            if (!e.is(ErrorCode.MISSING_TABLE)) {
                throw e;
            }
            createDatabase(session, database);
            session.execute(statement);
        }
    }

    /** Any account sees its own sessions. */
    public static boolean waitsForMetadataLock(Session watcher, long id) throws MySqlException {
        return watcher.query(
                        "SHOW PROCESSLIST",
                        row -> row.getLong("Id") == id
                                && Objects.toString(row.getString("State"), "").endsWith("metadata lock"))
                .contains(true);
    }

    /** How many rows MySQL would look at. Unlike {@code information_schema}, EXPLAIN is never a day behind. */
    public static long estimateRows(Session session, String query) throws MySqlException {
        return session.queryOne("EXPLAIN FORMAT=TRADITIONAL " + query, row -> row.getLong("rows"));
    }
}
