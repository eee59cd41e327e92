package io.github.mysqlexactlyonce.mysql.dialect;

import static java.util.stream.Collectors.joining;

import java.util.List;
import org.apache.flink.annotation.Internal;

/** The text around and between rows that makes a table of them. A row is its values with commas between them. */
@Internal
public final class DerivedTable {
    private final String opening;
    private final String separator;
    private final String closing;

    private DerivedTable(String opening, String separator, String closing) {
        this.opening = opening;
        this.separator = separator;
        this.closing = closing;
    }

    static DerivedTable ofValues(String alias, List<String> columns) {
        return new DerivedTable("(VALUES ROW(", "),ROW(", ")) " + alias + " (" + String.join(", ", columns) + ")");
    }

    /** The first SELECT only names the columns. */
    static DerivedTable ofUnion(String alias, List<String> columns) {
        String names = columns.stream().map(column -> "NULL AS " + column).collect(joining(", "));
        String next = " UNION ALL SELECT ";
        return new DerivedTable("(SELECT " + names + " FROM DUAL WHERE FALSE" + next, next, ") " + alias);
    }

    public String opening() {
        return opening;
    }

    public String separator() {
        return separator;
    }

    public String closing() {
        return closing;
    }

    /** There must be at least one row. */
    public String of(List<String> rows) {
        return opening + String.join(separator, rows) + closing;
    }
}
