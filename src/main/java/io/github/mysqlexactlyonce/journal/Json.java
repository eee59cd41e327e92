package io.github.mysqlexactlyonce.journal;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.databind.cfg.ConstructorDetector;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.module.paramnames.ParameterNamesModule;
import java.io.IOException;
import org.apache.flink.annotation.Internal;

/**
 * How state, manifests and the ledger's rows are written. An object's fields are its members and its constructor takes
 * them by name, so renaming a field of a stored class changes the format.
 */
@Internal
public final class Json {
    private static final JsonMapper MAPPER = JsonMapper.builder()
            .addModule(new ParameterNamesModule())
            .constructorDetector(ConstructorDetector.USE_PROPERTIES_BASED)
            .visibility(PropertyAccessor.ALL, JsonAutoDetect.Visibility.NONE)
            .visibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
            .visibility(PropertyAccessor.CREATOR, JsonAutoDetect.Visibility.ANY)
            .build();

    private Json() {}

    public static String write(Object value) throws IOException {
        return MAPPER.writeValueAsString(value);
    }

    public static <T> T read(String json, Class<T> type) throws IOException {
        return MAPPER.readValue(json, type);
    }

    /** Makes an object from maps and lists that have the shape of its JSON. */
    public static <T> T convert(Object members, Class<T> type) {
        return MAPPER.convertValue(members, type);
    }
}
