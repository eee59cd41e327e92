package io.github.mysqlexactlyonce.catalog.compare;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.mysql.error.ErrorClass;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.mysql.schema.TypeFamily;
import io.github.mysqlexactlyonce.mysql.schema.UniqueKey;
import io.github.mysqlexactlyonce.target.encoding.Inspector;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.function.FunctionWithException;

/**
 * Compares a table with its copy. Each server checksums the same range of the key. A range that differs is narrowed down
 * by the digests of its keys, which do not depend on how either server sorts. Only the last few keys cross the network.
 */
@Internal
public final class TableComparison {
    private static final int ROWS_PER_RANGE = 100_000;

    /** Each round splits a bucket in 256. */
    private static final int DIGITS_PER_ROUND = 2;

    /** A bucket that is still large by then holds the twins of a few rows. */
    private static final int MOST_DIGITS = 8;

    private static final int FEW_ROWS = 16;
    private static final int COLUMNS_SHOWN_WITHOUT_A_KEY = 4;
    private static final String ALL = "TRUE";

    private final TableDefinition sourceTable;
    private final TableDefinition copyTable;
    private final List<String> columns;
    private final List<String> key;
    private final ComparedTable source;
    private final ComparedTable copy;
    private final ExecutorService secondThread;

    /** The copy's server is asked on the {@code secondThread}, so that both work at once. */
    public TableComparison(
            Inspector sourceServer,
            TableDefinition sourceTable,
            Inspector copyServer,
            TableDefinition copyTable,
            ExecutorService secondThread) {
        this.sourceTable = sourceTable;
        this.copyTable = copyTable;
        this.secondThread = secondThread;
        this.columns =
                commonColumns().filter(this::isComparable).map(Column::name).collect(toList());
        this.key = sourceTable.uniqueKeys().stream()
                .filter(unique -> unique.expressions().isEmpty()
                        && columns.containsAll(unique.columns())
                        && unique.columns().stream()
                                .flatMap(name -> sourceTable.column(name).stream())
                                .noneMatch(Column::isNullable))
                .map(UniqueKey::columns)
                .findFirst()
                .orElse(List.of());
        List<String> identity = key.isEmpty() ? columns : key;
        List<String> shown =
                key.isEmpty() ? columns.subList(0, Math.min(columns.size(), COLUMNS_SHOWN_WITHOUT_A_KEY)) : key;
        this.source = new ComparedTable(sourceServer, sourceTable, copyTable, columns, identity, shown);
        this.copy = new ComparedTable(copyServer, copyTable, sourceTable, columns, identity, shown);
    }

    /** All differences of the schema, and then those of the rows, of which it stops looking for more than {@code most}. */
    public List<Difference> differences(int most) throws IOException {
        List<Difference> found = new ArrayList<>(SchemaComparison.of(sourceTable, copyTable));
        commonColumns()
                .filter(column -> !isComparable(column))
                .forEach(column ->
                        found.add(unchecked("The values of " + column.name() + " are instants on one side only.")));
        if (columns.isEmpty()) {
            found.add(unchecked("The tables have no column in common."));
            return found;
        }
        long limit = (long) found.size() + most;
        Optional<Column> ranged = rangeColumn();
        for (String rest = ALL; rest != null && found.size() <= limit; ) {
            Optional<String> end =
                    ranged.isEmpty() ? Optional.empty() : source.valueAfter(ranged.get(), rest, ROWS_PER_RANGE);
            String column = ranged.map(Column::quotedName).orElse("");
            found.addAll(inRange(
                    rest + end.map(value -> " AND " + column + " <= " + value).orElse(""), limit + 1 - found.size()));
            rest = end.map(value -> column + " > " + value).orElse(null);
        }
        if (found.size() > limit) {
            found.subList((int) limit, found.size()).clear();
            found.add(unchecked("More rows differ. Raise max_rows to see them."));
        }
        return found;
    }

    private List<Difference> inRange(String range, long wanted) throws IOException {
        List<String> buckets = List.of("");
        try {
            long largest = Long.MAX_VALUE;
            for (int digits = 0; largest > FEW_ROWS && digits <= MOST_DIGITS; digits += DIGITS_PER_ROUND) {
                List<String> within = buckets;
                int length = digits;
                List<Mismatch> mismatches = mismatches(table -> table.buckets(range, within, length));
                // Each of them holds at least one difference.
                buckets = mismatches.stream()
                        .limit(wanted)
                        .map(mismatch -> mismatch.bucket)
                        .collect(toList());
                largest = mismatches.stream()
                        .mapToLong(mismatch -> Math.max(mismatch.inSource.rows, mismatch.inCopy.rows))
                        .max()
                        .orElse(0);
            }
        } catch (MySqlException e) {
            if (e.errorClass() != ErrorClass.BAD_ROW) {
                throw e;
            }
            return List.of(
                    unchecked(e.getMessage() + (range.equals(ALL) ? "" : " The rows are those where " + range + ".")));
        }
        List<String> small = buckets;
        return small.isEmpty()
                ? List.of()
                : mismatches(table -> table.keys(range, small)).stream()
                        .sorted(Comparator.comparing(
                                        (Mismatch mismatch) -> mismatch.key().length())
                                .thenComparing(Mismatch::key))
                        .map(this::describe)
                        .collect(toList());
    }

    private List<Mismatch> mismatches(FunctionWithException<ComparedTable, Map<String, Checksum>, IOException> question)
            throws IOException {
        Future<Map<String, Checksum>> answer = secondThread.submit(() -> question.apply(copy));
        Map<String, Checksum> inSource = question.apply(source);
        Map<String, Checksum> inCopy = await(answer);
        return Stream.concat(inSource.keySet().stream(), inCopy.keySet().stream())
                .distinct()
                .sorted()
                .map(bucket -> new Mismatch(
                        bucket,
                        inSource.getOrDefault(bucket, Checksum.NONE),
                        inCopy.getOrDefault(bucket, Checksum.NONE)))
                .filter(pair -> !pair.inSource.matches(pair.inCopy))
                .collect(toList());
    }

    private static <T> T await(Future<T> answer) throws IOException {
        try {
            return answer.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw (InterruptedIOException) new InterruptedIOException("It was interrupted.").initCause(e);
        } catch (ExecutionException e) {
            ExceptionUtils.tryRethrowIOException(requireNonNull(e.getCause()));
            throw new IOException(e);
        }
    }

    private Difference describe(Mismatch mismatch) {
        long inSource = mismatch.inSource.rows;
        long inCopy = mismatch.inCopy.rows;
        if (inSource != inCopy) {
            return new Difference(
                    inSource > inCopy ? Difference.Problem.MISSING : Difference.Problem.EXTRA,
                    mismatch.key(),
                    inSource + inCopy == 1 ? null : inSource + " in the source, " + inCopy + " in the copy");
        }
        return new Difference(
                Difference.Problem.DIFFERENT,
                mismatch.key(),
                IntStream.range(0, columns.size())
                        .filter(i -> !mismatch.inSource.columns.get(i).equals(mismatch.inCopy.columns.get(i)))
                        .mapToObj(columns::get)
                        .collect(joining(", ")));
    }

    /** Without the hidden key that each server makes up for a table that has none. */
    private Stream<Column> commonColumns() {
        return sourceTable.columns().stream()
                .filter(column -> copyTable.column(column.name()).isPresent())
                .filter(column -> !(column.isInvisible()
                        && column.isAutoIncrement()
                        && column.name().endsWith("my_row_id")));
    }

    /** A wall clock does not say in which zone it was read. */
    private boolean isComparable(Column column) {
        return (column.family() == TypeFamily.TIMESTAMP) == (counterpart(column).family() == TypeFamily.TIMESTAMP);
    }

    private Column counterpart(Column column) {
        return copyTable.column(column.name()).orElseThrow();
    }

    /** The key's first column, if both servers order it alike and find a range of it through an index. */
    private Optional<Column> rangeColumn() {
        Set<TypeFamily> ordered = Set.of(TypeFamily.INTEGER, TypeFamily.DECIMAL, TypeFamily.TEXT, TypeFamily.BINARY);
        return key.stream()
                .findFirst()
                .flatMap(sourceTable::column)
                .filter(column -> ordered.contains(column.family())
                        && column.family() == counterpart(column).family())
                .filter(column -> column.collation().equals(counterpart(column).collation())
                        && !counterpart(column).isNullable())
                .filter(column -> Stream.of(sourceTable, copyTable)
                        .allMatch(table -> table.indexes().stream()
                                .anyMatch(index -> index.isBTree()
                                        && index.isVisible()
                                        && index.parts().get(0).isWhole(column))));
    }

    private static Difference unchecked(String why) {
        return new Difference(Difference.Problem.UNCHECKED, null, why);
    }

    private static final class Mismatch {
        final String bucket;
        final Checksum inSource;
        final Checksum inCopy;

        Mismatch(String bucket, Checksum inSource, Checksum inCopy) {
            this.bucket = bucket;
            this.inSource = inSource;
            this.inCopy = inCopy;
        }

        String key() {
            return inSource.rows > 0 ? inSource.key : inCopy.key;
        }
    }
}
