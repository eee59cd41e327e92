package io.github.mysqlexactlyonce.types;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.UncheckedIOException;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/** Renders Flink's values as JSON, by way of Java's lists, maps and scalars. */
@Internal
public final class JsonEncoder {
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
            .build();

    private final Function<@Nullable Object, @Nullable Object> root;

    public JsonEncoder(LogicalType type) {
        root = converter(type);
    }

    public byte[] encode(@Nullable Object value) {
        return json(root.apply(value)).getBytes(UTF_8);
    }

    private static String json(@Nullable Object converted) {
        try {
            return JSON.writeValueAsString(converted);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Function<@Nullable Object, @Nullable Object> converter(LogicalType type) {
        Function<Object, ?> present =
                ValueKind.of(type) == ValueKind.NESTED ? nested(type) : scalar(ValueKind.of(type));
        return value -> value == null ? null : present.apply(value);
    }

    private static Function<Object, ?> scalar(ValueKind kind) {
        switch (kind) {
            case EXACT:
                return value -> value instanceof DecimalData ? ((DecimalData) value).toBigDecimal() : value;
            case BYTES:
                return value -> Base64.getEncoder().encodeToString((byte[]) value);
            case TIME:
            case WALL_CLOCK:
                // Their own text leaves out seconds that are zero.
                DateTimeFormatter format = kind == ValueKind.TIME
                        ? DateTimeFormatter.ISO_LOCAL_TIME
                        : DateTimeFormatter.ISO_LOCAL_DATE_TIME;
                return value -> format.format((TemporalAccessor) kind.comparable(value));
            case STRING:
            case DATE:
            case INSTANT:
                return value -> kind.comparable(value).toString();
            default:
                return value -> value;
        }
    }

    private static Function<Object, ?> nested(LogicalType type) {
        List<LogicalType> children = type.getChildren();
        switch (type.getTypeRoot()) {
            case ARRAY:
                return array(children.get(0));
            case MAP:
                return map(children.get(0), children.get(1));
            case MULTISET:
                return map(children.get(0), new IntType());
            default:
                return row(LogicalTypeChecks.getFieldNames(type), children);
        }
    }

    private static Function<Object, List<@Nullable Object>> array(LogicalType elementType) {
        ArrayData.ElementGetter getter = ArrayData.createElementGetter(elementType.copy(true));
        Function<@Nullable Object, @Nullable Object> element = converter(elementType);
        return value -> IntStream.range(0, ((ArrayData) value).size())
                .mapToObj(i -> element.apply(getter.getElementOrNull((ArrayData) value, i)))
                .collect(toList());
    }

    private static Function<Object, ?> map(LogicalType keyType, LogicalType valueType) {
        Function<Object, List<@Nullable Object>> keys = array(keyType);
        Function<Object, List<@Nullable Object>> values = array(valueType);
        return value -> {
            Iterator<@Nullable Object> members =
                    values.apply(((MapData) value).valueArray()).iterator();
            Map<String, @Nullable Object> object = new LinkedHashMap<>();
            for (Object key : keys.apply(((MapData) value).keyArray())) {
                boolean isOwnName = key instanceof String || key instanceof Float || key instanceof Double;
                object.put(isOwnName ? String.valueOf(key) : json(key), members.next());
            }
            return object;
        };
    }

    private static Function<Object, ?> row(List<String> names, List<LogicalType> types) {
        List<RowData.FieldGetter> members = new ArrayList<>();
        for (LogicalType type : types) {
            RowData.FieldGetter getter = RowData.createFieldGetter(type.copy(true), members.size());
            Function<@Nullable Object, @Nullable Object> member = converter(type);
            members.add(row -> member.apply(getter.getFieldOrNull(row)));
        }
        return value -> {
            Map<String, @Nullable Object> object = new LinkedHashMap<>();
            for (int i = 0; i < names.size(); i++) {
                object.put(names.get(i), members.get(i).getFieldOrNull((RowData) value));
            }
            return object;
        };
    }
}
