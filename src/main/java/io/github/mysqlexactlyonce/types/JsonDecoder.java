package io.github.mysqlexactlyonce.types;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/** Reads an array, map, multiset or row from JSON. */
@Internal
public final class JsonDecoder {
    private static final JsonFactory JSON = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .build())
            .build();

    /** Reads the value that starts at the parser's current token. */
    private interface Part {
        @Nullable
        Object read(JsonParser parser) throws IOException;
    }

    private final Part root;

    public JsonDecoder(LogicalType type) {
        root = part(type);
    }

    @Nullable
    public Object decode(byte[] json) {
        try (JsonParser parser = JSON.createParser(json)) {
            parser.nextToken();
            Object value = root.read(parser);
            if (parser.nextToken() != null) {
                throw new MisfitException("more text follows the JSON value");
            }
            return value;
        } catch (JsonProcessingException e) {
            throw new MisfitException("it is not JSON", e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Part part(LogicalType type) {
        Part present = present(type);
        return parser -> {
            if (parser.currentToken() != JsonToken.VALUE_NULL) {
                return present.read(parser);
            }
            if (!type.isNullable()) {
                throw new MisfitException("it holds null for a " + type);
            }
            return null;
        };
    }

    private static Part present(LogicalType type) {
        List<LogicalType> children = type.getChildren();
        switch (type.getTypeRoot()) {
            case ARRAY:
                return array(part(children.get(0)));
            case MAP:
                return map(children.get(0), part(children.get(1)));
            case MULTISET:
                return map(children.get(0), part(new IntType(false)));
            case ROW:
            case STRUCTURED_TYPE:
                return row(LogicalTypeChecks.getFieldNames(type), children);
            default:
                Function<String, Object> scalar = scalar(type);
                return parser -> {
                    if (parser.currentToken().isStructStart()) {
                        throw new MisfitException("it holds an array or object for a " + type);
                    }
                    return scalar.apply(parser.getText());
                };
        }
    }

    private static Part array(Part element) {
        return parser -> {
            expect(parser, JsonToken.START_ARRAY, "an array");
            List<@Nullable Object> elements = new ArrayList<>();
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                elements.add(element.read(parser));
            }
            return new GenericArrayData(elements.toArray());
        };
    }

    private static Part map(LogicalType keyType, Part value) {
        boolean nullIsWord = keyType.isNullable()
                && !keyType.isAnyOf(LogicalTypeFamily.CHARACTER_STRING, LogicalTypeFamily.BINARY_STRING);
        JsonDecoder nestedKey = ValueKind.of(keyType) == ValueKind.NESTED ? new JsonDecoder(keyType) : null;
        Function<String, ? extends @Nullable Object> key =
                nestedKey == null ? scalar(keyType) : text -> nestedKey.decode(text.getBytes(UTF_8));
        return parser -> {
            expect(parser, JsonToken.START_OBJECT, "an object");
            Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                parser.nextToken();
                entries.put(nullIsWord && name.equals("null") ? null : key.apply(name), value.read(parser));
            }
            return new GenericMapData(entries);
        };
    }

    /** Members that the row does not declare are left out, as undeclared columns are. */
    private static Part row(List<String> names, List<LogicalType> types) {
        List<Part> fields = types.stream().map(JsonDecoder::part).collect(toList());
        Map<String, Integer> positions = new HashMap<>();
        for (int i = 0; i < names.size(); i++) {
            positions.putIfAbsent(Sql.fold(names.get(i)), i);
            positions.put(names.get(i), i);
        }
        return parser -> {
            expect(parser, JsonToken.START_OBJECT, "an object");
            GenericRowData row = new GenericRowData(fields.size());
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                parser.nextToken();
                Integer position = positions.containsKey(name) ? positions.get(name) : positions.get(Sql.fold(name));
                if (position == null) {
                    parser.skipChildren();
                } else {
                    row.setField(position, fields.get(position).read(parser));
                }
            }
            for (int i = 0; i < types.size(); i++) {
                if (row.isNullAt(i) && !types.get(i).isNullable()) {
                    throw new MisfitException("it lacks the member " + names.get(i));
                }
            }
            return row;
        };
    }

    private static Function<String, Object> scalar(LogicalType type) {
        Decoder decoder = Decoder.of(type, ZoneOffset.UTC);
        switch (ValueKind.of(type)) {
            case BOOLEAN:
                return text -> text.equals("true") || (!text.equals("false") && NumberText.toBoolean(utf8(text)));
            case BYTES:
                return text -> decoder.decode(fromBase64(text));
            case INSTANT:
                return text -> decoder.decode(utf8(inUtc(text)));
            default:
                return text -> decoder.decode(utf8(text));
        }
    }

    private static byte[] fromBase64(String text) {
        try {
            return Base64.getDecoder().decode(text);
        } catch (IllegalArgumentException e) {
            throw new MisfitException("it holds bytes that are not base64", e);
        }
    }

    private static String inUtc(String instant) {
        try {
            return OffsetDateTime.parse(instant)
                    .withOffsetSameInstant(ZoneOffset.UTC)
                    .toLocalDateTime()
                    .toString();
        } catch (DateTimeParseException e) {
            throw new MisfitException("it holds an instant that is not like 2024-05-01T12:00:00Z", e);
        }
    }

    private static byte[] utf8(String text) {
        return text.getBytes(UTF_8);
    }

    private static void expect(JsonParser parser, JsonToken token, String what) {
        if (parser.currentToken() != token) {
            throw new MisfitException("it holds something else where the type has " + what);
        }
    }
}
