package io.github.mysqlexactlyonce;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.mysqlexactlyonce.sink.MySqlSink;
import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.sql.Driver;
import java.sql.DriverManager;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The packaged bundle can share Flink's lib folder with any other jar, and needs none of them. */
class BundleIT {
    private static final Path BUNDLE = Path.of(System.getProperty("bundle"));
    private static final String SHADED = "io.github.mysqlexactlyonce.shaded.";

    /** Each file's bytes, one to a character. */
    private static final Map<String, String> files = new TreeMap<>();

    @BeforeAll
    static void readBundle() throws IOException {
        try (var jar = new ZipFile(BUNDLE.toFile())) {
            for (ZipEntry entry : jar.stream().filter(e -> !e.isDirectory()).collect(toList())) {
                files.put(entry.getName(), new String(jar.getInputStream(entry).readAllBytes(), ISO_8859_1));
            }
        }
    }

    @Test
    void everyFileIsInOurPackageOrIsMetadata() {
        assertThat(names("(?!io/github/mysqlexactlyonce/|META-INF/).*")).isEmpty();
        assertThat(names("META-INF/.*\\.class")).isEmpty();
    }

    @Test
    void noClassNamesALibraryByItsOriginalPackage() {
        // A name in quotes is part of a message.
        Pattern original = Pattern.compile("(?<!shaded[./]|')com[./](mysql|zaxxer|fasterxml)[./]");
        assertThat(names(".*\\.class"))
                .isNotEmpty()
                .filteredOn(name -> original.matcher(files.get(name)).find())
                .isEmpty();
    }

    @Test
    void everyClassRunsOnJava11() {
        int majorVersionAt = 7;
        assertThat(names(".*\\.class"))
                .filteredOn(name -> files.get(name).charAt(majorVersionAt) > 55)
                .isEmpty();
    }

    @Test
    void registersNoDriver() {
        assertThat(names("META-INF/services/(?!org\\.apache\\.flink\\.).*")).isEmpty();
        assertThat(names(".*\\.class"))
                .filteredOn(name -> files.get(name).contains("\0\016registerDriver"))
                .isEmpty();
    }

    @Test
    void carriesTheLicenceOfAllThatItHolds() {
        List<String> libraries = names("io/github/mysqlexactlyonce/shaded/.*").stream()
                .map(name -> name.split("/", -1)[5])
                .distinct()
                .collect(toList());
        assertThat(libraries).as("libraries that NOTICE covers").containsOnly("mysql", "zaxxer", "fasterxml");
        assertThat(files.get("META-INF/NOTICE"))
                .contains("MySQL Connector/J", "HikariCP", "Jackson JSON processor")
                .doesNotContain("${");
        assertThat(files.get("META-INF/LICENSE")).contains("Apache License");
        assertThat(files.get("META-INF/mysql-connector-j-LICENSE"))
                .contains("GNU GENERAL PUBLIC LICENSE", "The Universal FOSS Exception, Version 1.0");
        assertThat(files).containsKeys("META-INF/FastDoubleParser-LICENSE", "META-INF/Schubfach-LICENSE");
    }

    /** TLS settings, presets, zone names and messages are resources that the driver loads by name. */
    @Test
    void theDriverFindsItsResourcesWithNothingElseOnTheClassPath() throws Exception {
        URL[] bundleAlone = {BUNDLE.toUri().toURL()};
        try (var loader = new URLClassLoader(bundleAlone, ClassLoader.getPlatformClassLoader());
                var db = MySqlServer.shared().newDatabase()) {
            Driver driver = loader.loadClass(SHADED + "com.mysql.cj.jdbc.NonRegisteringDriver")
                    .asSubclass(Driver.class)
                    .getConstructor()
                    .newInstance();
            var settings = new Properties();
            settings.putAll(Map.of(
                    "user",
                    db.username(),
                    "password",
                    db.password(),
                    "sslMode",
                    "REQUIRED",
                    "useConfigs",
                    "maxPerformance"));
            try (var connection = driver.connect(db.url(), settings);
                    var cipher = connection.createStatement().executeQuery("SHOW STATUS LIKE 'Ssl_cipher'")) {
                assertThatThrownBy(() -> cipher.getString(2)).hasMessage("Before start of result set");
                cipher.next();
                assertThat(cipher.getString(2)).isNotEmpty();
            }
            Class<?> interceptor = loader.loadClass(SHADED + "com.mysql.cj.exceptions.ExceptionInterceptor");
            Object zone = loader.loadClass(SHADED + "com.mysql.cj.util.TimeUtil")
                    .getMethod("getCanonicalTimeZone", String.class, interceptor)
                    .invoke(null, "Romance Standard Time", null);
            assertThat(zone).isEqualTo("Europe/Paris");
        }
    }

    @Test
    void writesThroughTheBundleBesideAPlainDriver() throws Exception {
        assertThat(MySqlSink.class
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .toURI())
                .isEqualTo(BUNDLE.toUri());
        try (var db = MySqlServer.shared().newDatabase();
                var job = FlinkJob.streaming()) {
            db.execute("CREATE TABLE t (id BIGINT PRIMARY KEY, pair JSON)");
            Map<String, String> options = db.options("t");
            options.put("driver", "com.mysql.cj.jdbc.Driver");
            options.put("url", db.url() + "&logger=com.mysql.cj.log.NullLogger");
            options.put("properties.socketFactory", "com.mysql.cj.protocol.StandardSocketFactory");
            job.declare("t", "id BIGINT PRIMARY KEY NOT ENFORCED, pair ARRAY<BIGINT>", options);
            job.declareNumbers("numbers", 10_000, 0);
            job.run("INSERT INTO t SELECT n, ARRAY[n, n + 1] FROM numbers");

            assertThat(db.number("SELECT COUNT(*) FROM t WHERE pair = JSON_ARRAY(id, id + 1)"))
                    .isEqualTo(10_000);
        }
        assertThat(DriverManager.drivers())
                .noneMatch(driver -> driver.getClass().getName().startsWith(SHADED));
    }

    private static List<String> names(String pattern) {
        return files.keySet().stream().filter(name -> name.matches(pattern)).collect(toList());
    }
}
