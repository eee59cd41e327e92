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
    /** Each open stream holds a block, and on an object store a connection from a small pool. */
    private static final int FAN_IN = 24;

    private ExternalMerge() {}

    static ChangeStream open(List<ChangeStream.Opener> parts, long checkedAgainst) throws IOException {
        if (parts.size() <= FAN_IN) {
            return MergedStream.open(parts);
        }
        List<ChangeStream> runs = new ArrayList<>();
        int perRun = Math.max(FAN_IN, (parts.size() + FAN_IN - 1) / FAN_IN);
        try {
            for (int from = 0; from < parts.size(); from += perRun) {
                runs.add(spill(parts.subList(from, Math.min(parts.size(), from + perRun)), checkedAgainst));
            }
            return MergedStream.open(
                    runs.stream().<ChangeStream.Opener>map(run -> () -> run).collect(toList()));
        } catch (IOException | RuntimeException e) {
            IOUtils.closeAllQuietly(runs);
            throw e;
        }
    }

    private static ChangeStream spill(List<ChangeStream.Opener> parts, long checkedAgainst) throws IOException {
        FileChannel file = FileChannel.open(
                Files.createTempFile("mysql-exactly-once-", ".merge"),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
        try (ChangeStream merged = open(parts, checkedAgainst)) {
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
