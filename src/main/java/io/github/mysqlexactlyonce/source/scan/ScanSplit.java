package io.github.mysqlexactlyonce.source.scan;

import io.github.mysqlexactlyonce.source.filter.Conditions;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.source.SourceSplit;

/** The rows that meet two SQL conditions: a fixed range, and a place in key order that moves as they are read. */
@Internal
public final class ScanSplit implements SourceSplit {
    public static final ScanSplit WHOLE_TABLE = new ScanSplit(0, Conditions.TRUE, "", Conditions.TRUE, false);

    private final int number;
    private final String range;
    private final String key;
    private final String after;
    private final boolean unresumable;

    ScanSplit(int number, String range, String key, String after, boolean unresumable) {
        this.number = number;
        this.range = range;
        this.key = key;
        this.after = after;
        this.unresumable = unresumable;
    }

    @Override
    public String splitId() {
        return Integer.toString(number);
    }

    int number() {
        return number;
    }

    String range() {
        return range;
    }

    /** The {@link KeyOrder#signature()} on which the conditions rely; empty if on none. */
    String key() {
        return key;
    }

    String after() {
        return after;
    }

    /** Whether some rows have been read in no particular order. */
    boolean isUnresumable() {
        return unresumable;
    }

    /** Keys are users' data, so logs get only the number. */
    @Override
    public String toString() {
        return "split " + number;
    }
}
