package io.github.mysqlexactlyonce.sink;

import static org.apache.flink.table.api.DataTypes.BIGINT;
import static org.apache.flink.table.api.DataTypes.DECIMAL;
import static org.apache.flink.table.api.DataTypes.FIELD;
import static org.apache.flink.table.api.DataTypes.TIMESTAMP_LTZ;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.mysqlexactlyonce.testing.FlinkJob;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneId;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.function.SerializableFunction;
import org.junit.jupiter.api.Test;

class DataStreamITCase extends SinkCase {
    @Test
    void recordsAreMappedByPositionByNameOrToRowData() throws Exception {
        db.execute(
                "CREATE TABLE orders (id BIGINT PRIMARY KEY, amount DECIMAL(10,2))",
                "INSERT INTO orders VALUES (0, 9), (1, 9)",
                "CREATE TABLE visits (id BIGINT, seen DATETIME)",
                "CREATE TABLE ids (serial INT AUTO_INCREMENT PRIMARY KEY, id BIGINT)");
        try (var flink = FlinkJob.streaming()) {
            DataStream<Long> numbers = flink.generate(3, 0, Types.LONG, n -> n);
            numbers.keyBy(n -> n)
                    .sinkTo(this.<Long>builder("orders")
                            .setColumns(FIELD("id", BIGINT()), FIELD("amount", DECIMAL(10, 2)))
                            .setPrimaryKey("id")
                            .setMapper(n ->
                                    Row.ofKind(n == 0 ? RowKind.DELETE : RowKind.INSERT, n, BigDecimal.valueOf(n, 2)))
                            .build())
                    .uid("orders-sink");
            numbers.sinkTo(this.<Long>builder("visits")
                    .setColumns(FIELD("id", BIGINT()), FIELD("seen", TIMESTAMP_LTZ(0)))
                    .setTimeZone(ZoneId.of("Asia/Tokyo"))
                    .setMapper(n -> {
                        Row row = Row.withNames();
                        row.setField("seen", Instant.EPOCH);
                        row.setField("id", n);
                        return row;
                    })
                    .build());
            numbers.sinkTo(this.<Long>builder("ids")
                    .setDriverProperty("sessionVariables", "auto_increment_increment=10")
                    .setColumns(FIELD("id", BIGINT()))
                    .setRowDataMapper(n -> GenericRowData.of(n))
                    .build());
            flink.start();
            flink.awaitEnd();
        }

        assertThat(db.rows("SELECT * FROM orders")).containsExactly("1|0.01", "2|0.02");
        assertThat(db.rows("SELECT SUM(id), MIN(seen) FROM visits")).containsExactly("3|1970-01-01 09:00:00");
        assertThat(db.rows("SELECT id, serial % 10 FROM ids")).containsExactlyInAnyOrder("0|1", "1|1", "2|1");
    }

    @Test
    void aDeleteWithoutAKeyFailsTheJob() {
        assertFails(n -> Row.ofKind(RowKind.DELETE, n, BigDecimal.ONE), "no key to find rows by");
    }

    @Test
    void aValueOfTheWrongClassIsNamed() {
        assertFails(n -> Row.of(n.intValue(), BigDecimal.ONE), "gave a java.lang.Integer for the column `id` BIGINT");
    }

    @Test
    void aRowWithTooManyFieldsIsRefused() {
        assertFails(n -> Row.of(n, BigDecimal.ONE, "extra"), "gave a row of 3 fields");
    }

    @Test
    void aDecimalIsNotRoundedOnItsWayIn() {
        assertFails(n -> Row.of(n, new BigDecimal("1.005")), "gave 1.005 for the column `amount` DECIMAL(10, 2)");
    }

    private void assertFails(SerializableFunction<Long, Row> mapper, String message) {
        db.execute("CREATE TABLE t (id BIGINT, amount DECIMAL(10,2))");
        try (var flink = FlinkJob.batch()) {
            flink.env()
                    .fromData(7L)
                    .sinkTo(this.<Long>builder("t")
                            .setColumns(FIELD("id", BIGINT()), FIELD("amount", DECIMAL(10, 2)))
                            .setMapper(mapper)
                            .build());

            assertThatThrownBy(flink.env()::execute).hasStackTraceContaining(message);
        }
        assertThat(db.rows("SELECT * FROM t")).isEmpty();
    }
}
