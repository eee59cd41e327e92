package io.github.mysqlexactlyonce.journal;

import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.annotation.Internal;

/**
 * The files of one run of a job since it last restored a checkpoint.
 *
 * <pre>
 * &lt;root&gt;/&lt;database.table&gt;/&lt;run&gt;-&lt;restored checkpoint&gt;/
 *     &lt;sink id&gt;.sink   &lt;sequence&gt;-&lt;branch&gt;.manifest   &lt;random&gt;.segment
 *     &lt;sequence&gt;-&lt;branch&gt;.complete   &lt;random&gt;.&lt;step&gt;.waiting   progress
 * </pre>
 */
@Internal
public final class JournalFolder {
    private static final Pattern NAME = Pattern.compile(".*/([0-9a-f]+)-(\\d{1,18})");
    private static final Pattern MANIFEST = Pattern.compile("(\\d{1,18})-(\\w+)\\.manifest");
    private static final String SINK = ".sink";
    private static final String COMPLETE = ".complete";
    static final String WAITING = ".waiting";

    private final Journal journal;
    private final String path;
    private final String run;
    private final long restoredCheckpoint;

    /** {@code run} is in hex; {@code restoredCheckpoint} is 0 for a job that restored none. */
    public JournalFolder(Journal journal, String tableFolder, String run, long restoredCheckpoint) {
        this.journal = journal;
        this.path = tableFolder + "/" + run + "-" + restoredCheckpoint;
        this.run = run;
        this.restoredCheckpoint = restoredCheckpoint;
    }

    /** Where the folders of a table's sinks are. {@code table} is as {@code database.table}. */
    public static String tableFolder(String table) {
        return table.replaceAll("[^\\w.-]", "_");
    }

    public static List<JournalFolder> allIn(Journal journal, String tableFolder) throws IOException {
        return journal.namesIn(tableFolder).stream()
                .flatMap(name -> at(journal, tableFolder + "/" + name).stream())
                .collect(toList());
    }

    /** Empty for a path that is no run's folder, such as that of a batch made without a journal. */
    public static Optional<JournalFolder> at(Journal journal, String path) {
        return Optional.of(NAME.matcher(path))
                .filter(Matcher::matches)
                .map(name -> new JournalFolder(
                        journal, path.substring(0, name.start(1) - 1), name.group(1), Long.parseLong(name.group(2))));
    }

    /** Names the table too. */
    @Override
    public String toString() {
        return path;
    }

    public Journal journal() {
        return journal;
    }

    public String path() {
        return path;
    }

    public String run() {
        return run;
    }

    public long restoredCheckpoint() {
        return restoredCheckpoint;
    }

    /** Says whose files these are, so that a later job can look them up in the ledger. */
    void label(String sinkId) throws IOException {
        journal.write(path + "/" + sinkId + SINK, false, new byte[0]);
    }

    public Listing list() throws IOException {
        return new Listing(journal.namesIn(path));
    }

    /** Deletes the manifest last, so that a crash on the way leaves no segment without one. */
    public void delete(BatchId batch) throws IOException {
        List<Segment> segments;
        try {
            segments = journal.load(batch).map(Manifest::segments).orElse(List.of());
        } catch (JournalException damaged) {
            // Nothing names its segments any more, so they go with the folder.
            segments = List.of();
        }
        journal.delete(segments);
        journal.delete(batch.manifestFile());
    }

    public void deleteAll() throws IOException {
        journal.delete(path);
    }

    public void publish(Progress progress) throws IOException {
        journal.write(path + "/progress", false, Progress.FORMAT.serialize(progress));
    }

    /** Empty before the first commit, and while the file is being replaced. */
    public Optional<Progress> progress() {
        try {
            return journal.read(path + "/progress", Progress.FORMAT);
        } catch (IOException halfWritten) {
            return Optional.empty();
        }
    }

    /** Records that a checkpoint is complete, so that its batches outlive the job. */
    public void markComplete(SinkState state) throws IOException {
        String marker = marker(state.batch());
        // An earlier attempt may have marked the restored batch, and a crash while overwriting would destroy that mark.
        if (state.batch().folder().equals(path) || readMark(marker).isEmpty()) {
            journal.write(marker, true, SinkState.FORMAT.serialize(state));
        }
    }

    /** A half-written mark counts for nothing: the one before it is deleted only after this one is whole. */
    private Optional<SinkState> readMark(String marker) throws IOException {
        try {
            return journal.read(marker, SinkState.FORMAT);
        } catch (JournalException halfWritten) {
            return Optional.empty();
        }
    }

    /** Deletes a mark that a later one has replaced. */
    public void unmark(BatchId batch) throws IOException {
        journal.delete(marker(batch));
    }

    private String marker(BatchId batch) {
        return path + "/" + batch + COMPLETE;
    }

    /** What the folder's file names say. */
    public final class Listing {
        private final List<String> names;

        private Listing(List<String> names) {
            this.names = names;
        }

        public Optional<String> sinkId() {
            return endingIn(SINK).stream()
                    .map(name -> name.substring(0, name.length() - SINK.length()))
                    .findFirst();
        }

        /** The state at the last checkpoint that is known to be complete. */
        public Optional<SinkState> completed() throws IOException {
            List<SinkState> states = new ArrayList<>();
            for (String name : endingIn(COMPLETE)) {
                readMark(path + "/" + name).ifPresent(states::add);
            }
            return states.stream()
                    .max(Comparator.comparingLong(state -> state.batch().sequence()));
        }

        /** Deletes the files of waiting rows whose step is old. Returns whether there are no others. */
        public boolean deleteWaitingRows(LongPredicate isOldStep) throws IOException {
            boolean all = true;
            for (String name : endingIn(WAITING)) {
                if (isOldStep.test(Long.parseLong(name.split("\\.", -1)[1]))) {
                    journal.delete(path + "/" + name);
                } else {
                    all = false;
                }
            }
            return all;
        }

        private List<String> endingIn(String ending) {
            return names.stream().filter(name -> name.endsWith(ending)).collect(toList());
        }

        public List<BatchId> batches() {
            return names.stream()
                    .map(MANIFEST::matcher)
                    .filter(Matcher::matches)
                    .map(name -> new BatchId(Long.parseLong(name.group(1)), name.group(2), path))
                    .collect(toList());
        }
    }
}
