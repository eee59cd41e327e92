package io.github.mysqlexactlyonce.change;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** Merges streams that are in the order of their sort keys. Within a sort key, an earlier stream's changes come first. */
@Internal
public final class MergedStream implements ChangeStream {
    private final List<ChangeStream> inputs = new ArrayList<>();
    private final PriorityQueue<Cursor> waiting = new PriorityQueue<>();
    /** Kept outside the queue, since one input often supplies many changes in a row. */
    private @Nullable Cursor leader;

    private MergedStream() {}

    public static ChangeStream open(List<ChangeStream.Opener> sources) throws IOException {
        MergedStream merged = new MergedStream();
        try {
            for (ChangeStream.Opener source : sources) {
                merged.add(source.open());
            }
        } catch (IOException | RuntimeException e) {
            merged.close();
            throw e;
        }
        merged.leader = merged.waiting.poll();
        return merged;
    }

    private void add(ChangeStream input) throws IOException {
        inputs.add(input);
        Change first = input.next();
        if (first != null) {
            waiting.add(new Cursor(input, inputs.size(), first));
        }
    }

    @Override
    public @Nullable Change next() throws IOException {
        Cursor cursor = leader;
        if (cursor == null) {
            return null;
        }
        Change result = cursor.head;
        Change following = cursor.input.next();
        if (following == null) {
            leader = waiting.poll();
            return result;
        }
        cursor.head = following;
        Cursor rival = waiting.peek();
        if (rival != null && rival.compareTo(cursor) < 0) {
            leader = waiting.poll();
            waiting.add(cursor);
        }
        return result;
    }

    @Override
    public void close() {
        IOUtils.closeAllQuietly(inputs);
    }

    private static final class Cursor implements Comparable<Cursor> {
        final ChangeStream input;
        final int rank;
        Change head;

        Cursor(ChangeStream input, int rank, Change head) {
            this.input = input;
            this.rank = rank;
            this.head = head;
        }

        @Override
        public int compareTo(Cursor other) {
            int order = head.compareSortKey(other.head);
            return order != 0 ? order : Integer.compare(rank, other.rank);
        }
    }
}
