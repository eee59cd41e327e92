package io.github.mysqlexactlyonce.benchmark;

import java.io.Serializable;
import org.apache.flink.types.Row;

/** A generated changelog. */
interface Changes extends Serializable {
    /** Change number {@code i} of {@code total}, or null to leave it out. */
    Row at(long i, long total);
}
