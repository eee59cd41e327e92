package io.github.mysqlexactlyonce.types;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.change.Literal;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.sql.ByteBuilder;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.ZoneOffset;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;

class NumberEncodersTest {
    @Property(seed = "1")
    void aWholeNumberReadsAsJavaPrintsIt(@ForAll long number) {
        assertThat(encode(new BigIntType(), number)).isEqualTo(Long.toString(number));
    }

    @Property(seed = "1")
    void aDecimalReadsAsJavaPrintsIt(
            @ForAll long unscaled,
            @ForAll @IntRange(min = 1, max = 20) int precision,
            @ForAll @IntRange(max = 20) int scale) {
        BigDecimal number = new BigDecimal(
                BigInteger.valueOf(unscaled).remainder(BigInteger.TEN.pow(precision)), Math.min(scale, precision));
        var type = new DecimalType(precision, number.scale());

        assertThat(encode(type, DecimalData.fromBigDecimal(number, precision, number.scale())))
                .isEqualTo(number.toPlainString());
    }

    @Property(seed = "1")
    void aDecimalColumnTakesJustWhatItHolds(
            @ForAll @IntRange(min = -200_000, max = 200_000) int unscaled, @ForAll @IntRange(max = 4) int scale) {
        BigDecimal number = BigDecimal.valueOf(unscaled, scale);
        boolean fits = number.abs().compareTo(BigDecimal.valueOf(1000)) < 0
                && number.stripTrailingZeros().scale() <= 2;

        assertThat(new NumberCheck(Column.expected("v", "DECIMAL(5,2)", true, null), false)
                                .problem(Literal.of(number.toPlainString()))
                        == null)
                .isEqualTo(fits);
    }

    private static String encode(LogicalType type, Object value) {
        ByteBuilder out = new ByteBuilder();
        FieldEncoder.of(type, 0, null, ZoneOffset.UTC, BitByteOrder.BIG_ENDIAN).encode(GenericRowData.of(value), out);
        return out.toString();
    }
}
