package io.github.mysqlexactlyonce.mysql.sql;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.List;
import org.apache.flink.annotation.Internal;

/** Reads names, and lists of them, as users type them in options and arguments. */
@Internal
public final class TypedNames {
    private TypedNames() {}

    /** A name may have spaces, backticks or double quotes around it. */
    public static String unquote(String typed) {
        String name = typed.strip();
        for (String quote : List.of("`", "\"")) {
            if (name.length() > 1 && name.startsWith(quote) && name.endsWith(quote)) {
                return name.substring(1, name.length() - 1).replace(quote + quote, quote);
            }
        }
        return name;
    }

    /** The parts of a name such as {@code database.table}, each without its quotes. */
    public static List<String> parts(String typed) {
        return split(typed, '.').stream().map(TypedNames::unquote).collect(toList());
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
