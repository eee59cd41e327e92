package io.github.mysqlexactlyonce.change;

import io.github.mysqlexactlyonce.mysql.schema.TableName;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.apache.flink.annotation.Internal;

/** The smallest hashes of a set of keys. In fixed memory, two such samples tell how many keys their sets share. */
@Internal
public final class KeySample {
    private static final int SIZE = 256;

    private final NavigableSet<Integer> hashes = new TreeSet<>();
    /** It holds every hash below this. */
    private int limit = Integer.MAX_VALUE;

    private long keys;

    /** Leaves out new rows without a key, which no later change can replace. */
    public void add(TableName table, List<KeyChanges> slice) {
        int salt = table.hashCode();
        for (KeyChanges key : slice) {
            Change first = key.changes().get(0);
            if (first.kind() != Change.Kind.INSERT) {
                add(first.sortKeyHash() ^ salt);
            }
        }
    }

    private void add(int hash) {
        keys++;
        if (hash < limit && hashes.add(hash) && hashes.size() > SIZE) {
            limit = hashes.last();
            hashes.remove(limit);
        }
    }

    public long keys() {
        return keys;
    }

    /** About what part of all the keys here and there, counted twice if they are in both, is in both. */
    public double overlap(KeySample other) {
        int common = Math.min(limit, other.limit);
        NavigableSet<Integer> own = hashes.headSet(common, false);
        NavigableSet<Integer> theirs = other.hashes.headSet(common, false);
        return 2.0 * own.stream().filter(theirs::contains).count() / Math.max(1, own.size() + theirs.size());
    }
}
