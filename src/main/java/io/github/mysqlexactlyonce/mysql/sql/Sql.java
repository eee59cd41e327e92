package io.github.mysqlexactlyonce.mysql.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.util.Collection;
import java.util.Locale;
import org.apache.flink.annotation.Internal;

/** Quoting. Every name and value that users supply reaches a statement through here or through {@link ByteBuilder}. */
@Internal
public final class Sql {
    /** Marks the connector's statements in the process list and the slow log. */
    public static final String TAG = "/* mysql-exactly-once */ ";

    /** Ends a SELECT that reads no table. It locks nothing, but keeps a proxy from sending the query to a replica. */
    public static final String ON_THE_PRIMARY = " FROM DUAL LIMIT 1 FOR UPDATE";

    /** An expression that fails its statement when it is evaluated. */
    public static final String FAIL = "(SELECT 1 UNION ALL SELECT 2)";

    private Sql() {}

    public static String name(String identifier) {
        return '`' + identifier.replace("`", "``") + '`';
    }

    public static String names(Collection<String> identifiers) {
        return identifiers.stream().map(Sql::name).collect(joining(", "));
    }

    public static String string(String text) {
        return new ByteBuilder().appendQuoted(text.getBytes(UTF_8)).toString();
    }

    public static String hex(byte[] bytes) {
        return new ByteBuilder().appendHex(bytes).toString();
    }

    public static String number(BigDecimal number, boolean isApproximate) {
        return isApproximate ? approximate(number.toString()) : number.toPlainString();
    }

    /** Without an exponent MySQL takes digits for a DECIMAL, which holds only 65. NaN and the infinities stay as they are. */
    public static String approximate(String digits) {
        boolean isPlain = digits.indexOf('E') < 0
                && digits.indexOf('e') < 0
                && Character.isDigit(digits.charAt(digits.length() - 1));
        return isPlain ? digits + "E0" : digits;
    }

    /** MySQL compares column names without regard to case. */
    public static String fold(String columnName) {
        return columnName.toLowerCase(Locale.ROOT);
    }
}
