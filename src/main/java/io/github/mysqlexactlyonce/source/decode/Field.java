package io.github.mysqlexactlyonce.source.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.mysqlexactlyonce.mysql.ZeroDates;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.mysql.schema.TypeFamily;
import io.github.mysqlexactlyonce.mysql.sql.FloatSql;
import io.github.mysqlexactlyonce.mysql.sql.TimestampSql;
import io.github.mysqlexactlyonce.types.Decoder;
import io.github.mysqlexactlyonce.types.FlinkTypes;
import io.github.mysqlexactlyonce.types.JsonDecoder;
import io.github.mysqlexactlyonce.types.MisfitException;
import io.github.mysqlexactlyonce.types.NumberText;
import io.github.mysqlexactlyonce.types.SetMembers;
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
    private static final int MILLI_DIGITS = 3;
    private static final byte[] FIRST_DAY = "0001-01-01".getBytes(UTF_8);
    private static final byte[] AMBIGUOUS = TimestampSql.AMBIGUOUS.getBytes(UTF_8);

    private final TableName table;
    private final Column column;
    private final LogicalType type;
    private final ValueKind kind;
    private final ZoneId zone;
    private final ZeroDates zeroDates;
    private final boolean cutsFractions;
    private final boolean mayBeAmbiguous;
    private final String expression;
    private final Function<byte[], @Nullable Object> decoder;

    /** A field that {@code isKey} never loses a fraction of a second, which could give two rows one key. */
    public Field(
            TableDefinition definition,
            Column column,
            LogicalType type,
            ZoneId flinkZone,
            ZeroDates zeroDates,
            boolean isKey)
            throws IOException {
        this.table = definition.name();
        this.column = column;
        this.type = type;
        this.kind = ValueKind.of(type);
        boolean listsMembers = SetMembers.areListedBy(type, column.family());
        if (!kind.reads(column.family()) && !listsMembers) {
            throw new IOException(String.format(
                    "Cannot read %s.%s as %s. Declare the column as %s.",
                    table,
                    column,
                    type.asSummaryString(),
                    FlinkTypes.of(column, false).nullable()));
        }
        this.zone = column.family() == TypeFamily.JSON ? ZoneOffset.UTC : flinkZone;
        this.zeroDates = kind.hasDate() && column.family().hasDate() ? zeroDates : ZeroDates.REFUSED;
        this.cutsFractions =
                !isKey && kind.own().hasSeconds() && column.family().hasSeconds() && column.scale() > secondDigits();
        this.mayBeAmbiguous =
                definition.engine().isEmpty() && kind == ValueKind.INSTANT && column.family() == TypeFamily.TIMESTAMP;
        this.expression = expression(column, kind, definition.engine().isEmpty());
        if (kind == ValueKind.NESTED) {
            this.decoder = listsMembers ? SetMembers::decode : new JsonDecoder(type)::decode;
        } else {
            Decoder whole = decoder(column, type, zone);
            this.decoder = (cutsFractions ? whole.cuttingFractionTo(secondDigits()) : whole)::decode;
        }
    }

    private static String expression(Column column, ValueKind kind, boolean isView) {
        String name = column.quotedName();
        if (kind == ValueKind.EXACT && column.family().hasDate()) {
            return name + " + 0";
        }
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

    /** Whether it is an instant of which a view passes on only the wall clock. */
    public boolean mayBeAmbiguous() {
        return mayBeAmbiguous;
    }

    public ZeroDates zeroDates() {
        return zeroDates;
    }

    /** What a zero date is read as if it is rounded, in Flink's internal form. */
    public Object firstDay() {
        return Decoder.of(type, zone).decode(FIRST_DAY);
    }

    /** Whether the column has more digits of a second than {@link #secondDigits()}, which are cut off as by a CAST. */
    public boolean cutsFractions() {
        return cutsFractions;
    }

    /** For a time or a timestamp. Flink holds any TIME in milliseconds, whatever its type says. */
    public int secondDigits() {
        return kind == ValueKind.TIME ? MILLI_DIGITS : LogicalTypeChecks.getPrecision(type);
    }

    @Nullable
    Object decode(byte @Nullable [] text) throws IOException {
        boolean isZeroDate = text != null && zeroDates != ZeroDates.REFUSED && TimeText.isZeroDate(text);
        if (isZeroDate && zeroDates == ZeroDates.ROUNDED) {
            return firstDay();
        }
        if (text == null || isZeroDate) {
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
