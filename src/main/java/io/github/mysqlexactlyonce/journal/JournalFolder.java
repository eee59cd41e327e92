package io.github.mysqlexactlyonce.journal;

import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The files of one run of a job since it last restored a checkpoint.
 *
 * <pre>
 * &lt;journal&gt;/&lt;database.table&gt;/&lt;run&gt;-&lt;restored checkpoint&gt;/
 *     &lt;sink id&gt;.sink   &lt;sequence&gt;-&lt;branch&gt;.manifest   &lt;random&gt;.segment   progress
 * </pre>
 */
public final class JournalFolder {
    private static final Pattern NAME = Pattern.compile(".*/([0-9a-f]+)-(\\d{1,18})");
    private static final Pattern MANIFEST = Pattern.compile("(\\d{1,18})-(\\w+)\\.manifest");
    private static final String SINK = ".sink";

    private final String path;
    private final String run;
    private final long restoredCheckpoint;

    private JournalFolder(String path, String run, long restoredCheckpoint) {
        this.path = path;
        this.run = run;
        this.restoredCheckpoint = restoredCheckpoint;
    }

    /** {@code run} is in hex; {@code restoredCheckpoint} is 0 for a job that restored none. */
    public static JournalFolder of(String tableFolder, String run, long restoredCheckpoint) {
        return new JournalFolder(tableFolder + "/" + run + "-" + restoredCheckpoint, run, restoredCheckpoint);
    }

    /** Empty for a batch that was made without a journal. */
    public static Optional<JournalFolder> of(BatchId batch) {
        return parse(batch.folder());
    }

    public static List<JournalFolder> allIn(String tableFolder) throws IOException {
        return JournalFiles.namesIn(tableFolder).stream()
                .flatMap(name -> parse(tableFolder + "/" + name).stream())
                .collect(toList());
    }

    private static Optional<JournalFolder> parse(String path) {
        Matcher name = NAME.matcher(path);
        return name.matches()
                ? Optional.of(new JournalFolder(path, name.group(1), Long.parseLong(name.group(2))))
                : Optional.empty();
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
    public void label(String sinkId) throws IOException {
        JournalFiles.write(path + "/" + sinkId + SINK, false, new byte[0]);
    }

    public Listing list() throws IOException {
        return new Listing(JournalFiles.namesIn(path));
    }

    public void store(Manifest manifest) throws IOException {
        JournalFiles.write(manifestFile(manifest.id()), true, Binary.seal(manifest, Manifest::write));
    }

    public static Optional<Manifest> load(BatchId batch) throws IOException {
        Optional<JournalFolder> folder = of(batch);
        return folder.isEmpty()
                ? Optional.empty()
                : JournalFiles.read(folder.get().manifestFile(batch), Manifest::read);
    }

    /** Deletes the manifest last, so that a crash on the way leaves no segment without one. */
    public void delete(BatchId batch) throws IOException {
        Optional<Manifest> manifest = JournalFiles.read(manifestFile(batch), Manifest::read);
        if (manifest.isPresent()) {
            deleteSegments(manifest.get().segments());
        }
        JournalFiles.delete(manifestFile(batch));
    }

    public static void deleteSegments(List<Segment> segments) throws IOException {
        for (Segment segment : segments) {
            if (segment.file().isPresent()) {
                JournalFiles.delete(segment.file().get());
            }
        }
    }

    public void deleteAll() throws IOException {
        JournalFiles.delete(path);
    }

    public void publish(Progress progress) throws IOException {
        JournalFiles.write(progressFile(), false, Binary.seal(progress, Progress::write));
    }

    /** Empty before the first commit, and while the file is being replaced. */
    public Optional<Progress> progress() {
        try {
            return JournalFiles.read(progressFile(), Progress::read);
        } catch (IOException halfWritten) {
            return Optional.empty();
        }
    }

    /** The rate last measured before the restore, so that a job which swamped a slow table does not do so again. */
    public Progress inheritedProgress() throws IOException {
        if (restoredCheckpoint == 0) {
            return Progress.UNKNOWN;
        }
        return allIn(path.substring(0, path.lastIndexOf('/'))).stream()
                .filter(other -> other.restoredCheckpoint < restoredCheckpoint)
                .sorted(Comparator.comparingLong(JournalFolder::restoredCheckpoint)
                        .reversed())
                .flatMap(other -> other.progress().stream())
                .filter(progress -> progress.workPerSecond() > 0)
                .findFirst()
                .map(Progress::rateOnly)
                .orElse(Progress.UNKNOWN);
    }

    String newSegmentFile() {
        return path + "/" + UUID.randomUUID() + ".segment";
    }

    private String manifestFile(BatchId batch) {
        return path + "/" + batch + ".manifest";
    }

    private String progressFile() {
        return path + "/progress";
    }

    /** What the folder's file names say. */
    public final class Listing {
        private final List<String> names;

        private Listing(List<String> names) {
            this.names = names;
        }

        public Optional<String> sinkId() {
            return names.stream()
                    .filter(name -> name.endsWith(SINK))
                    .map(name -> name.substring(0, name.length() - SINK.length()))
                    .findFirst();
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
