package io.github.mysqlexactlyonce.ledger;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The text of a ledger slot: lines of {@code name=value}, so that an operator can read it. */
final class Fields {
    private final Map<String, String> values = new LinkedHashMap<>();

    static Fields parse(String text) {
        Fields fields = new Fields();
        text.lines().map(line -> line.split("=", 2)).forEach(pair -> fields.values.put(pair[0], pair[1]));
        return fields;
    }

    Fields put(String name, Object value) {
        values.put(name, value.toString());
        return this;
    }

    Fields putList(String name, Collection<String> words) {
        return put(name, String.join(" ", words));
    }

    String text(String name) {
        return requireNonNull(values.get(name), name);
    }

    long number(String name) {
        return Long.parseLong(text(name));
    }

    boolean flag(String name) {
        return Boolean.parseBoolean(text(name));
    }

    List<String> list(String name) {
        return Arrays.stream(text(name).split(" ", -1))
                .filter(word -> !word.isEmpty())
                .collect(toList());
    }

    @Override
    public String toString() {
        return values.entrySet().stream().map(Object::toString).collect(joining("\n"));
    }
}
