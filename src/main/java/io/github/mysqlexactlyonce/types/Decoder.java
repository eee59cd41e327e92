package io.github.mysqlexactlyonce.types;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.ZoneId;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Turns a value as MySQL sends it into Flink's internal form, or throws {@link MisfitException}. */
@Internal
public interface Decoder {
    Object decode(byte[] text);

    /** For any type but a nested one. An instant is read from a wall clock in {@code zone}. */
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
                return string(LogicalTypeChecks.getLength(type));
            case BYTES:
                return bytes(LogicalTypeChecks.getLength(type));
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

    private static Decoder string(int maxCharacters) {
        return text -> {
            if (text.length > maxCharacters && ValueChecks.characters(text, text.length) > maxCharacters) {
                throw new MisfitException(Misfit.TOO_LONG);
            }
            return StringData.fromBytes(text);
        };
    }

    private static Decoder bytes(int maxLength) {
        return bytes -> {
            if (bytes.length > maxLength) {
                throw new MisfitException(Misfit.TOO_LONG);
            }
            return bytes;
        };
    }
}
