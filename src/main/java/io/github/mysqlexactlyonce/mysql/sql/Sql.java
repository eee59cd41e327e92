package io.github.mysqlexactlyonce.mysql.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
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

    /** Reads a name as users type it in an option: with or without spaces around it, backticks or double quotes. */
    public static String unquote(String typed) {
        String name = typed.strip();
        for (String quote : List.of("`", "\"")) {
            if (name.length() > 1 && name.startsWith(quote) && name.endsWith(quote)) {
                return name.substring(1, name.length() - 1).replace(quote + quote, quote);
            }
        }
        return name;
    }

    /** The entries of a list with commas or semicolons between them. They keep their quotes. */
    public static List<String> splitList(String typed) {
        return split(typed, ',').stream()
                .flatMap(part -> split(part, ';').stream())
                .filter(entry -> !entry.isBlank())
                .collect(toList());
    }

    /** Cuts a list of names at each separator that stands outside quotes. The parts keep their quotes. */
    public static List<String> split(String typed, char separator) {
        List<String> parts = new ArrayList<>();
        int start = 0;
        char openQuote = 0;
        for (int i = 0; i < typed.length(); i++) {
            char c = typed.charAt(i);
            if (openQuote != 0) {
                openQuote = c == openQuote ? 0 : openQuote;
            } else if (c == '`' || c == '"') {
                openQuote = c;
            } else if (c == separator) {
                parts.add(typed.substring(start, i));
                start = i + 1;
            }
        }
        parts.add(typed.substring(start));
        return parts;
    }
}
