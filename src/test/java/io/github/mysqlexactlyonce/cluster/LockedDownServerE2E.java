package io.github.mysqlexactlyonce.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.util.ExceptionUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An account that must use TLS, logs in with caching_sha2_password and may change rows of one table only. */
class LockedDownServerE2E {
    @TempDir
    static Path folder;

    private static Certificate certificate;
    private static MySqlServer server;

    @BeforeAll
    static void startServer() throws Exception {
        certificate = new Certificate(folder.resolve("genuine"));
        server = MySqlServer.startLocal("8.4", certificate.serverFlags());
        server.execute(
                "CREATE DATABASE shop",
                "CREATE TABLE shop.t (id INT PRIMARY KEY, name VARCHAR(10))",
                "CREATE USER flink IDENTIFIED WITH caching_sha2_password BY 'secret' REQUIRE SSL",
                "GRANT SELECT, INSERT, UPDATE, DELETE ON shop.t TO flink");
    }

    @AfterAll
    static void stopServer() {
        server.close();
    }

    @Test
    void writesAndReadsOnceADbaHasRunWhatTheErrorPrints() throws Exception {
        try (FlinkJob flink = flinkAt("127.0.0.1", certificate)) {
            String refusal = ExceptionUtils.stringifyException(catchThrowable(() -> flink.write("t", "+I 1|a")));
            Matcher remedy = Pattern.compile("(?s)Have this run:\\s*(CREATE TABLE.*?;\\s*GRANT.*?;)")
                    .matcher(refusal);
            assertThat(remedy.find()).as(refusal).isTrue();
            server.execute(ScriptProgram.statements(remedy.group(1)));

            flink.write("t", "+I 1|a", "+I 2|b", "+U 1|c", "-D 2|b");

            assertThat(flink.select("SELECT * FROM t")).containsExactly("1|c");
        }
    }

    @Test
    void anotherCertificateFailsAtOnce() throws Exception {
        try (FlinkJob flink = flinkAt("127.0.0.1", new Certificate(folder.resolve("other")))) {
            assertThatThrownBy(() -> flink.write("t", "+I 3|x")).hasStackTraceContaining("CertPathValidatorException");
        }
    }

    @Test
    void hostThatTheCertificateDoesNotNameFailsAtOnce() {
        try (FlinkJob flink = flinkAt("localhost", certificate)) {
            assertThatThrownBy(() -> flink.write("t", "+I 3|x"))
                    .hasStackTraceContaining("Server identity verification failed");
        }
    }

    private static FlinkJob flinkAt(String host, Certificate trusted) {
        Map<String, String> options = new HashMap<>(trusted.verifyingOptions());
        options.putAll(Map.of(
                "connector", "mysql-exactly-once",
                "url", "jdbc:mysql://" + host + ":" + server.port() + "/shop",
                "table-name", "t",
                "username", "flink",
                "password", "secret",
                // A failure that is retried outlasts the test's patience.
                "connection.max-retry-timeout", "1 h"));
        FlinkJob flink = FlinkJob.streaming();
        flink.declare("t", "id INT PRIMARY KEY NOT ENFORCED, name STRING", options);
        return flink;
    }
}
