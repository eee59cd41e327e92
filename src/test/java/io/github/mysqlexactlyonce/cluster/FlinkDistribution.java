package io.github.mysqlexactlyonce.cluster;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.testing.Downloads;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** A private copy of Flink as users download it, put together from conda-forge's parts. */
final class FlinkDistribution {
    static final String VERSION = "2.2.0";
    static final String VERSION_1 = "1.20.1";

    /** The nearest scripts that conda-forge has. */
    private static final Map<String, String> SCRIPTS = Map.of(VERSION, "2.1.0", VERSION_1, "1.20.0");

    private final Path home;
    private final String javaOptions;

    FlinkDistribution(Path home) throws IOException {
        this(home, VERSION);
    }

    FlinkDistribution(Path home, String version) throws IOException {
        this.home = home;
        Path libraries = unpacked("apache-flink-libraries", version);
        Path scripts = unpacked("apache-flink", SCRIPTS.get(version));
        for (Path part : List.of(scripts.resolve("bin"), scripts.resolve("conf"), libraries.resolve("bin"))) {
            FileUtils.copyDirectoryToDirectory(part.toFile(), home.toFile());
        }
        for (File script : home.resolve("bin").toFile().listFiles()) {
            script.setExecutable(true);
        }
        for (String folder : List.of("lib", "opt")) {
            try (Stream<Path> jars = Files.list(libraries.resolve(folder))) {
                add(folder, jars.collect(toList()));
            }
        }
        add("opt", Jars.alone("org.apache.flink:flink-sql-gateway:" + version));
        Files.createDirectories(home.resolve("log"));
        javaOptions = Files.readAllLines(configFile()).stream()
                .map(String::strip)
                .filter(line -> line.startsWith("all: "))
                .findFirst()
                .orElseThrow()
                .substring("all: ".length());
    }

    Path home() {
        return home;
    }

    void add(String folder, List<Path> jars) throws IOException {
        Path target = Files.createDirectories(home.resolve(folder));
        for (Path jar : jars) {
            Files.copy(jar, target.resolve(jar.getFileName()));
        }
    }

    void configure(Map<String, String> settings) throws IOException {
        Map<String, String> all = new TreeMap<>(settings);
        all.put("env.java.opts.all", javaOptions + " " + String.join(" ", Child.LIGHT_JVM));
        all.put("env.pid.dir", home.toString());
        all.put("io.tmp.dirs", Files.createDirectories(home.resolve("tmp")).toString());
        Files.write(
                configFile(),
                all.entrySet().stream()
                        .map(setting -> setting.getKey() + ": " + setting.getValue())
                        .collect(toList()));
    }

    ProcessBuilder script(String name, String... arguments) {
        var builder = new ProcessBuilder(home.resolve("bin").resolve(name).toString());
        builder.command().addAll(List.of(arguments));
        builder.environment().put("JAVA_HOME", Child.THIS_JDK.toString());
        // An S3 plugin must not ask the network who or where it is.
        builder.environment().putAll(Map.of("AWS_EC2_METADATA_DISABLED", "true", "AWS_REGION", "us-east-1"));
        return builder;
    }

    private Path configFile() {
        return home.resolve("conf/config.yaml");
    }

    private static Path unpacked(String name, String version) throws IOException {
        Path prefix = Downloads.conda(name + "-" + version, "--no-deps", name + "=" + version);
        try (Stream<Path> found = Files.find(prefix, 4, (path, attributes) -> path.endsWith("pyflink"))) {
            return found.findFirst().orElseThrow();
        }
    }
}
