package io.github.mysqlexactlyonce.protocol;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.FileSystemFactory;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.fs.local.LocalFileStatus;
import org.apache.flink.core.fs.local.LocalFileSystem;
import org.apache.flink.runtime.state.memory.ByteStreamStateHandle;

/** The simulation's journal. It extends a concrete class since the abstract methods differ between Flink's versions. */
public final class MemoryFileSystem extends LocalFileSystem {
    static final String ROOT = "memory:/journal";

    /** In order of creation, since the names are random. */
    private static final Map<String, byte[]> FILES = new LinkedHashMap<>();

    private static Runnable beforeEachChange = () -> {};

    /** Found through META-INF/services. */
    public static final class Factory implements FileSystemFactory {
        @Override
        public String getScheme() {
            return "memory";
        }

        @Override
        public FileSystem create(URI uri) {
            return new MemoryFileSystem();
        }
    }

    static void reset(Runnable step) {
        FILES.clear();
        beforeEachChange = step;
    }

    static Set<String> files() {
        return FILES.keySet();
    }

    @Override
    public FSDataOutputStream create(Path path, WriteMode mode) {
        beforeEachChange.run();
        FILES.put(path.getPath(), new byte[0]);
        return new FSDataOutputStream() {
            private final ByteArrayOutputStream content = new ByteArrayOutputStream();

            @Override
            public void write(int oneByte) {
                content.write(oneByte);
            }

            @Override
            public long getPos() {
                return content.size();
            }

            @Override
            public void flush() {}

            @Override
            public void sync() {}

            @Override
            public void close() {
                beforeEachChange.run();
                FILES.put(path.getPath(), content.toByteArray());
            }
        };
    }

    @Override
    public FSDataInputStream open(Path path) throws IOException {
        return new ByteStreamStateHandle(path.getPath(), content(path)).openInputStream();
    }

    @Override
    public FileStatus getFileStatus(Path path) throws IOException {
        return status(path.getPath(), content(path).length);
    }

    @Override
    public FileStatus[] listStatus(Path folder) {
        String prefix = folder.getPath() + "/";
        return FILES.keySet().stream()
                .filter(file -> file.startsWith(prefix))
                .map(file -> file.substring(prefix.length()).split("/", -1)[0])
                .distinct()
                .map(name -> status(prefix + name, 0))
                .toArray(FileStatus[]::new);
    }

    @Override
    public boolean delete(Path path, boolean recursive) {
        beforeEachChange.run();
        String prefix = path.getPath() + "/";
        return FILES.remove(path.getPath()) != null || FILES.keySet().removeIf(file -> file.startsWith(prefix));
    }

    private FileStatus status(String file, long length) {
        return new LocalFileStatus(new File(file), this) {
            @Override
            public long getLen() {
                return length;
            }
        };
    }

    private static byte[] content(Path path) throws FileNotFoundException {
        byte[] content = FILES.get(path.getPath());
        if (content == null) {
            throw new FileNotFoundException(path.toString());
        }
        return content;
    }
}
