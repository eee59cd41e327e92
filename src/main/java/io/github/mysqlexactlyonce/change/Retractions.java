package io.github.mysqlexactlyonce.change;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps retractions out of a flush while their key's new row may still follow, since alone they would delete. */
public final class Retractions {
    /** Takes the retractions that are held no longer. */
    public interface Deletes {
        void accept(Change delete) throws IOException;
    }

    /** An UPDATE_AFTER trails by at most one network buffer from each other input, which is far less than this. */
    private static final long MOST_BYTES = 4 << 20;

    private static final int OVERHEAD_PER_CHANGE = 150;

    private final Map<ByteBuffer, Change> byGroup = new LinkedHashMap<>();
    private final Deletes deletes;
    private long bytes;
    private List<Change> heldAtLastCall = List.of();

    public Retractions(Deletes deletes) {
        this.deletes = deletes;
    }

    public void hold(Change retraction) throws IOException {
        Change earlier = take(retraction);
        if (earlier != null) {
            deletes.accept(earlier);
        }
        byGroup.put(ByteBuffer.wrap(retraction.group()), retraction.copy());
        bytes += retraction.size() + OVERHEAD_PER_CHANGE;
        while (bytes > MOST_BYTES) {
            releaseOldest();
        }
    }

    /** Call it before any other change is passed on. */
    public void releaseBefore(Change next) throws IOException {
        Change held = take(next);
        if (held != null) {
            deletes.accept(held);
        }
    }

    public void releaseAll() throws IOException {
        while (!byGroup.isEmpty()) {
            releaseOldest();
        }
    }

    /** Called at intervals, it gives each retraction at least one of them to meet its update. */
    public void releaseThoseHeldSinceLastCall() throws IOException {
        for (Change old : heldAtLastCall) {
            if (byGroup.get(ByteBuffer.wrap(old.group())) == old) {
                deletes.accept(requireNonNull(take(old)));
            }
        }
        heldAtLastCall = List.copyOf(byGroup.values());
    }

    private void releaseOldest() throws IOException {
        deletes.accept(requireNonNull(take(byGroup.values().iterator().next())));
    }

    private @Nullable Change take(Change ofGroup) {
        Change held = byGroup.isEmpty() ? null : byGroup.remove(ByteBuffer.wrap(ofGroup.group()));
        if (held != null) {
            bytes -= held.size() + OVERHEAD_PER_CHANGE;
        }
        return held;
    }
}
