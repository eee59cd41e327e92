package io.github.mysqlexactlyonce.cluster;

import io.github.mysqlexactlyonce.testing.Downloads;
import io.github.mysqlexactlyonce.testing.Loopback;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.commons.io.FileUtils;

/** An S3-compatible store on loopback: rclone, serving a folder. */
final class ObjectStore implements AutoCloseable {
    static final String BUCKET = "flink";

    private final int port = Loopback.freePort();
    private final Path bucket;
    private final Child server;

    ObjectStore(Path folder) throws IOException {
        bucket = Files.createDirectories(folder.resolve("buckets").resolve(BUCKET));
        Path rclone = Downloads.conda("rclone", "rclone").resolve("bin/rclone");
        // Its clean-up of empty folders would race with uploads into them.
        server = new Child(
                folder,
                "rclone",
                new ProcessBuilder(
                        rclone.toString(),
                        "serve",
                        "s3",
                        "buckets",
                        "--config=",
                        "--addr=127.0.0.1:" + port,
                        "--auth-key=access,secret",
                        "--no-cleanup"));
        server.await(() -> Loopback.isListening(port));
    }

    Map<String, String> flinkSettings() {
        return Map.of(
                "s3.endpoint", "http://127.0.0.1:" + port,
                "s3.path.style.access", "true",
                "s3.path-style-access", "true",
                "s3.access-key", "access",
                "s3.secret-key", "secret",
                "s3.use-instance-credentials", "false");
    }

    /** The bytes of the objects whose key starts with the given folder. */
    long bytesIn(String folder) {
        return FileUtils.sizeOfDirectory(bucket.resolve(folder).toFile());
    }

    @Override
    public void close() {
        server.close();
    }
}
