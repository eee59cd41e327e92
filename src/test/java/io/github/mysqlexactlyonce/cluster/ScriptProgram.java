package io.github.mysqlexactlyonce.cluster;

import io.github.mysqlexactlyonce.testing.Loopback;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;

/** Runs the SQL script that is its argument on an embedded cluster, and waits for the job. */
final class ScriptProgram {
    private static final Pattern SET = Pattern.compile("SET '(.*)' = '(.*)'");

    private ScriptProgram() {}

    public static void main(String[] arguments) throws Exception {
        TableEnvironment tables = TableEnvironment.create(Configuration.fromMap(Loopback.FLINK_SETTINGS));
        for (String statement : statements(arguments[0])) {
            Matcher setting = SET.matcher(statement);
            if (setting.matches()) {
                tables.getConfig().set(setting.group(1), setting.group(2));
            } else {
                tables.executeSql(statement).await();
            }
        }
    }

    /** Inside a statement set, write no space after a semicolon. */
    static String[] statements(String script) {
        return script.strip().split(";(\\s+|$)");
    }
}
