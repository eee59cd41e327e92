package io.github.mysqlexactlyonce.types;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.ZoneId;
import java.util.Arrays;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Turns a value as MySQL sends it into Flink's internal form, or throws {@link MisfitException}. */
@Internal
public interface Decoder {
    Object decode(byte[] text);

    /**
     * For any type but a nested one. An instant is read from a wall clock in {@code zone}. As elsewhere in Flink, a
     * string may be longer than its type says.
     */
    static Decoder of(LogicalType type, ZoneId zone) {
        switch (ValueKind.of(type)) {
            case EXACT:
                return NumberText.exact(type);
            case FLOAT:
                return NumberText::toFloat;
            case DOUBLE:
                return NumberText::toDouble;
            case BOOLEAN:
                return NumberText::toBoolean;
            case STRING:
                return StringData::fromBytes;
            case BYTES:
                return bytes -> bytes;
            case DATE:
                return TimeText::toDate;
            case TIME:
                return TimeText::toTime;
            case WALL_CLOCK:
                return TimeText.wallClock(LogicalTypeChecks.getPrecision(type));
            case INSTANT:
                return TimeText.instant(LogicalTypeChecks.getPrecision(type), zone);
            default:
                throw new IllegalArgumentException("The type " + type + " cannot be read from MySQL.");
        }
    }

    /** For bytes that MySQL does not know to be text. */
    default Decoder checkingUtf8() {
        return bytes -> {
            try {
                UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes));
            } catch (CharacterCodingException e) {
                throw new MisfitException("it is not UTF-8 text", e);
            }
            return decode(bytes);
        };
    }

    /** For a time or a count of seconds, of whose fraction only this many digits are read. */
    default Decoder cuttingFractionTo(int digits) {
        return text -> {
            int point = new String(text, UTF_8).indexOf('.');
            int end = digits == 0 ? point : point + 1 + digits;
            return decode(point < 0 || end >= text.length ? text : Arrays.copyOf(text, end));
        };
    }
}
