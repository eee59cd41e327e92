package io.github.mysqlexactlyonce.source.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.mysqlexactlyonce.mysql.FloatSql;
import io.github.mysqlexactlyonce.mysql.TimestampSql;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.mysql.schema.TypeFamily;
import io.github.mysqlexactlyonce.types.Decoder;
import io.github.mysqlexactlyonce.types.FlinkTypes;
import io.github.mysqlexactlyonce.types.JsonDecoder;
import io.github.mysqlexactlyonce.types.MisfitException;
import io.github.mysqlexactlyonce.types.NumberText;
import io.github.mysqlexactlyonce.types.TimeText;
import io.github.mysqlexactlyonce.types.ValueKind;
import java.io.IOException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.function.Function;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/** A MySQL column read as a Flink type: what to select, and how to decode it. */
@Internal
public final class Field {
    private static final int SHOWN_BYTES = 60;
    private static final byte[] AMBIGUOUS = TimestampSql.AMBIGUOUS.getBytes(UTF_8);

    private final TableName table;
    private final Column column;
    private final LogicalType type;
    private final ValueKind kind;
    private final ZoneId zone;
    private final boolean zeroDateIsNull;
    private final String expression;
    private final Function<byte[], @Nullable Object> decoder;

    public Field(TableDefinition definition, Column column, LogicalType type, ZoneId flinkZone, boolean zeroDateIsNull)
            throws IOException {
        this.table = definition.name();
        this.column = column;
        this.type = type;
        this.kind = ValueKind.of(type);
        if (!kind.reads(column.family())) {
            throw new IOException(String.format(
                    "Cannot read %s.%s as %s. Declare the column as %s.",
                    table,
                    column,
                    type.asSummaryString(),
                    FlinkTypes.of(column, false).nullable()));
        }
        this.zone = column.family() == TypeFamily.JSON ? ZoneOffset.UTC : flinkZone;
        this.zeroDateIsNull =
                zeroDateIsNull && kind.hasDate() && column.family().hasDate();
        this.expression = expression(column, kind, definition.engine().isEmpty());
        this.decoder = kind == ValueKind.NESTED ? new JsonDecoder(type)::decode : decoder(column, type, zone)::decode;
    }

    private static String expression(Column column, ValueKind kind, boolean isView) {
        String name = column.quotedName();
        switch (column.family()) {
            case FLOAT:
                if (kind == ValueKind.STRING && column.scale() >= 0) {
                    return name;
                }
                return kind == ValueKind.FLOAT
                        ? FloatSql.asDouble(name)
                        : FloatSql.fewestDigits(name, column.dialect());
            case BIT:
                int hexDigits = (column.bits() + 7) / 8 * 2;
                return kind == ValueKind.BYTES
                        ? "UNHEX(LPAD(HEX(" + name + " + 0), " + hexDigits + ", '0'))"
                        : "CAST(" + name + " AS UNSIGNED)";
            case YEAR:
                return kind == ValueKind.DATE ? "CONCAT(" + name + ", '-01-01')" : name;
            case JSON:
                return fromJson(name, kind);
            case TIMESTAMP:
                if (kind != ValueKind.INSTANT) {
                    return name;
                }
                return isView ? TimestampSql.secondsThroughView(name) : TimestampSql.seconds(name);
            default:
                return name;
        }
    }

    /** Turns a JSON scalar into the text that a column of its own type would give. */
    private static String fromJson(String name, ValueKind kind) {
        String text = "JSON_UNQUOTE(" + name + ")";
        switch (kind) {
            case STRING:
            case BYTES:
            case NESTED:
                return name;
            case BOOLEAN:
                return "REPLACE(REPLACE(" + text + ", 'true', '1'), 'false', '0')";
            case INSTANT:
                return "TRIM(TRAILING 'Z' FROM " + text + ")";
            default:
                return text;
        }
    }

    private static Decoder decoder(Column column, LogicalType type, ZoneId zone) {
        ValueKind kind = ValueKind.of(type);
        TypeFamily family = column.family();
        if (kind == ValueKind.DOUBLE && family != TypeFamily.DOUBLE && family != TypeFamily.FLOAT) {
            return NumberText::toDoubleExactly;
        }
        if (kind == ValueKind.INSTANT && family == TypeFamily.TIMESTAMP) {
            return TimeText.epochSeconds(LogicalTypeChecks.getPrecision(type));
        }
        Decoder decoder = Decoder.of(type, zone);
        return kind == ValueKind.STRING && family == TypeFamily.BINARY ? decoder.checkingUtf8() : decoder;
    }

    public Column column() {
        return column;
    }

    public LogicalType type() {
        return type;
    }

    public ValueKind kind() {
        return kind;
    }

    /** What a query selects for this field. */
    public String expression() {
        return expression;
    }

    /** For an instant from any column but a TIMESTAMP, the zone in which {@link #expression()} is a wall clock. */
    public ZoneId zone() {
        return zone;
    }

    public boolean zeroDateIsNull() {
        return zeroDateIsNull;
    }

    @Nullable
    Object decode(byte @Nullable [] text) throws IOException {
        if (text == null || (zeroDateIsNull && TimeText.isZeroDate(text))) {
            if (!type.isNullable()) {
                throw new IOException(String.format(
                        "Cannot read NULL from %s.%s as %s. Declare the column without NOT NULL and outside the"
                                + " primary key.",
                        table, column, type.asSummaryString()));
            }
            return null;
        }
        if (column.family() == TypeFamily.TIMESTAMP && Arrays.equals(text, AMBIGUOUS)) {
            throw new IOException(String.format(
                    "Cannot read %s.%s as %s: a value lies in a repeated daylight-saving hour, and through a view MySQL does"
                            + " not tell which of the two instants it is. Add sessionVariables=time_zone='+00:00' to 'url', or read the table itself.",
                    table, column, type.asSummaryString()));
        }
        try {
            return decoder.apply(text);
        } catch (MisfitException misfit) {
            String shown = new String(text, 0, Math.min(text.length, SHOWN_BYTES), UTF_8)
                    + (text.length > SHOWN_BYTES ? "..." : "");
            throw new IOException(
                    String.format(
                            "Cannot read '%s' from %s.%s as %s: %s. Declare the column with a type that holds the"
                                    + " value, such as %s.",
                            shown, table, column, type.asSummaryString(), misfit.getMessage(), roomierType()),
                    misfit);
        }
    }

    private String roomierType() {
        LogicalType natural = FlinkTypes.of(column, false).getLogicalType().copy(type.isNullable());
        return natural.equals(type) ? "STRING" : natural.copy(true).asSummaryString();
    }
}
