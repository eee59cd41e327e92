package io.github.mysqlexactlyonce.journal;

import static java.util.stream.Collectors.toList;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.util.function.FunctionWithException;

/** The journal's file operations, through Flink's file systems, with errors that say what a failure means. */
final class JournalFiles {
    private JournalFiles() {}

    static String describe(String file) {
        return "The journal file " + file;
    }

    /** Writes a whole file, or leaves none. */
    static <T> T write(String file, boolean durably, FunctionWithException<OutputStream, T, IOException> content)
            throws IOException {
        Path path = new Path(file);
        FileSystem fileSystem = path.getFileSystem();
        try (FSDataOutputStream out = fileSystem.create(path, FileSystem.WriteMode.OVERWRITE)) {
            T result = content.apply(out);
            // Other file systems are durable on close.
            if (durably && !fileSystem.isDistributedFS()) {
                out.sync();
            }
            return result;
        } catch (IOException e) {
            JournalException failure = JournalException.cannotWrite(file, e);
            try {
                delete(file);
            } catch (IOException alsoFailed) {
                failure.addSuppressed(alsoFailed);
            }
            throw failure;
        }
    }

    static void write(String file, boolean durably, byte[] content) throws IOException {
        write(file, durably, out -> {
            out.write(content);
            return content;
        });
    }

    static InputStream open(String file, long offset) throws IOException {
        Path path = new Path(file);
        FSDataInputStream in;
        try {
            in = path.getFileSystem().open(path);
        } catch (FileNotFoundException e) {
            throw JournalException.missing(describe(file), e);
        }
        try {
            in.seek(offset);
            return in;
        } catch (IOException e) {
            in.close();
            throw JournalException.damaged(describe(file), e);
        }
    }

    static <T> Optional<T> read(String file, Binary.Decoder<T> decoder) throws IOException {
        Path path = new Path(file);
        try (InputStream in = path.getFileSystem().open(path)) {
            return Optional.of(Binary.unseal(describe(file), in.readAllBytes(), decoder));
        } catch (FileNotFoundException absent) {
            return Optional.empty();
        }
    }

    /** -1 if there is no such file. */
    static long length(String file) throws IOException {
        Path path = new Path(file);
        try {
            return path.getFileSystem().getFileStatus(path).getLen();
        } catch (FileNotFoundException absent) {
            return -1;
        }
    }

    static List<String> namesIn(String folder) throws IOException {
        Path path = new Path(folder);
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
    static void delete(String file) throws IOException {
        Path path = new Path(file);
        path.getFileSystem().delete(path, true);
    }
}
