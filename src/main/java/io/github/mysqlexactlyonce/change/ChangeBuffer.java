package io.github.mysqlexactlyonce.change;

import java.util.Arrays;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Changes in memory, folded as they arrive. They lie in one array, so that the garbage collector has nothing to trace
 * however many there are.
 */
public final class ChangeBuffer {
    private static final int NONE = -1;
    /** Two entries, a hash slot and a sort key. */
    private static final int OVERHEAD_PER_CHANGE = 32;
    /** Spare bytes after a change, so that its successor usually fits in its place. */
    private static final int SLACK = 8;

    private final IntSupplier capacity;

    private byte[] arena = new byte[0];
    private int used;

    // For each change, in order of arrival.
    private int[] starts = new int[64];
    private int[] room = new int[64];
    private int[] previousInGroup = new int[64];
    private int entries;
    private int live;

    /** Open addressing: a group's hash in the upper half, 1 + its newest entry in the lower. */
    private long[] slots = new long[128];

    /** It grows in steps up to {@code capacity} bytes, and beyond only as far as it must. */
    public ChangeBuffer(IntSupplier capacity) {
        this.capacity = capacity;
    }

    /** The changes that it holds, after folding. */
    public int count() {
        return live;
    }

    public int bytes() {
        return used;
    }

    /** About the heap that its changes take. */
    public long footprint() {
        return used + (long) entries * OVERHEAD_PER_CHANGE;
    }

    /** Keeps a copy of the change. */
    public void add(Change change) {
        append(change, 0, NONE);
    }

    /** Keeps a copy of the change, folded into those before it as far as possible. */
    public void addFolded(Change change, Folder folder) {
        if (entries * 2 >= slots.length) {
            rehash();
        }
        int hash = change.groupHash();
        int slot = hash & (slots.length - 1);
        while (slots[slot] != 0
                && ((int) (slots[slot] >> 32) != hash
                        || view((int) slots[slot] - 1).compareGroup(change) != 0)) {
            slot = (slot + 1) & (slots.length - 1);
        }
        int newest = (int) slots[slot] - 1;
        Change folded = newest == NONE ? null : folder.fold(view(newest), change);
        if (folded == null) {
            newest = append(change, SLACK, newest);
        } else {
            replace(newest, folded);
            newest = foldBackwards(newest, folder);
        }
        slots[slot] = ((long) hash << 32) | (newest + 1);
    }

    /** The changes by group, and within a group by arrival. Valid until the buffer is changed. */
    public ChangeStream.Opener sorted(long checkedAgainst) {
        return stream(GroupSorter.sort(arena, liveStarts()), checkedAgainst);
    }

    /** The changes as they arrived. Valid until the buffer is changed. */
    public ChangeStream.Opener inOrder(long checkedAgainst) {
        return stream(liveStarts(), checkedAgainst);
    }

    public void clear() {
        if (entries > 0) {
            Arrays.fill(slots, 0);
        }
        used = 0;
        entries = 0;
        live = 0;
    }

    private int foldBackwards(int entry, Folder folder) {
        int previous = previousInGroup[entry];
        Change folded = previous == NONE ? null : folder.fold(view(previous), view(entry));
        if (folded == null) {
            return entry;
        }
        replace(previous, folded);
        starts[entry] = NONE;
        live--;
        return foldBackwards(previous, folder);
    }

    private int append(Change change, int slack, int previous) {
        if (entries == starts.length) {
            starts = Arrays.copyOf(starts, entries * 2);
            room = Arrays.copyOf(room, entries * 2);
            previousInGroup = Arrays.copyOf(previousInGroup, entries * 2);
        }
        previousInGroup[entries] = previous;
        place(entries, change, slack);
        live++;
        return entries++;
    }

    private void replace(int entry, Change change) {
        if (change.size() <= room[entry]) {
            change.copyTo(arena, starts[entry]);
        } else {
            place(entry, change, SLACK);
        }
    }

    private void place(int entry, Change change, int slack) {
        int size = change.size() + slack;
        if (size > arena.length - used) {
            arena = Arrays.copyOf(
                    arena, Math.max(used + size, Math.min(capacity.getAsInt(), Math.max(4096, arena.length * 4))));
        }
        change.copyTo(arena, used);
        starts[entry] = used;
        room[entry] = size;
        used += size;
    }

    private void rehash() {
        long[] larger = new long[Integer.highestOneBit(entries) * 4];
        for (long content : slots) {
            if (content != 0) {
                int slot = (int) (content >> 32) & (larger.length - 1);
                while (larger[slot] != 0) {
                    slot = (slot + 1) & (larger.length - 1);
                }
                larger[slot] = content;
            }
        }
        slots = larger;
    }

    private Change view(int entry) {
        return new Change(arena, starts[entry], Change.UNCHECKED);
    }

    private int[] liveStarts() {
        return Arrays.stream(starts, 0, entries).filter(start -> start != NONE).toArray();
    }

    private ChangeStream.Opener stream(int[] order, long checkedAgainst) {
        return () -> new ChangeStream() {
            private int position;

            @Override
            public @Nullable Change next() {
                return position == order.length ? null : new Change(arena, order[position++], checkedAgainst);
            }
        };
    }
}
