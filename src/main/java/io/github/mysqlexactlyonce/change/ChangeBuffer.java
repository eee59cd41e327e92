package io.github.mysqlexactlyonce.change;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.IntSupplier;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Changes in memory, folded as they arrive. They lie in one array, so that the garbage collector has nothing to trace
 * however many there are, and folding one touches only its hash slot and its predecessor.
 *
 * <pre>room for the change (4 bytes), start of the sort key's previous change (4), change, spare bytes</pre>
 */
@Internal
public final class ChangeBuffer {
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.nativeOrder());

    // Offsets from the start of a change.
    private static final int ROOM = -8;
    private static final int PREVIOUS = -4;

    private static final int PREFIX = 8;

    // In place of a previous change. No change starts before its prefix.
    private static final int NONE = 0;
    private static final int DROPPED = -1;

    /** A hash slot and a sort key. */
    private static final int OVERHEAD_PER_CHANGE = 24;

    /** Spare bytes after a change, so that its successor usually fits in its place. */
    private static final int SLACK = 8;

    private final IntSupplier capacity;
    private byte[] arena = new byte[0];
    private int used;
    private int live;
    private int largest;

    /** Open addressing: a sort key's hash in the upper half, the start of its newest change in the lower. */
    private long[] slots = new long[128];

    /** It grows in steps up to {@code capacity} bytes, and beyond only as far as it must. */
    public ChangeBuffer(IntSupplier capacity) {
        this.capacity = capacity;
    }

    /** The changes that it holds, after folding. */
    public int count() {
        return live;
    }

    /** What its changes take, or a little more. */
    public int bytes() {
        return used - live * PREFIX;
    }

    /** About the heap that its changes take, and one more: growing past its capacity would copy them all. */
    public long footprint() {
        return used + (long) live * OVERHEAD_PER_CHANGE + largest;
    }

    /** Keeps a copy of the change. */
    public void add(Change change) {
        append(change, 0, NONE);
    }

    /** Keeps a copy of the change, folded into those before it as far as possible. */
    public void addFolded(Change change, ChangeCompactor compactor) {
        if (live * 2 >= slots.length) {
            rehash();
        }
        int hash = change.sortKeyHash();
        int slot = hash & (slots.length - 1);
        while (slots[slot] != 0
                && ((int) (slots[slot] >> 32) != hash || view((int) slots[slot]).compareSortKey(change) != 0)) {
            slot = (slot + 1) & (slots.length - 1);
        }
        int newest = (int) slots[slot];
        Change folded = newest == NONE ? null : compactor.fold(view(newest), change);
        newest = folded == null ? append(change, SLACK, newest) : foldBackwards(replace(newest, folded), compactor);
        slots[slot] = ((long) hash << 32) | newest;
    }

    /** The changes by sort key, and within a sort key by arrival. Valid until the buffer is changed. */
    public ChangeStream.Opener sorted(long checkedAgainst) {
        return stream(ChangeSorter.sort(arena, liveStarts()), checkedAgainst);
    }

    /** The changes as they were {@linkplain #add added}. Valid until the buffer is changed. */
    public ChangeStream.Opener inOrder(long checkedAgainst) {
        return stream(liveStarts(), checkedAgainst);
    }

    public void clear() {
        if (live > 0) {
            Arrays.fill(slots, 0);
        }
        used = 0;
        largest = 0;
        live = 0;
    }

    private int foldBackwards(int start, ChangeCompactor compactor) {
        int previous = intAt(start + PREVIOUS);
        Change folded = previous == NONE ? null : compactor.fold(view(previous), view(start));
        if (folded == null) {
            return start;
        }
        drop(start);
        return foldBackwards(replace(previous, folded), compactor);
    }

    /** Only for a sort key's newest change, which may therefore move to the end. Returns where it starts now. */
    private int replace(int start, Change change) {
        if (change.size() <= intAt(start + ROOM)) {
            change.copyTo(arena, start);
            return start;
        }
        int previous = intAt(start + PREVIOUS);
        drop(start);
        return append(change, SLACK, previous);
    }

    private int append(Change change, int slack, int previous) {
        int start = used + PREFIX;
        int room = change.size() + slack;
        if (room > arena.length - start) {
            arena = Arrays.copyOf(
                    arena, Math.max(start + room, Math.min(capacity.getAsInt(), Math.max(4096, arena.length * 4))));
        }
        INTS.set(arena, start + ROOM, room);
        INTS.set(arena, start + PREVIOUS, previous);
        change.copyTo(arena, start);
        used = start + room;
        largest = Math.max(largest, room);
        live++;
        return start;
    }

    private void drop(int start) {
        INTS.set(arena, start + PREVIOUS, DROPPED);
        live--;
    }

    private void rehash() {
        long[] larger = new long[Integer.highestOneBit(live) * 4];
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

    private int intAt(int offset) {
        return (int) INTS.get(arena, offset);
    }

    private Change view(int start) {
        return new Change(arena, start, Change.UNCHECKED);
    }

    private int[] liveStarts() {
        int[] starts = new int[live];
        int found = 0;
        for (int start = PREFIX; found < live; start += intAt(start + ROOM) + PREFIX) {
            if (intAt(start + PREVIOUS) != DROPPED) {
                starts[found++] = start;
            }
        }
        return starts;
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
