package io.github.mysqlexactlyonce.change;

import static java.util.stream.Collectors.joining;

import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** What the fields of a change mean. It is stored with them, since a restored job may declare other columns. */
@Internal
public final class RowLayout implements Serializable {
    private static final long serialVersionUID = 1L;

    /**
     * Ends the name of a field in which the scan of an UPDATE or DELETE passes on what a column held. No column has such a name,
     * since it ends with a space.
     */
    public static final String DIGEST = " digest ";

    /** What statements need to know about a field's Flink type. Manifests store the names. */
    public enum FieldType {
        OTHER,
        /** The only numbers that may be rounded. */
        FLOATING,
        BYTES,
        INSTANT,
        TEXT
    }

    private final List<String> names;
    private final List<FieldType> types;
    private final List<Integer> key;
    private final MergeRules rules;

    public RowLayout(List<String> names, List<FieldType> types, List<Integer> key, MergeRules rules) {
        this.names = List.copyOf(names);
        this.types = List.copyOf(types);
        this.key = List.copyOf(key);
        this.rules = rules;
    }

    public int size() {
        return names.size();
    }

    public List<String> names() {
        return names;
    }

    public FieldType type(int field) {
        return types.get(field);
    }

    /** The positions of the primary key's fields; empty without one. */
    public List<Integer> key() {
        return key;
    }

    public MergeRules rules() {
        return rules;
    }

    /** The column that a field of this name is a {@linkplain #DIGEST digest} of, if it is one. */
    public static Optional<String> digestedColumn(String field) {
        return Optional.of(field)
                .filter(name -> name.endsWith(DIGEST))
                .map(name -> name.substring(0, name.length() - DIGEST.length()));
    }

    /** Whether MySQL compares this field, so that a delete carries it and it must not be rounded. */
    public boolean isCompared(int field) {
        return key.contains(field) || field == rules.version();
    }

    /** For a message: {@code key (id=7)}, or the start of the row if there is no key. */
    public String identify(Change change) {
        Literal[] fields = change.fields(size());
        Stream<Integer> shown =
                key.isEmpty() ? IntStream.range(0, Math.min(size(), 4)).boxed() : key.stream();
        return shown.map(field -> names.get(field) + "=" + fields[field].abbreviated())
                .collect(joining(
                        ", ", key.isEmpty() ? "the row (" : "key (", key.isEmpty() && size() > 4 ? ", ...)" : ")"));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RowLayout && parts().equals(((RowLayout) other).parts());
    }

    @Override
    public int hashCode() {
        return parts().hashCode();
    }

    private List<Object> parts() {
        return List.of(names, types, key, rules.parts());
    }
}
