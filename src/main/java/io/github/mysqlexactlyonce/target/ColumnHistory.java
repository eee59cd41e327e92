package io.github.mysqlexactlyonce.target;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.flink.annotation.Internal;

/** What a sink has seen of its table's columns, so that it can tell a dropped column from a renamed or misspelt one. */
@Internal
public final class ColumnHistory {
    public static final ColumnHistory EMPTY = new ColumnHistory(Map.of(), Map.of());

    /** No name in MySQL holds this character. */
    private static final String SEPARATOR = "\0";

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
    /** Columns that are gone, each with the names that it may have been given, joined by {@link #SEPARATOR}. */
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
        for (String column : lastLook.keySet()) {
            if (!now.containsKey(column)) {
                allGone.put(column, String.join(SEPARATOR, possibleNewNames(column, now)));
            }
        }
        return new ColumnHistory(now, allGone);
    }

    /**
     * One ALTER can rename a column, move it and change its type, so any new name may be its own. So may the name of a
     * column that was dropped to make way for it, which shows in a change of that name's type or place.
     */
    private List<String> possibleNewNames(String column, Map<String, String> now) {
        List<String> orderBefore =
                lastLook.keySet().stream().filter(now::containsKey).collect(toList());
        List<String> orderNow =
                now.keySet().stream().filter(lastLook::containsKey).collect(toList());
        Predicate<String> hasItsType = name -> Objects.equals(now.get(name), lastLook.get(column));
        Predicate<String> hasChanged = name -> !Objects.equals(now.get(name), lastLook.get(name))
                || orderBefore.indexOf(name) != orderNow.indexOf(name);
        return now.keySet().stream()
                .filter(name -> !lastLook.containsKey(name) || (hasItsType.test(name) && hasChanged.test(name)))
                .sorted(Comparator.comparing(name -> !hasItsType.test(name)))
                .collect(toList());
    }

    boolean hasSeen(String column) {
        return lastLook.containsKey(Sql.fold(column)) || gone.containsKey(Sql.fold(column));
    }

    /** The table's columns that this one may have become, through any further renames. Likelier ones come first. */
    List<String> successors(String column) {
        List<String> names = new ArrayList<>(List.of(Sql.fold(column)));
        for (int i = 0; i < names.size(); i++) {
            for (String next : gone.getOrDefault(names.get(i), "").split(SEPARATOR, -1)) {
                if (!names.contains(next)) {
                    names.add(next);
                }
            }
        }
        return names.stream().filter(lastLook::containsKey).collect(toList());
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
}
