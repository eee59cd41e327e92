package io.github.mysqlexactlyonce.mysql.schema;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.Stream;

/** A primary or unique key. */
public final class UniqueKey {
    private final String name;
    private final List<String> columns;
    private final List<String> expressions;
    private final boolean prefixed;
    private final boolean visible;

    UniqueKey(String name, List<String> columns, List<String> expressions, boolean prefixed, boolean visible) {
        this.name = name;
        this.columns = List.copyOf(columns);
        this.expressions = List.copyOf(expressions);
        this.prefixed = prefixed;
        this.visible = visible;
    }

    public String name() {
        return name;
    }

    public boolean isPrimary() {
        return name.equals("PRIMARY");
    }

    /** The parts that are columns, in the index's order. */
    public List<String> columns() {
        return columns;
    }

    /** The parts that are expressions. */
    public List<String> expressions() {
        return expressions;
    }

    /** Whether some part covers only the start of its column. */
    public boolean isPrefixed() {
        return prefixed;
    }

    /** Whether a query may name the index. */
    public boolean isVisible() {
        return visible;
    }

    @Override
    public String toString() {
        return name + " ("
                + Stream.concat(columns.stream(), expressions.stream()).collect(joining(", ")) + ")";
    }
}
