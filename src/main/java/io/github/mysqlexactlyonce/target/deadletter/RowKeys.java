package io.github.mysqlexactlyonce.target.deadletter;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.KeyChanges;
import io.github.mysqlexactlyonce.change.Literal;
import io.github.mysqlexactlyonce.change.MergeRules;
import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.RowDigest;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import io.github.mysqlexactlyonce.target.encoding.ColumnMapping;
import io.github.mysqlexactlyonce.target.encoding.KeyDigests;
import io.github.mysqlexactlyonce.target.write.BulkLoader;
import io.github.mysqlexactlyonce.target.write.StoredRows;
import io.github.mysqlexactlyonce.target.write.TableWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;

/** The keys of one binding's changes, in a form that depends neither on Flink's names nor on the other fields. */
@Internal
public final class RowKeys {
    private final Binding binding;
    private final Binding keyOnly;
    private final KeyDigests digests;

    public RowKeys(Binding binding) {
        List<Integer> key = keyFields(binding);
        RowLayout layout = new RowLayout(
                key.stream().map(field -> binding.column(field).name()).collect(toList()),
                key.stream().map(binding.layout()::type).collect(toList()),
                IntStream.range(0, key.size()).boxed().collect(toList()),
                new MergeRules(Set.of(), false, MergeRules.NO_VERSION));
        this.binding = binding;
        this.keyOnly = new Binding(layout, binding.table(), ColumnMapping.NONE);
        this.digests = new KeyDigests(keyOnly);
    }

    public Binding binding() {
        return binding;
    }

    /** The keys of changes that have this binding, or one with the {@linkplain #hasKeyOf same key}. */
    static List<Change> of(Binding binding, List<Change> changes) {
        List<Integer> key = keyFields(binding);
        List<Change> keys = new ArrayList<>();
        for (Change change : changes) {
            Literal[] fields = change.fields(binding.layout().size());
            keys.add(change.withFields(
                    key.stream().map(field -> fields[field]).toArray(Literal[]::new), Change.UNCHECKED));
        }
        return keys;
    }

    /** Whether the other binding names rows by the same columns, in literals that mean the same. */
    boolean hasKeyOf(Binding other) {
        return other.columns().keySet().containsAll(other.layout().key())
                && describeKey(other).equals(describeKey(binding));
    }

    String scheme(Session session) throws IOException {
        return digests.scheme(session);
    }

    List<String> digests(Session session, List<Change> keys) throws IOException {
        return digests.of(session, keys);
    }

    /** Locks the rows that exist. */
    void lock(Session session, List<Change> keys) throws MySqlException {
        rows(session).absent(numbered(keys));
    }

    /** For each key, a digest of each column that the binding writes, by its name; or nothing if there is no such row. */
    List<Map<String, String>> storedRows(Session session, List<Change> keys) throws MySqlException {
        List<Column> columns = List.copyOf(binding.written().values());
        String expression = columns.stream()
                .map(column -> RowDigest.ofValue(column, binding.table().name().quoted()))
                .collect(joining(", ", "CONCAT_WS(',', ", ")"));
        List<Map<String, String>> stored = new ArrayList<>(Collections.nCopies(keys.size(), Map.of()));
        rows(session).read(numbered(keys), expression, (key, text) -> {
            String[] values = text.split(",", -1);
            Map<String, String> row = new TreeMap<>();
            for (int i = 0; i < values.length; i++) {
                row.put(Sql.fold(columns.get(i).name()), values[i]);
            }
            stored.set((int) key.ordinal(), row);
        });
        return stored;
    }

    private StoredRows rows(Session session) {
        return new StoredRows(new TableWriter(session, keyOnly, new BulkLoader(false)));
    }

    private static List<KeyChanges> numbered(List<Change> keys) {
        return IntStream.range(0, keys.size())
                .mapToObj(i -> new KeyChanges(i, List.of(keys.get(i)), false))
                .collect(toList());
    }

    private static List<Integer> keyFields(Binding binding) {
        return binding.layout().key().stream()
                .sorted(Comparator.comparing(
                        field -> Sql.fold(binding.column(field).name())))
                .collect(toList());
    }

    private static List<String> describeKey(Binding binding) {
        return keyFields(binding).stream()
                .map(field -> Sql.fold(binding.column(field).quotedName())
                        + (binding.layout().type(field) == RowLayout.FieldType.INSTANT))
                .collect(toList());
    }
}
