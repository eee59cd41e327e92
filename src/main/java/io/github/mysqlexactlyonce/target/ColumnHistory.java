package io.github.mysqlexactlyonce.target;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.Sql;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** What a sink has seen of its table's columns, so that it can tell a dropped column from a renamed or misspelt one. */
public final class ColumnHistory {
    public static final ColumnHistory EMPTY = new ColumnHistory(Map.of(), Map.of());

    /** Keeps a sink's history across restarts. */
    public interface Store {
        /** Replaces the stored history, and returns the new one. */
        ColumnHistory update(Session session, Update update) throws IOException;
    }

    /** Makes the new history from the stored one. */
    public interface Update {
        ColumnHistory apply(ColumnHistory stored) throws IOException;
    }

    /** The columns at the last look, in order, by folded name, each with its type. */
    private final Map<String, String> lastLook;
    /** Columns that are gone, each with the new column that stood in its place, or an empty name. */
    private final Map<String, String> gone;

    private ColumnHistory(Map<String, String> lastLook, Map<String, String> gone) {
        this.lastLook = lastLook;
        this.gone = gone;
    }

    /** Takes the columns that the table lacks for dropped ones. */
    public static ColumnHistory startingWith(Binding binding) {
        return new ColumnHistory(
                look(binding.table()), binding.missing().stream().collect(Collectors.toMap(Sql::fold, column -> "")));
    }

    public boolean isEmpty() {
        return lastLook.isEmpty();
    }

    ColumnHistory after(TableDefinition table) {
        Map<String, String> now = look(table);
        Map<String, String> allGone = new TreeMap<>(gone);
        allGone.keySet().removeAll(now.keySet());
        Map<String, List<String>> arrivals = unmatchedByPredecessor(now, lastLook);
        unmatchedByPredecessor(lastLook, now).forEach((predecessor, departures) -> {
            List<String> inTheirPlace = arrivals.getOrDefault(predecessor, List.of());
            for (int i = 0; i < departures.size(); i++) {
                // With fewer arrivals than departures, any of those that left may be the renamed one.
                allGone.put(
                        departures.get(i),
                        inTheirPlace.isEmpty() ? "" : inTheirPlace.get(Math.min(i, inTheirPlace.size() - 1)));
            }
        });
        return new ColumnHistory(now, allGone);
    }

    boolean hasSeen(String column) {
        return lastLook.containsKey(Sql.fold(column)) || gone.containsKey(Sql.fold(column));
    }

    /** The column that appeared where this one went missing, through any further renames. */
    Optional<String> successor(String column) {
        String name = Sql.fold(column);
        for (int renames = gone.size(); renames > 0 && gone.containsKey(name); renames--) {
            name = gone.getOrDefault(name, "");
        }
        return Optional.of(name).filter(lastLook::containsKey);
    }

    /** Empty if the table's columns are as at the last look, or there was none. */
    Optional<String> differenceTo(TableDefinition table) {
        List<String> before = describe(lastLook);
        List<String> now = describe(look(table));
        if (before.isEmpty() || before.equals(now)) {
            return Optional.empty();
        }
        return Optional.of(String.format(
                "gone or changed: %s, new: %s, in this order now: %s",
                before.stream().filter(column -> !now.contains(column)).collect(toList()),
                now.stream().filter(column -> !before.contains(column)).collect(toList()),
                look(table).keySet()));
    }

    private static Map<String, String> look(TableDefinition table) {
        Map<String, String> columns = new LinkedHashMap<>();
        table.columns()
                .forEach(column -> columns.put(
                        Sql.fold(column.name()), column.columnType() + (column.isNullable() ? "" : " not null")));
        return columns;
    }

    private static List<String> describe(Map<String, String> columns) {
        return columns.entrySet().stream()
                .map(column -> column.getKey() + " " + column.getValue())
                .collect(toList());
    }

    /** The columns that {@code other} lacks, by the nearest column before them that both have. */
    private static Map<String, List<String>> unmatchedByPredecessor(
            Map<String, String> columns, Map<String, String> other) {
        Map<String, List<String>> unmatched = new HashMap<>();
        String predecessor = "";
        for (String name : columns.keySet()) {
            if (other.containsKey(name)) {
                predecessor = name;
            } else {
                unmatched
                        .computeIfAbsent(predecessor, absent -> new ArrayList<>())
                        .add(name);
            }
        }
        return unmatched;
    }
}
