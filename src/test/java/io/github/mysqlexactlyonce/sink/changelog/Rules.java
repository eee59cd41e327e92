package io.github.mysqlexactlyonce.sink.changelog;

import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.configuration.Configuration;

/** A combination of merge options. */
public final class Rules {
    final boolean updatesOnlyA;
    final boolean ignoresNull;
    final boolean ignoresDeletes;
    final boolean versioned;
    public final boolean deadLetters;

    public Rules(
            boolean updatesOnlyA, boolean ignoresNull, boolean ignoresDeletes, boolean versioned, boolean deadLetters) {
        this.updatesOnlyA = updatesOnlyA;
        this.ignoresNull = ignoresNull;
        this.ignoresDeletes = ignoresDeletes;
        this.versioned = versioned;
        this.deadLetters = deadLetters;
    }

    /** Whether a change can leave more than its own values for the next of its key. */
    boolean merges() {
        return updatesOnlyA || ignoresNull || versioned;
    }

    public Configuration options() {
        Map<String, String> options = new TreeMap<>();
        options.put("sink.update-columns", updatesOnlyA ? "a" : "");
        options.put("sink.ignore-null-when-update", Boolean.toString(ignoresNull));
        options.put("sink.ignore-delete", Boolean.toString(ignoresDeletes));
        options.put("sink.version-column", versioned ? "ver" : "");
        options.put("sink.dead-letter-table", deadLetters ? "rejected" : "");
        return Configuration.fromMap(options);
    }

    @Override
    public String toString() {
        return options().toString();
    }
}
