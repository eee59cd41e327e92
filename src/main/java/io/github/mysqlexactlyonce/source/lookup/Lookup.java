package io.github.mysqlexactlyonce.source.lookup;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.error.Retry;
import io.github.mysqlexactlyonce.source.BoundTable;
import io.github.mysqlexactlyonce.source.TableClient;
import io.github.mysqlexactlyonce.source.TableRead;
import io.github.mysqlexactlyonce.source.decode.Field;
import io.github.mysqlexactlyonce.source.decode.Selection;
import io.github.mysqlexactlyonce.source.filter.Comparisons;
import io.github.mysqlexactlyonce.source.filter.Conditions;
import io.github.mysqlexactlyonce.source.filter.Operator;
import io.github.mysqlexactlyonce.types.ValueKind;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Finds the rows of many keys with one query. A row belongs to the key that it equals in Flink. */
@Internal
public final class Lookup implements Serializable {
    private static final long serialVersionUID = 1L;

    private final TableRead read;
    private final int[] keyPositions;
    private final ValueKind[] keyKinds;
    private final @Nullable Integer maxRetries;

    /** Without {@code maxRetries}, a lookup is tried until {@code connection.max-retry-timeout}. */
    public Lookup(TableRead read, int[][] keyPaths, @Nullable Integer maxRetries) {
        this.read = read;
        this.keyPositions = Arrays.stream(keyPaths).mapToInt(path -> path[0]).toArray();
        this.keyKinds = new ValueKind[keyPaths.length];
        this.maxRetries = maxRetries;
        for (int i = 0; i < keyPaths.length; i++) {
            if (keyPositions[i] >= read.produced().getFieldCount()) {
                throw new ValidationException("Cannot look up rows of " + read.table()
                        + " by a metadata column. Take it out of the join condition.");
            }
            RowType.RowField field = read.produced().getFields().get(keyPositions[i]);
            keyKinds[i] = ValueKind.of(field.getType());
            if (!keyKinds[i].isComparable()) {
                throw new ValidationException(String.format(
                        "Cannot look up rows of %s by %s, which is a %s. Join on a column of a simple type.",
                        read.table(), field.getName(), field.getType().asSummaryString()));
            }
        }
    }

    TableClient connect() {
        Retry retry = new Retry(read.connection().retryTimeout());
        return new TableClient(read, maxRetries == null ? retry : retry.atMost(maxRetries));
    }

    /** A copy of the key that can be compared and hashed; empty if no row can equal it. */
    Optional<GenericRowData> key(RowData flinkKey) {
        GenericRowData key = new GenericRowData(keyKinds.length);
        for (int i = 0; i < keyKinds.length; i++) {
            Object internal = ((GenericRowData) flinkKey).getField(i);
            Object value = internal == null ? null : keyKinds[i].comparable(internal);
            if (value == null || !Comparisons.hasLiteral(value)) {
                return Optional.empty();
            }
            key.setField(i, value);
        }
        return Optional.of(key);
    }

    /** The rows of each {@link #key} that has any. */
    Map<GenericRowData, List<RowData>> find(TableClient client, Collection<GenericRowData> keys) throws IOException {
        return client.call((session, table) -> query(session, table, keys));
    }

    private Map<GenericRowData, List<RowData>> query(Session session, BoundTable table, Collection<GenericRowData> keys)
            throws IOException {
        List<Field> fields = table.producedFields();
        Selection selection = table.selection();
        String sql = table.select(selection.expressions(), Conditions.all(matching(fields, keys), table.filter()));
        Map<GenericRowData, List<RowData>> found = new HashMap<>();
        for (byte[][] cells : session.query(sql, selection::cells)) {
            GenericRowData row = selection.decode(cells);
            GenericRowData rowKey = new GenericRowData(keyPositions.length);
            for (int i = 0; i < keyPositions.length; i++) {
                rowKey.setField(i, row.getField(keyPositions[i]));
            }
            key(rowKey)
                    .ifPresent(key -> found.computeIfAbsent(key, first -> new ArrayList<>(1))
                            .add(row));
        }
        return found;
    }

    private String matching(List<Field> fields, Collection<GenericRowData> keys) {
        List<Comparisons> parts = Arrays.stream(keyPositions)
                .mapToObj(position -> new Comparisons(fields.get(position)))
                .collect(toList());
        if (parts.size() == 1) {
            return parts.get(0)
                    .isOneOf(keys.stream().map(key -> key.getField(0)).collect(toList()));
        }
        List<String> alternatives = new ArrayList<>();
        for (GenericRowData key : keys) {
            List<String> equalities = new ArrayList<>();
            for (int i = 0; i < parts.size(); i++) {
                equalities.add(parts.get(i).compare(Operator.EQUAL, key.getField(i)));
            }
            alternatives.add(Conditions.all(equalities));
        }
        return Conditions.any(alternatives);
    }
}
