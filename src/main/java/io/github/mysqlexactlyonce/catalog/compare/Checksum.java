package io.github.mysqlexactlyonce.catalog.compare;

import java.util.List;

/** Of some rows. Their digests are added up, since under XOR two equal rows would cancel out. */
final class Checksum {
    static final Checksum NONE = new Checksum(0, "", List.of(), "");

    final long rows;
    private final String sum;

    /** For the rows of one key: a short digest of each column, and the key as people write it. */
    final List<String> columns;

    final String key;

    Checksum(long rows, String sum, List<String> columns, String key) {
        this.rows = rows;
        this.sum = sum;
        this.columns = columns;
        this.key = key;
    }

    boolean matches(Checksum other) {
        return rows == other.rows && sum.equals(other.sum);
    }
}
