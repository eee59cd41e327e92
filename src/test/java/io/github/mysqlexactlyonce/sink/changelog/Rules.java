package io.github.mysqlexactlyonce.sink.changelog;

import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.configuration.Configuration;

/** A combination of merge options. */
public final class Rules {
    public static final int DEAD_LETTERS = 16;
    public static final int UPDATES_ONLY = 32;
    public static final int CLEARS = 64;
    public static final int COMBINATIONS = 128;

    final boolean updatesOnlyA;
    final boolean ignoresNull;
    final boolean ignoresDeletes;
    final boolean versioned;
    public final boolean deadLetters;
    final boolean updatesOnly;
    final boolean clears;

    /** Each bit is one rule, in the order of the fields. Clearing takes the place of ignoring deletes. */
    public Rules(int bits) {
        this.updatesOnlyA = (bits & 1) > 0;
        this.ignoresNull = (bits & 2) > 0;
        this.ignoresDeletes = (bits & 4) > 0 && (bits & CLEARS) == 0;
        this.versioned = (bits & 8) > 0;
        this.deadLetters = (bits & DEAD_LETTERS) > 0;
        this.updatesOnly = (bits & UPDATES_ONLY) > 0;
        this.clears = (bits & CLEARS) > 0;
    }

    /** Whether the sink takes these rules for such a table. */
    public boolean suit(TableKind kind) {
        boolean needKey = merges() || ignoresDeletes || updatesOnly;
        return !(needKey && kind.key().isEmpty())
                && !(clears && kind.requires("a"))
                && !(clears && !updatesOnlyA && kind.requires("b"));
    }

    /** Whether a change can leave more than its own values for the next of its key. */
    boolean merges() {
        return updatesOnlyA || ignoresNull || versioned || clears;
    }

    public Configuration options() {
        Map<String, String> options = new TreeMap<>();
        options.put("sink.update-columns", updatesOnlyA ? "a" : "");
        options.put("sink.ignore-null-when-update", Boolean.toString(ignoresNull));
        options.put("sink.ignore-delete", Boolean.toString(ignoresDeletes));
        options.put("sink.version-column", versioned ? "ver" : "");
        options.put("sink.dead-letter-table", deadLetters ? "rejected" : "");
        options.put("sink.update-only", Boolean.toString(updatesOnly));
        options.put("sink.clear-on-delete", Boolean.toString(clears));
        return Configuration.fromMap(options);
    }

    @Override
    public String toString() {
        return options().toString();
    }
}
