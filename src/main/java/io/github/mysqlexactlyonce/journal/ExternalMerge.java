package io.github.mysqlexactlyonce.journal;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.ChangeStream;
import io.github.mysqlexactlyonce.change.MergedStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.util.IOUtils;

/** Merges any number of sorted streams in bounded heap, by way of local temporary files if there are many. */
final class ExternalMerge {
    private static final int MOST_INPUTS = 24;
    private static final int MOST_BYTES = 48 << 20;

    private ExternalMerge() {}

    /** The heap that a merge takes at most. */
    static long heapBytes(int parts, int largestChange) {
        return Math.min(parts, fanIn(largestChange)) * bytesPerInput(largestChange);
    }

    private static int fanIn(int largestChange) {
        return (int) Math.max(2, Math.min(MOST_INPUTS, MOST_BYTES / bytesPerInput(largestChange)));
    }

    /** An open stream holds a chunk of its file, and a block both as stored and as read. */
    private static long bytesPerInput(int largestChange) {
        return RangeInputStream.CHUNK_BYTES + 2L * (BlockWriter.BLOCK_BYTES + largestChange);
    }

    static ChangeStream open(List<ChangeStream.Opener> parts, int largestChange, long checkedAgainst)
            throws IOException {
        int fanIn = fanIn(largestChange);
        if (parts.size() <= fanIn) {
            return MergedStream.open(parts);
        }
        List<ChangeStream> runs = new ArrayList<>();
        int perRun = Math.max(fanIn, (parts.size() + fanIn - 1) / fanIn);
        try {
            for (int from = 0; from < parts.size(); from += perRun) {
                runs.add(spill(
                        parts.subList(from, Math.min(parts.size(), from + perRun)), largestChange, checkedAgainst));
            }
            return MergedStream.open(
                    runs.stream().<ChangeStream.Opener>map(run -> () -> run).collect(toList()));
        } catch (IOException | RuntimeException e) {
            IOUtils.closeAllQuietly(runs);
            throw e;
        }
    }

    private static ChangeStream spill(List<ChangeStream.Opener> parts, int largestChange, long checkedAgainst)
            throws IOException {
        FileChannel file = FileChannel.open(
                Files.createTempFile("mysql-exactly-once-", ".merge"),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
        try (ChangeStream merged = open(parts, largestChange, checkedAgainst)) {
            long length = BlockWriter.write(merged, Long.MAX_VALUE, Channels.newOutputStream(file))
                    .length();
            return new BlockReader(
                    "A temporary merge file", Channels.newInputStream(file.position(0)), length, checkedAgainst);
        } catch (IOException | RuntimeException e) {
            file.close();
            throw e;
        }
    }
}
