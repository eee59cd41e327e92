package io.github.mysqlexactlyonce.cluster;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.testing.Downloads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The bundle under test, and jars from Maven Central that must stay off the tests' own class path. */
final class Jars {
    static final Path BUNDLE = Path.of(System.getProperty("bundle")).toAbsolutePath();
    static final String CDC = "3.2.0";
    static final String FLINK_UNDER_CDC = "1.20.3";
    static final String LOGGER = "org.slf4j:slf4j-simple:1.7.36";
    static final String PLAIN_DRIVER = "com.mysql:mysql-connector-j:8.0.33";

    private static final String NO_DEPENDENCIES =
            "<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>";

    private Jars() {}

    /** Each artifact is written as group:name:version. */
    static List<Path> alone(String... artifacts) throws IOException {
        return resolve(Stream.of(artifacts), NO_DEPENDENCIES);
    }

    static List<Path> withDependencies(String... artifacts) throws IOException {
        return resolve(Stream.of(artifacts), "");
    }

    /** The class path of a test program on an embedded Flink of any version, with the bundle. */
    static List<Path> embeddedFlink(String version) throws IOException {
        Stream<String> flink = Stream.of(
                        "clients",
                        "table-api-java-bridge",
                        "table-runtime",
                        "table-planner-loader",
                        "connector-base",
                        "json")
                .map(module -> "org.apache.flink:flink-" + module + ":" + version);
        List<Path> classpath = new ArrayList<>(resolve(Stream.concat(Stream.of(LOGGER), flink), ""));
        classpath.add(BUNDLE);
        classpath.add(BUNDLE.resolveSibling("test-classes"));
        return classpath;
    }

    /** Flink 1.20 with the last Flink CDC whose YAML parser and MySQL source are on Maven Central. */
    static List<Path> flinkWithCdc() throws IOException {
        List<Path> flink = embeddedFlink(FLINK_UNDER_CDC);
        flink.addAll(withDependencies(
                "org.apache.flink:flink-cdc-cli:" + CDC,
                "org.apache.flink:flink-cdc-composer:" + CDC,
                "org.apache.flink:flink-cdc-pipeline-connector-mysql:" + CDC,
                "mysql:mysql-connector-java:8.0.28"));
        return flink;
    }

    private static List<Path> resolve(Stream<String> artifacts, String exclusions) throws IOException {
        String pom = artifacts
                .map(artifact -> artifact.replaceFirst(
                        "(.*):(.*):(.*)",
                        "<dependency><groupId>$1</groupId><artifactId>$2</artifactId><version>$3</version>" + exclusions
                                + "</dependency>"))
                .collect(joining(
                        "\n",
                        "<project><modelVersion>4.0.0</modelVersion><groupId>tests</groupId><artifactId>jars</artifactId><version>1</version><dependencies>",
                        "</dependencies></project>"));
        Path cached = Downloads.cached("jars-" + Integer.toHexString(pom.hashCode()), folder -> {
            Path file = Files.writeString(Files.createDirectories(folder).resolve("pom.xml"), pom);
            Downloads.run(List.of(
                    "mvn",
                    "-B",
                    "-q",
                    "-f",
                    file.toString(),
                    "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies",
                    "-DincludeScope=runtime"));
        });
        try (Stream<Path> jars = Files.list(cached.resolve("target/dependency"))) {
            return jars.sorted().collect(toList());
        }
    }
}
