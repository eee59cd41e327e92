package io.github.mysqlexactlyonce.benchmark;

import static org.apache.flink.types.RowKind.DELETE;
import static org.apache.flink.types.RowKind.INSERT;
import static org.apache.flink.types.RowKind.UPDATE_AFTER;

import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.UUID;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/** The changelogs. Each leaves one and the same table, however the source's subtasks interleave. */
final class Inputs {
    private static final int NOTE = 4;
    private static final int UPDATED_AT = 5;
    private static final int DOCUMENT_LENGTH = 100_000;
    private static final String LETTERS = new SplittableRandom(0)
            .ints(10 * DOCUMENT_LENGTH, 'a', 'z' + 1)
            .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
            .toString();

    /** Inserts with rising ids. */
    static final Changes APPENDS = (i, total) -> order(INSERT, i, i);

    /** New keys in no order. */
    static final Changes NEW_KEYS = (i, total) -> order(UPDATE_AFTER, scattered(i), i);

    static final Changes NEW_KEYS_AS_INSERTS = (i, total) -> order(INSERT, scattered(i), i);

    static final Changes NEW_UUIDS =
            (i, total) -> order(UPDATE_AFTER, new UUID(new SplittableRandom(i).nextLong(), i).toString(), i);

    /** Upserts to random keys. With two stored rows for each change, five in six meet a stored row. */
    static final Changes UPSERTS = (i, total) -> order(UPDATE_AFTER, uniformKey(i, total, total * 12 / 5), i);

    /** The same, with one change in ten a delete. */
    static final Changes CDC = (i, total) -> tenth(i) ? as(DELETE, UPSERTS.at(i, total)) : UPSERTS.at(i, total);

    static final Changes CDC_WITHOUT_DELETES = (i, total) -> tenth(i) ? null : CDC.at(i, total);

    /** The same changes as inserts, with the operation in a seventh field. */
    static final Changes CDC_WITH_OP =
            (i, total) -> Row.join(as(INSERT, UPSERTS.at(i, total)), Row.of(tenth(i) ? "d" : "u"));

    static final Changes UPSERTS_WITH_NULLS = (i, total) -> set(UPSERTS.at(i, total), NOTE, i % 2 == 0 ? null : "paid");

    /** Updates of stored rows, one in ten of them older than the row. */
    static final Changes SOME_STALE = (i, total) -> {
        Row update = order(UPDATE_AFTER, uniformKey(i, total, total * 2), i);
        return tenth(i) ? set(update, UPDATED_AT, LocalDateTime.of(2010, 1, 1, 0, 0)) : update;
    };

    static final Changes NONE_STALE = (i, total) -> tenth(i) ? null : SOME_STALE.at(i, total);

    static final Changes UPDATES_OF_STORED_ROWS = (i, total) -> Optional.of(UPSERTS.at(i, total))
            .filter(row -> row.<Long>getFieldAs(0) < total * 2)
            .orElse(null);

    static final Changes CDC_OF_STORED_ROWS =
            (i, total) -> order(tenth(i) ? DELETE : UPDATE_AFTER, uniformKey(i, total, total * 2), i);

    static final Changes DELETES_AS_NULLS = (i, total) -> tenth(i)
            ? Row.ofKind(UPDATE_AFTER, uniformKey(i, total, total * 2), null, null, null, null, null)
            : CDC_OF_STORED_ROWS.at(i, total);

    /** 200,000 keys, each as frequent as the inverse of its rank. */
    static final Changes HOT_KEYS = (i, total) -> {
        long rank = (long) Math.pow(100_000, new SplittableRandom(i).nextDouble());
        return order(UPDATE_AFTER, ownKey(rank, i, total), i);
    };

    static final Changes WIDE_ROWS = (i, total) -> {
        Row row = Row.withPositions(UPDATE_AFTER, Shape.WIDE_COLUMNS);
        row.setField(0, scattered(i));
        for (int column = 1; column < Shape.WIDE_COLUMNS; column++) {
            int value = (int) scattered(i + column);
            row.setField(column, column % 2 == 0 ? (Object) value : Integer.toHexString(value));
        }
        return row;
    };

    static final Changes DOCUMENTS = (i, total) -> {
        int start = (int) (scattered(i) % (LETTERS.length() - DOCUMENT_LENGTH));
        return Row.ofKind(UPDATE_AFTER, scattered(i), LETTERS.substring(start, start + DOCUMENT_LENGTH));
    };

    private Inputs() {}

    /** Upserts spread evenly over one key for every so many changes. */
    static Changes changesPerKey(int changes) {
        return (i, total) -> order(UPDATE_AFTER, uniformKey(i, total, total / changes), i);
    }

    /** A different key for each number. */
    static long scattered(long i) {
        return (i + 1) * 2_654_435_761L % 4_294_967_311L;
    }

    private static long uniformKey(long i, long total, long keys) {
        return ownKey(new SplittableRandom(i).nextLong(Math.max(1, keys / 2)), i, total);
    }

    /** Two source subtasks each generate one half of the changes: one takes the even keys, the other the odd. */
    private static long ownKey(long choice, long i, long total) {
        return choice * 2 + (i < total / 2 ? 0 : 1);
    }

    private static boolean tenth(long i) {
        return i % 10 == 0;
    }

    private static Row order(RowKind kind, Object id, long i) {
        return Row.ofKind(
                kind,
                id,
                (int) (i % 9973),
                i % 3 == 0 ? "PAID" : "SHIPPED",
                BigDecimal.valueOf(i % 1_000_000, 2),
                "parcel " + Long.toHexString(i * 0x9E3779B97F4A7C15L) + " was handed over at the door, stop " + i,
                LocalDateTime.ofEpochSecond(1_800_000_000 + i / 1000, (int) (i % 1000) * 1_000_000, ZoneOffset.UTC));
    }

    private static Row as(RowKind kind, Row row) {
        row.setKind(kind);
        return row;
    }

    private static Row set(Row row, int field, Object value) {
        row.setField(field, value);
        return row;
    }
}
