package io.github.mysqlexactlyonce.catalog.compare;

import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** One way in which a copy differs from its source. */
@Internal
public final class Difference {
    /** Users see the names in lower case. */
    public enum Problem {
        /** The copy lacks a row, or a whole table. */
        MISSING,
        EXTRA,
        DIFFERENT,
        /** A column or a key is not defined alike. */
        SCHEMA,
        /** The rows could not all be compared. */
        UNCHECKED
    }

    public final Problem problem;
    public final @Nullable String key;
    public final @Nullable String detail;

    public Difference(Problem problem, @Nullable String key, @Nullable String detail) {
        this.problem = problem;
        this.key = key;
        this.detail = detail;
    }
}
