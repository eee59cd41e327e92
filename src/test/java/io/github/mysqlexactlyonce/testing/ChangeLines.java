package io.github.mysqlexactlyonce.testing;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.StringUtils;

/** Reads a change such as {@code +U 1|a|NULL}. Bytes are in hex, and an instant is as in 2024-01-02T03:04:05Z. */
final class ChangeLines {
    private static final Map<Class<?>, Function<String, Object>> PARSERS = Map.ofEntries(
            Map.entry(String.class, text -> text),
            Map.entry(Boolean.class, Boolean::valueOf),
            Map.entry(Byte.class, Byte::valueOf),
            Map.entry(Short.class, Short::valueOf),
            Map.entry(Integer.class, Integer::valueOf),
            Map.entry(Long.class, Long::valueOf),
            Map.entry(Float.class, Float::valueOf),
            Map.entry(Double.class, Double::valueOf),
            Map.entry(BigDecimal.class, BigDecimal::new),
            Map.entry(byte[].class, StringUtils::hexStringToByte),
            Map.entry(LocalDate.class, LocalDate::parse),
            Map.entry(LocalTime.class, LocalTime::parse),
            Map.entry(LocalDateTime.class, text -> LocalDateTime.parse(text.replace(' ', 'T'))),
            Map.entry(Instant.class, Instant::parse));

    private ChangeLines() {}

    static Row parse(String line, List<DataType> types) {
        RowKind kind = Arrays.stream(RowKind.values())
                .filter(candidate -> line.startsWith(candidate.shortString() + " "))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("Start with +I, -U, +U or -D: " + line));
        String[] fields = line.substring("+I ".length()).split("\\|", -1);
        if (fields.length != types.size()) {
            throw new IllegalArgumentException("Expected values for " + types + ": " + line);
        }
        Row row = Row.withPositions(kind, fields.length);
        for (int i = 0; i < fields.length; i++) {
            row.setField(i, fields[i].equals("NULL") ? null : value(fields[i], types.get(i)));
        }
        return row;
    }

    private static Object value(String text, DataType type) {
        Function<String, Object> parser = PARSERS.get(type.getConversionClass());
        if (parser == null) {
            throw new IllegalArgumentException("A line cannot hold " + type + "; write a Row instead.");
        }
        return parser.apply(text);
    }
}
