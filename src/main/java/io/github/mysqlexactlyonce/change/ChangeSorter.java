package io.github.mysqlexactlyonce.change;

import java.util.Arrays;
import java.util.stream.LongStream;

/** A stable sort of changes by sort key. It sorts primitive keys of four bytes at a time, not the changes themselves:
 * with a comparator, a writer takes twice as long for each row.
 */
final class ChangeSorter {
    private static final int BYTES_PER_PASS = 4;
    private static final int INDEX_BITS = 28;
    private static final long INDEX_MASK = (1L << INDEX_BITS) - 1;

    private final byte[] arena;
    private final int[] starts;
    /** Four bytes of the sort key, how many of them exist, and the index into {@code starts}. */
    private final long[] keys;

    private ChangeSorter(byte[] arena, int[] starts) {
        this.arena = arena;
        this.starts = starts;
        this.keys = LongStream.range(0, starts.length).toArray();
    }

    static int[] sort(byte[] arena, int[] starts) {
        ChangeSorter sorter = new ChangeSorter(arena, starts);
        if (starts.length > 1) {
            sorter.sort(0, starts.length, 0);
        }
        return Arrays.stream(sorter.keys).mapToInt(sorter::start).toArray();
    }

    private void sort(int from, int to, int knownEqual) {
        int depth = commonPrefix(from, to, knownEqual);
        for (int i = from; i < to; i++) {
            keys[i] = (digits(start(keys[i]), depth) << INDEX_BITS) | (keys[i] & INDEX_MASK);
        }
        Arrays.sort(keys, from, to);
        int runStart = from;
        for (int i = from + 1; i <= to; i++) {
            long digits = keys[runStart] >> INDEX_BITS;
            if (i == to || keys[i] >> INDEX_BITS != digits) {
                if (i - runStart > 1 && (digits & 7) == BYTES_PER_PASS) {
                    sort(runStart, i, depth + BYTES_PER_PASS);
                }
                runStart = i;
            }
        }
    }

    private int commonPrefix(int from, int to, int knownEqual) {
        int first = start(keys[from]);
        int common = Change.sortKeyLength(arena, first);
        for (int i = from + 1; i < to && common > knownEqual; i++) {
            int other = start(keys[i]);
            int limit = Math.min(common, Change.sortKeyLength(arena, other));
            common = knownEqual;
            while (common < limit
                    && arena[Change.sortKeyStart(first) + common] == arena[Change.sortKeyStart(other) + common]) {
                common++;
            }
        }
        return common;
    }

    private long digits(int start, int depth) {
        int available = Math.min(BYTES_PER_PASS, Change.sortKeyLength(arena, start) - depth);
        long digits = 0;
        for (int i = 0; i < BYTES_PER_PASS; i++) {
            digits = (digits << 8) | (i < available ? arena[Change.sortKeyStart(start) + depth + i] & 0xff : 0);
        }
        return (digits << 3) | available;
    }

    private int start(long key) {
        return starts[(int) (key & INDEX_MASK)];
    }
}
