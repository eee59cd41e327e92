package io.github.mysqlexactlyonce.faults;

import io.github.mysqlexactlyonce.testing.StatementProxy;
import java.util.Collection;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * One client's session in ProxySQL 2.7, as its source has it, with the usual rules for a primary and its replicas: a
 * SELECT goes to a replica, unless it ends in FOR UPDATE or a transaction is open.
 */
final class ProxySqlMock implements UnaryOperator<String> {
    private static final Pattern TRACKED_SETTING = Pattern.compile(
            "(autocommit|character_set_(client|results)|foreign_key_checks|(innodb_)?lock_wait_timeout|max_sort_length|net_write_timeout|sort_buffer_size"
                    + "|sql_(mode|auto_is_null|quote_show_create|safe_updates|select_limit)|wait_timeout) ?= ?(\\w+|'[^'@]*')");
    private static final Pattern TRACKED_SET =
            Pattern.compile("SET (NAMES .*|SESSION TRANSACTION ISOLATION LEVEL .*|(" + TRACKED_SETTING + "(, |$))+)");

    private final int id;
    private final Collection<String> mishaps;
    private boolean inTransaction;
    private boolean isTiedToPrimary;

    /** What would harm the sink or another client goes to {@code mishaps}. */
    ProxySqlMock(int id, Collection<String> mishaps) {
        this.id = id;
        this.mishaps = mishaps;
    }

    @Override
    public String apply(String sent) {
        String sql = sent.replaceFirst("^/\\*.*?\\*/ ?", "");
        if (sent.equals("SELECT CONNECTION_ID()")) {
            return "SELECT " + id;
        }
        if (sql.matches("KILL (CONNECTION |QUERY )?\\d+")) {
            mishaps.add("Hits one of the proxy's clients: " + sql);
            return "DO 0";
        }
        if (sql.startsWith("SELECT @@local_infile")) {
            return "SELECT 1";
        }
        if (sql.startsWith("LOAD DATA")) {
            if (!sent.startsWith("LOAD DATA LOCAL INFILE")) {
                mishaps.add("Has the server ask the proxy for a file: " + sql);
            }
            return StatementProxy.error(1047, "HY000", "Unsupported command");
        }
        if (sql.startsWith("SET ")) {
            isTiedToPrimary |= !TRACKED_SET.matcher(sql).matches();
            return sent.replaceFirst(", wait_timeout = \\d+", "");
        }
        if (sql.startsWith("SELECT") && !inTransaction && !sql.endsWith("FOR UPDATE")) {
            return onAReplica(sent, sql);
        }
        if (sql.matches("(?is)(COMMIT|ROLLBACK|CREATE .*|ALTER .*)")) {
            inTransaction = false;
        } else if (sql.matches("(?s)(START TRANSACTION|INSERT|UPDATE|DELETE).*")) {
            inTransaction = true;
        }
        return sent;
    }

    private String onAReplica(String sent, String sql) {
        if (isTiedToPrimary) {
            return StatementProxy.error(9006, "Y0000", "connection is locked to a hostgroup");
        }
        if (sql.contains("_LOCK(") || sql.contains("flink_sink_ledger") || sql.contains("@@read_only")) {
            mishaps.add("Asks a replica: " + sql);
        }
        return sent.replace("@@read_only", "1");
    }
}
