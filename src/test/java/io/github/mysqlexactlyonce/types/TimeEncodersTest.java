package io.github.mysqlexactlyonce.types;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.mysql.sql.ByteBuilder;
import java.io.IOException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.TimeType;
import org.apache.flink.table.types.logical.TimestampType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimeEncodersTest {
    private static final long FIRST_SECOND_OF_YEAR_0 = -62_167_219_200L;
    private static final long LAST_SECOND_OF_YEAR_9999 = 253_402_300_799L;

    @Property(seed = "1")
    void aTimestampReadsAsJavaFormatsIt(
            @ForAll @LongRange(min = FIRST_SECOND_OF_YEAR_0, max = LAST_SECOND_OF_YEAR_9999) long second,
            @ForAll @IntRange(max = 999_999_999) int nano)
            throws IOException {
        LocalDateTime clock = LocalDateTime.ofEpochSecond(second, nano, ZoneOffset.UTC);

        assertThat(encode(new TimestampType(9), TimestampData.fromLocalDateTime(clock)))
                .isEqualTo(clock.format(DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSSSSS")));
    }

    @ParameterizedTest
    @CsvSource({"0, 00:00:00", "90000000, 25:00:00", "-1500, -00:00:01.5", "-2147483648, -596:31:23.648"})
    void aTimeOutsideTheDayKeepsItsValue(int millis, String expected) throws IOException {
        assertThat(encode(new TimeType(0), millis)).isEqualTo(expected);
    }

    private static String encode(LogicalType type, Object value) throws IOException {
        ByteBuilder out = new ByteBuilder();
        TimeEncoders.of(type, 0, false, ZoneOffset.UTC).encode(GenericRowData.of(value), out);
        return out.toString();
    }
}
