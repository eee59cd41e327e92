package io.github.mysqlexactlyonce.source.filter;

import static java.util.stream.Collectors.toList;

import java.util.List;
import org.apache.flink.annotation.Internal;

/** Pieces of a WHERE clause. */
@Internal
public final class Conditions {
    public static final String TRUE = "TRUE";
    static final String FALSE = "FALSE";

    private Conditions() {}

    public static String all(String... conditions) {
        return all(List.of(conditions));
    }

    public static String all(List<String> conditions) {
        return join(conditions, " AND ", TRUE);
    }

    public static String any(String... conditions) {
        return any(List.of(conditions));
    }

    public static String any(List<String> conditions) {
        return join(conditions, " OR ", FALSE);
    }

    static String in(String operand, List<String> literals) {
        return literals.isEmpty() ? FALSE : operand + " IN (" + String.join(", ", literals) + ")";
    }

    private static String join(List<String> conditions, String operator, String neutral) {
        List<String> parts =
                conditions.stream().filter(part -> !part.equals(neutral)).collect(toList());
        if (parts.size() <= 1) {
            return parts.isEmpty() ? neutral : parts.get(0);
        }
        return "(" + String.join(operator, parts) + ")";
    }
}
