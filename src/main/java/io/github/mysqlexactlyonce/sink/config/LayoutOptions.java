package io.github.mysqlexactlyonce.sink.config;

import static io.github.mysqlexactlyonce.sink.config.SinkSpec.require;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.github.mysqlexactlyonce.change.MergeRules;
import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.mysql.sql.TypedNames;
import io.github.mysqlexactlyonce.sink.SinkOptions;
import io.github.mysqlexactlyonce.target.encoding.ColumnMapping;
import io.github.mysqlexactlyonce.types.ValueKind;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/** Reads the key and the merge rules. */
final class LayoutOptions {
    private static final List<ConfigOption<?>> NEED_A_KEY = List.of(
            SinkOptions.UPDATE_COLUMNS,
            SinkOptions.IGNORE_NULL_WHEN_UPDATE,
            SinkOptions.VERSION_COLUMN,
            SinkOptions.UPDATE_ONLY,
            SinkOptions.CLEAR_ON_DELETE);

    private LayoutOptions() {}

    static RowLayout layout(SinkInput input, Configuration options) {
        List<String> written = input.fields.type().getFieldNames();
        require(!written.isEmpty(), "The sink has no column to write. Declare at least one.");
        require(
                Set.copyOf(input.key).size() == input.key.size(),
                "The primary key " + input.key + " names a column twice.");
        require(
                written.stream().map(Sql::fold).distinct().count() == written.size(),
                "Two of the columns " + written
                        + " differ only in letter case, which makes them one column in MySQL. Rename one.");
        List<Integer> key = input.key.stream().map(written::indexOf).collect(toList());
        require(
                !key.contains(-1),
                "The primary key " + input.key + " is not among the written columns " + written
                        + ". Write all of its columns.");
        if (key.isEmpty()) {
            requireNoKeyNeeded(input, options);
        }
        int version = options.getOptional(SinkOptions.VERSION_COLUMN)
                .map(typed -> version(input, typed))
                .orElse(MergeRules.NO_VERSION);
        Set<Integer> insertOnly = new HashSet<>();
        options.getOptional(SinkOptions.UPDATE_COLUMNS).ifPresent(typed -> {
            Set<String> updated = TypedNames.splitList(typed).stream()
                    .map(name -> declared(input, SinkOptions.UPDATE_COLUMNS, name))
                    .collect(toSet());
            require(
                    !updated.isEmpty(),
                    "'sink.update-columns' names no column. To leave existing rows as they are, name the key.");
            IntStream.range(0, written.size())
                    .filter(field -> field != version && !updated.contains(written.get(field)))
                    .forEach(insertOnly::add);
        });
        MergeRules rules = new MergeRules(insertOnly, options.get(SinkOptions.IGNORE_NULL_WHEN_UPDATE), version);
        requireRulesThatAgree(input, options);
        return input.fields.layout(
                key, rules.forRows(options.get(SinkOptions.UPDATE_ONLY), options.get(SinkOptions.CLEAR_ON_DELETE)));
    }

    static void requireWorkable(ColumnMapping mapping, RowLayout layout) {
        Map<String, String> byNameInMySql = new HashMap<>();
        for (int field = 0; field < layout.size(); field++) {
            String name = layout.names().get(field);
            if (mapping.drops(name)) {
                require(
                        !layout.isCompared(field),
                        "'sink.column-mapping' drops " + Sql.name(name) + ", by which the sink finds rows.");
                continue;
            }
            String other = byNameInMySql.put(Sql.fold(mapping.nameInMySql(name)), name);
            if (other != null) {
                throw new ValidationException(String.format(
                        "'sink.column-mapping' sends both %s and %s to the column %s. Drop one of them, as in '%s:'.",
                        Sql.name(other), Sql.name(name), Sql.name(mapping.nameInMySql(name)), other));
            }
        }
    }

    private static void requireRulesThatAgree(SinkInput input, Configuration options) {
        require(
                !options.get(SinkOptions.CLEAR_ON_DELETE) || !options.get(SinkOptions.IGNORE_DELETE),
                "'sink.clear-on-delete' and 'sink.ignore-delete' each say what a delete does. Set only one of them.");
        for (ConfigOption<Boolean> option : List.of(SinkOptions.UPDATE_ONLY, SinkOptions.CLEAR_ON_DELETE)) {
            require(
                    !input.overwrites || !options.get(option),
                    "INSERT OVERWRITE deletes all rows and inserts new ones, so it does not go with '" + option.key()
                            + "'. Use INSERT INTO.");
        }
    }

    private static void requireNoKeyNeeded(SinkInput input, Configuration options) {
        String remedy = " Declare PRIMARY KEY (...) NOT ENFORCED with the columns of a unique key in MySQL.";
        require(!input.hasOperation(), "The column op needs a key to find rows by." + remedy);

        for (ConfigOption<?> option : NEED_A_KEY) {
            require(
                    Objects.equals(options.get(option), option.defaultValue()),
                    "'" + option.key() + "' needs a key to find rows by." + remedy);
        }
    }

    private static int version(SinkInput input, String typed) {
        String name = declared(input, SinkOptions.VERSION_COLUMN, typed);
        int field = input.fields.type().getFieldIndex(name);
        String start = "'sink.version-column' names " + Sql.name(name);
        require(field >= 0, start + ", which this statement does not write. Add it to the column list.");
        require(
                !input.key.contains(name),
                start + ", which is part of the key and so never changes. Name another column.");
        LogicalType type = input.fields.type().getTypeAt(field);
        require(
                type.is(LogicalTypeFamily.EXACT_NUMERIC) || ValueKind.of(type).hasDate(),
                start + ", whose type is " + type.asSummaryString()
                        + ". It must be an integer, DECIMAL, DATE or timestamp.");
        return field;
    }

    private static String declared(SinkInput input, ConfigOption<String> option, String typed) {
        return input.declaredColumns.stream()
                .filter(TypedNames.unquote(typed)::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(() -> new ValidationException(String.format(
                        "'%s' names %s, but the columns are %s.", option.key(), typed.strip(), input.declaredColumns)));
    }
}
