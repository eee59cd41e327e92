package io.github.mysqlexactlyonce.testing;

import java.util.ArrayList;
import java.util.List;

/** The kinds of server that are set up and administered in different words. */
public enum ServerKind {
    /** Or later. */
    MYSQL_8,
    MYSQL_5_7,
    MARIADB;

    /** {@code version} is {@code mariadb}, or one of MySQL's, such as {@code 5.7}. */
    static ServerKind of(String version) {
        return version.equals("mariadb") ? MARIADB : version.startsWith("5.7") ? MYSQL_5_7 : MYSQL_8;
    }

    /** A binary log with GTIDs, which MariaDB always has, and the performance schema, which MySQL has. */
    List<String> flags() {
        List<String> flags = new ArrayList<>(sizeFlags());
        flags.addAll(this == MYSQL_8 ? List.of("--mysqlx=OFF") : List.of("--log-bin=binlog", "--log-slave-updates"));
        flags.addAll(
                this == MARIADB
                        ? List.of("--performance-schema=ON")
                        : List.of("--gtid-mode=ON", "--enforce-gtid-consistency=ON"));
        return flags;
    }

    /** These keep a data folder small enough to copy. */
    List<String> sizeFlags() {
        return this == MYSQL_8 ? List.of() : List.of("--innodb-log-file-size=32M");
    }

    /** Follows everything that the source has done and will do. */
    String[] startReplica(String host, int port) {
        String source = String.format(
                "%1$s_HOST='%2$s', %1$s_PORT=%3$d, %1$s_USER='root'",
                this == MYSQL_8 ? "SOURCE" : "MASTER", host, port);
        if (this == MYSQL_8) {
            return new String[] {
                "CHANGE REPLICATION SOURCE TO " + source + ", SOURCE_AUTO_POSITION=1, GET_SOURCE_PUBLIC_KEY=1",
                "START REPLICA"
            };
        }
        String position = this == MARIADB ? ", MASTER_USE_GTID=slave_pos" : ", MASTER_AUTO_POSITION=1";
        return new String[] {"CHANGE MASTER TO " + source + position, "START SLAVE"};
    }

    /** Replaces the collations that only MySQL 8 has by the nearest that this server has. */
    String withOwnCollations(String sql) {
        if (this == MARIADB) {
            return sql.replace("_da_0900_", "_uca1400_danish_")
                    .replace("_hu_0900_", "_uca1400_hungarian_")
                    .replace("_0900_bin", "_nopad_bin")
                    .replace("_0900_", "_uca1400_nopad_");
        }
        return this == MYSQL_8
                ? sql
                : sql.replace("_da_0900_ai_", "_danish_")
                        .replace("_hu_0900_as_cs", "_hungarian_ci")
                        .replace("_0900_ai_", "_unicode_520_")
                        .replaceAll("_0900_(as_c[is]|bin)", "_bin");
    }

    String stopReplica() {
        return this == MYSQL_8 ? "STOP REPLICA" : "STOP SLAVE";
    }

    /** A query for the transactions that the server has committed. */
    String executed() {
        return this == MARIADB ? "SELECT @@gtid_binlog_pos" : "SELECT @@GLOBAL.gtid_executed";
    }

    /** A query that waits a second for these transactions, and gives 0 once they are there. */
    String waitFor(String executed) {
        return String.format(
                "SELECT %s('%s', 1)", this == MARIADB ? "MASTER_GTID_WAIT" : "WAIT_FOR_EXECUTED_GTID_SET", executed);
    }

    /** The right with which an account writes to a server that is read-only. */
    public String rightToIgnoreReadOnly() {
        return this == MYSQL_8 ? "CONNECTION_ADMIN" : this == MARIADB ? "READ_ONLY ADMIN" : "SUPER";
    }
}
