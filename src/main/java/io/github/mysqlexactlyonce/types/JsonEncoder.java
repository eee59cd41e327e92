package io.github.mysqlexactlyonce.types;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.MultisetType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/** Renders Flink's values as JSON. */
public final class JsonEncoder {
    private static final JsonFactory JSON = new JsonFactory();

    private static final Map<ValueKind, DateTimeFormatter> ISO_FORMATS = Map.of(
            ValueKind.DATE,
            DateTimeFormatter.ISO_LOCAL_DATE,
            ValueKind.TIME,
            DateTimeFormatter.ISO_LOCAL_TIME,
            ValueKind.WALL_CLOCK,
            DateTimeFormatter.ISO_LOCAL_DATE_TIME,
            ValueKind.INSTANT,
            DateTimeFormatter.ISO_INSTANT);

    private interface ValueWriter {
        void write(Object value, JsonGenerator out) throws IOException;
    }

    private final ValueWriter root;

    public JsonEncoder(LogicalType type) {
        root = writer(type);
    }

    public byte[] encode(@Nullable Object value) {
        StringWriter text = new StringWriter();
        try (JsonGenerator out = JSON.createGenerator(text)) {
            write(root, value, out);
        } catch (IOException impossibleInMemory) {
            throw new UncheckedIOException(impossibleInMemory);
        }
        return text.toString().getBytes(UTF_8);
    }

    private static void write(ValueWriter writer, @Nullable Object value, JsonGenerator out) throws IOException {
        if (value == null) {
            out.writeNull();
        } else {
            writer.write(value, out);
        }
    }

    private static ValueWriter writer(LogicalType type) {
        switch (type.getTypeRoot()) {
            case ARRAY:
                return array(((ArrayType) type).getElementType());
            case MAP:
                return map(((MapType) type).getKeyType(), ((MapType) type).getValueType());
            case MULTISET:
                return map(((MultisetType) type).getElementType(), new IntType());
            case ROW:
            case STRUCTURED_TYPE:
                return row(type);
            case BOOLEAN:
                return (value, out) -> out.writeBoolean((Boolean) value);
            case FLOAT:
                return (value, out) -> out.writeNumber((Float) value);
            case DOUBLE:
                return (value, out) -> out.writeNumber((Double) value);
            default:
                Function<Object, String> text = text(type);
                return ValueKind.of(type) == ValueKind.EXACT
                        ? (value, out) -> out.writeNumber(text.apply(value))
                        : (value, out) -> out.writeString(text.apply(value));
        }
    }

    private static Function<Object, String> text(LogicalType type) {
        ValueKind kind = ValueKind.of(type);
        DateTimeFormatter format = ISO_FORMATS.get(kind);
        if (format != null) {
            return value -> format.format((TemporalAccessor) kind.comparable(value));
        }
        return kind == ValueKind.BYTES ? value -> Base64.getEncoder().encodeToString((byte[]) value) : Object::toString;
    }

    private static ValueWriter array(LogicalType elementType) {
        ArrayData.ElementGetter elements = ArrayData.createElementGetter(elementType.copy(true));
        ValueWriter element = writer(elementType);
        return (value, out) -> {
            ArrayData array = (ArrayData) value;
            out.writeStartArray();
            for (int i = 0; i < array.size(); i++) {
                write(element, elements.getElementOrNull(array, i), out);
            }
            out.writeEndArray();
        };
    }

    private static ValueWriter map(LogicalType keyType, LogicalType valueType) {
        ArrayData.ElementGetter keys = ArrayData.createElementGetter(keyType.copy(true));
        ArrayData.ElementGetter values = ArrayData.createElementGetter(valueType.copy(true));
        JsonEncoder nested = keyType.getChildren().isEmpty() ? null : new JsonEncoder(keyType);
        Function<Object, String> name = nested == null ? text(keyType) : key -> new String(nested.encode(key), UTF_8);
        ValueWriter member = writer(valueType);
        return (value, out) -> {
            ArrayData keyArray = ((MapData) value).keyArray();
            ArrayData valueArray = ((MapData) value).valueArray();
            out.writeStartObject();
            for (int i = 0; i < keyArray.size(); i++) {
                Object key = keys.getElementOrNull(keyArray, i);
                out.writeFieldName(key == null ? "null" : name.apply(key));
                write(member, values.getElementOrNull(valueArray, i), out);
            }
            out.writeEndObject();
        };
    }

    private static ValueWriter row(LogicalType type) {
        List<String> names = LogicalTypeChecks.getFieldNames(type);
        List<ValueWriter> members =
                type.getChildren().stream().map(JsonEncoder::writer).collect(toList());
        List<RowData.FieldGetter> getters = IntStream.range(0, names.size())
                .mapToObj(
                        i -> RowData.createFieldGetter(type.getChildren().get(i).copy(true), i))
                .collect(toList());
        return (value, out) -> {
            out.writeStartObject();
            for (int i = 0; i < names.size(); i++) {
                out.writeFieldName(names.get(i));
                write(members.get(i), getters.get(i).getFieldOrNull((RowData) value), out);
            }
            out.writeEndObject();
        };
    }
}
