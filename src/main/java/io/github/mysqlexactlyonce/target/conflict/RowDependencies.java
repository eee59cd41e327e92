package io.github.mysqlexactlyonce.target.conflict;

import static java.util.stream.Collectors.joining;

import io.github.mysqlexactlyonce.mysql.schema.ForeignKey;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.mysql.schema.UniqueKey;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import io.github.mysqlexactlyonce.target.write.SqlSavepoint;
import io.github.mysqlexactlyonce.target.write.StoredRows;
import io.github.mysqlexactlyonce.target.write.TableWriter;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the keys that only fitted because others had moved, by comparing the table after an attempt with the table
 * before it. Otherwise a line of n rows that ends in a real clash would take n attempts to unwind.
 */
final class RowDependencies {
    private static final char UNIQUE = 'u';
    private static final char PARENT = 'p';
    private static final char CHILD = 'c';

    private final PendingChanges pending;
    private final StoredRows stored;
    private final boolean childrenBlockDeletes;

    /** For each unique key and each end of a foreign key to the table itself: a letter for which, and a hash of the value. */
    private final List<String> marks = new ArrayList<>();

    RowDependencies(PendingChanges pending, TableWriter writer) {
        this.pending = pending;
        this.stored = new StoredRows(writer);
        Binding binding = writer.binding();
        TableDefinition table = binding.table();
        this.childrenBlockDeletes = !table.cascadesToItself();
        for (UniqueKey index : binding.otherUniqueKeys()) {
            // The columns that an expression reads stand in for it.
            addMark(
                    UNIQUE,
                    index.name(),
                    index.expressions().isEmpty()
                            ? index.parts().stream()
                                    .map(part ->
                                            prefix(name(table, part.column().orElseThrow()), part.prefix()))
                            : table.columns().stream()
                                    .filter(column -> binding.constraints().dependsOn(index, column))
                                    .map(column -> name(table, column.name())));
        }
        for (ForeignKey key : table.outgoingKeys()) {
            if (key.isSelfReference() && !binding.layout().key().isEmpty()) {
                addMark(PARENT, key.name(), key.parentColumns().stream().map(column -> name(table, column)));
                addMark(CHILD, key.name(), key.childColumns().stream().map(column -> name(table, column)));
            }
        }
    }

    /** Undoes an attempt at the {@code tried} keys, and returns for each the keys that relied on its changes. */
    IntFunction<IntStream> undo(SqlSavepoint attempt, BitSet tried) throws IOException {
        Map<Integer, Set<String>> after = read(tried);
        attempt.rollBack();
        Map<Integer, Set<String>> before = read(tried);
        Map<String, List<Integer>> needing = new HashMap<>();
        tried.stream().forEach(number -> {
            Set<String> old = before.getOrDefault(number, Set.of());
            Set<String> now = after.getOrDefault(number, Set.of());
            // A row needs its unique values to be given up, its parent to be made, and its children to leave if it
            // goes.
            Stream.of(
                            of(UNIQUE, now, old),
                            of(CHILD, now, Set.of()).map(mark -> PARENT + mark.substring(1)),
                            of(PARENT, old, now).map(mark -> CHILD + mark.substring(1)))
                    .flatMap(Function.identity())
                    .forEach(mark -> needing.computeIfAbsent(mark, unused -> new ArrayList<>())
                            .add(number));
        });
        return number -> {
            Set<String> old = before.getOrDefault(number, Set.of());
            return Stream.of(
                            of(UNIQUE, old, Set.of()),
                            of(PARENT, after.getOrDefault(number, Set.of()), old),
                            of(CHILD, childrenBlockDeletes ? old : Set.of(), Set.of()))
                    .flatMap(Function.identity())
                    .flatMap(mark -> needing.getOrDefault(mark, List.of()).stream())
                    .mapToInt(Integer::intValue);
        };
    }

    /** The roots and all that rely on them. Each key that is reached is given to {@code stays} once, and counts as a root if it says so. */
    static BitSet closure(BitSet roots, IntFunction<IntStream> dependents, IntPredicate stays) {
        BitSet reached = (BitSet) roots.clone();
        Deque<Integer> open = roots.stream().boxed().collect(Collectors.toCollection(ArrayDeque::new));
        while (!open.isEmpty()) {
            int number = open.remove();
            if (stays.test(number)) {
                dependents.apply(number).forEachOrdered(next -> {
                    if (!reached.get(next)) {
                        reached.set(next);
                        open.add(next);
                    }
                });
            }
        }
        return reached;
    }

    private Map<Integer, Set<String>> read(BitSet chosen) throws IOException {
        Map<Integer, Set<String>> found = new HashMap<>();
        pending.pass(marks.isEmpty() ? new BitSet() : chosen, UnaryOperator.identity(), keys -> {
            stored.read(
                    keys,
                    "CONCAT_WS(',', " + String.join(", ", marks) + ")",
                    (key, text) -> Pattern.compile(",")
                            .splitAsStream(text)
                            .filter(mark -> !mark.isEmpty())
                            .forEach(found.computeIfAbsent((int) key.ordinal(), unused -> new HashSet<>(2))::add));
            return List.of();
        });
        return found;
    }

    /** A value with a NULL in it has no mark. */
    private void addMark(char kind, String name, Stream<String> parts) {
        marks.add(parts.map(part -> ", SHA2(WEIGHT_STRING(CONCAT(" + part + ")), 256)")
                .collect(joining("", "CONCAT('" + kind + "', LEFT(SHA2(CONCAT(" + name.hashCode(), "), 256), 16))")));
    }

    private static Stream<String> of(char kind, Set<String> marks, Set<String> except) {
        return marks.stream().filter(mark -> mark.charAt(0) == kind && !except.contains(mark));
    }

    private static String name(TableDefinition table, String column) {
        return table.name().quoted() + "." + Sql.name(column);
    }

    private static String prefix(String column, long length) {
        return length == 0 ? column : "LEFT(" + column + ", " + length + ")";
    }
}
