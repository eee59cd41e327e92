package io.github.mysqlexactlyonce.journal;

import static java.util.stream.Collectors.toList;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.util.function.FunctionWithException;

/**
 * The files under a journal's root, on any of Flink's file systems. Stored paths are relative, so a journal can be moved
 * with its savepoints; and a job that is restored with another root still finds what it left under the earlier ones.
 */
@Internal
public final class Journal {
    public static final Journal NONE = new Journal(List.of());

    private final List<String> roots;

    /** New files go under the first root. */
    public Journal(List<String> roots) {
        this.roots = List.copyOf(roots);
    }

    /** Version 1 stored whole URIs. */
    Path locate(String file) throws IOException {
        if (file.contains(":") || roots.isEmpty()) {
            return new Path(file);
        }
        for (int i = 0; roots.size() > 1 && i < roots.size(); i++) {
            Path path = new Path(roots.get(i), file);
            if (path.getFileSystem().exists(path)) {
                return path;
            }
        }
        return new Path(roots.get(0), file);
    }

    /** Writes a whole file, or leaves none. */
    <T> T write(String file, boolean durably, FunctionWithException<OutputStream, T, IOException> content)
            throws IOException {
        Path path = new Path(roots.get(0), file);
        FileSystem fileSystem = path.getFileSystem();
        try (FSDataOutputStream out = fileSystem.create(path, FileSystem.WriteMode.OVERWRITE)) {
            T result = content.apply(out);
            // Other file systems are durable on close.
            if (durably && !fileSystem.isDistributedFS()) {
                out.sync();
            }
            return result;
        } catch (IOException e) {
            JournalException failure = JournalException.cannotWrite(path.toString(), e);
            try {
                fileSystem.delete(path, false);
            } catch (IOException alsoFailed) {
                failure.addSuppressed(alsoFailed);
            }
            throw failure;
        }
    }

    void write(String file, boolean durably, byte[] content) throws IOException {
        write(file, durably, out -> {
            out.write(content);
            return content;
        });
    }

    static String describe(Path path) {
        return "The journal file " + path;
    }

    <T> Optional<T> read(String file, StoredFormat<T> format) throws IOException {
        Path path = locate(file);
        return read(path, in -> format.read(describe(path), in.readAllBytes()));
    }

    /** Empty if there is no such file. */
    static <T> Optional<T> read(Path path, FunctionWithException<FSDataInputStream, T, IOException> reader)
            throws IOException {
        try (FSDataInputStream in = path.getFileSystem().open(path)) {
            return Optional.of(reader.apply(in));
        } catch (IOException e) {
            // Presto's S3 file system opens any path, and fails in its own way at the first read.
            if (e instanceof FileNotFoundException || !path.getFileSystem().exists(path)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** -1 if there is no such file. */
    long length(String file) throws IOException {
        Path path = locate(file);
        try {
            return path.getFileSystem().getFileStatus(path).getLen();
        } catch (FileNotFoundException absent) {
            return -1;
        }
    }

    List<String> namesIn(String folder) throws IOException {
        Path path = locate(folder);
        try {
            FileStatus[] entries = path.getFileSystem().listStatus(path);
            return entries == null
                    ? List.of()
                    : Arrays.stream(entries)
                            .map(entry -> entry.getPath().getName())
                            .collect(toList());
        } catch (FileNotFoundException absent) {
            return List.of();
        }
    }

    /** Deletes a file, or a folder with all it holds. */
    void delete(String file) throws IOException {
        Path path = locate(file);
        path.getFileSystem().delete(path, true);
    }

    public void delete(List<Segment> segments) throws IOException {
        for (Segment segment : segments) {
            if (segment.file().isPresent()) {
                delete(segment.file().get());
            }
        }
    }

    /** Empty for a batch that was made without a journal, or has been swept. */
    public Optional<Manifest> load(BatchId batch) throws IOException {
        return batch.folder().isEmpty() ? Optional.empty() : read(batch.manifestFile(), Manifest.FORMAT);
    }

    public boolean hasSwept(BatchId batch) throws IOException {
        return !batch.folder().isEmpty() && length(batch.manifestFile()) < 0;
    }

    /** Fails unless this process sees every segment whole. */
    public void requireReadable(List<Segment> segments) throws IOException {
        Optional<Path> file = firstUnreadable(segments);
        if (file.isPresent()) {
            throw new JournalException(
                    describe(file.get()) + " was written by one task, but another cannot read it. Nothing"
                            + " is lost. Set 'sink.journal.dir' to a folder that all TaskManagers share.",
                    null);
        }
    }

    /** The first file that this process does not see whole. */
    public Optional<Path> firstUnreadable(List<Segment> segments) throws IOException {
        for (Segment segment : segments) {
            Optional<String> file = segment.file();
            if (file.isPresent() && length(file.get()) != segment.index().length()) {
                return Optional.of(locate(file.get()));
            }
        }
        return Optional.empty();
    }
}
