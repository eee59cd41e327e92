package io.github.mysqlexactlyonce.source.scan;

import io.github.mysqlexactlyonce.source.TableRead;
import java.io.Serializable;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** A read of all matching rows, and how to go about it. */
@Internal
public final class Scan implements Serializable {
    private static final long serialVersionUID = 1L;

    public static final long NO_LIMIT = Long.MAX_VALUE;

    private static final int DEFAULT_FETCH_SIZE = 1024;

    private final TableRead read;
    private final @Nullable Partitioning partitioning;
    private final int fetchSize;
    private final long limit;

    /** A split stops after {@code limit} rows; Flink applies the limit to the whole. */
    public Scan(TableRead read, @Nullable Partitioning partitioning, int fetchSize, long limit) {
        this.read = read;
        this.partitioning = partitioning;
        this.fetchSize = fetchSize > 0 ? fetchSize : DEFAULT_FETCH_SIZE;
        this.limit = limit;
    }

    public TableRead read() {
        return read;
    }

    Optional<Partitioning> partitioning() {
        return Optional.ofNullable(partitioning);
    }

    int fetchSize() {
        return fetchSize;
    }

    boolean isLimited() {
        return limit != NO_LIMIT;
    }

    String limitClause() {
        return isLimited() ? " LIMIT " + limit : "";
    }
}
