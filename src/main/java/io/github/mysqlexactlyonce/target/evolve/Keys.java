package io.github.mysqlexactlyonce.target.evolve;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.ForeignKey;
import io.github.mysqlexactlyonce.mysql.schema.Index;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.types.MySqlTypes;
import io.github.mysqlexactlyonce.types.Widening;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** The limits that a table's indexes and foreign keys put on widening its columns. */
final class Keys {
    private final TableDefinition table;

    Keys(TableDefinition table) {
        this.table = table;
    }

    /** MySQL changes the type of neither end of a foreign key alone. */
    boolean isInForeignKey(Column column) {
        return Stream.concat(
                        table.outgoingKeys().stream().map(ForeignKey::childColumns),
                        table.incomingKeys().stream().map(ForeignKey::parentColumns))
                .flatMap(List::stream)
                .anyMatch(column.name()::equalsIgnoreCase);
    }

    /** The most characters that all of a column's indexes can take, once other columns have their new lengths. */
    OptionalLong longest(Column column, Map<String, Long> newLengths) {
        return table.indexes().stream()
                .filter(Index::isBTree)
                .map(Index::parts)
                .filter(parts -> parts.stream().anyMatch(part -> part.isWhole(column)))
                .map(parts ->
                        parts.stream().filter(part -> !part.isWhole(column)).collect(toList()))
                .mapToLong(others -> others.stream()
                        .mapToLong(part -> bytes(part, newLengths))
                        .sum())
                .map(taken -> (MySqlTypes.INDEX_BYTES - taken) / Widening.bytesPerCharacter(column))
                .min();
    }

    private long bytes(Index.Part part, Map<String, Long> newLengths) {
        return part.column()
                .flatMap(table::column)
                .filter(column -> column.length() > 0)
                .map(column -> Widening.bytesPerCharacter(column)
                        * (part.prefix() > 0 ? part.prefix() : newLengths.getOrDefault(column.name(), column.length())))
                .orElse((long) MySqlTypes.MOST_FIXED_BYTES);
    }
}
