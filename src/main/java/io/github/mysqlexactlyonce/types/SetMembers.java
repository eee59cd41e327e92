package io.github.mysqlexactlyonce.types;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.mysql.schema.TypeFamily;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** A SET as an array of its members' names, which is how mysql-cdc declares one. */
@Internal
public final class SetMembers {
    private SetMembers() {}

    public static boolean areListedBy(LogicalType type, TypeFamily family) {
        return family == TypeFamily.SET
                && type.is(LogicalTypeRoot.ARRAY)
                && ValueKind.of(type.getChildren().get(0)) == ValueKind.STRING;
    }

    /** An array with an element that can name no member becomes JSON, which names none either and so is refused. */
    static FieldEncoder encoder(LogicalType type, int index) {
        JsonEncoder json = new JsonEncoder(type);
        return (row, out) -> {
            ArrayData array = row.getArray(index);
            List<String> names = IntStream.range(0, array.size())
                    .mapToObj(i -> array.isNullAt(i) ? "" : array.getString(i).toString())
                    .collect(toList());
            boolean areNames = names.stream().noneMatch(name -> name.isEmpty() || name.contains(","));
            out.appendQuoted(areNames ? String.join(",", names).getBytes(UTF_8) : json.encode(array));
        };
    }

    public static Object decode(byte[] text) {
        String[] names = text.length == 0 ? new String[0] : new String(text, UTF_8).split(",", -1);
        return new GenericArrayData(Stream.of(names).map(StringData::fromString).toArray());
    }
}
