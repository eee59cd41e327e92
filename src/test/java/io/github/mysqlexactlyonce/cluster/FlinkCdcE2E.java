package io.github.mysqlexactlyonce.cluster;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.pipeline.WiredProgram;
import io.github.mysqlexactlyonce.testing.Downloads;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** The bundle as the sink of the Flink CDC releases that run on Flink 1.20. */
class FlinkCdcE2E {
    private static final String SHOP =
            "CREATE TABLE customers (id INT AUTO_INCREMENT PRIMARY KEY, email VARCHAR(40) UNIQUE);"
                    + "CREATE TABLE orders (id INT PRIMARY KEY, customer INT NOT NULL, amount DECIMAL(10,2),"
                    + " FOREIGN KEY (customer) REFERENCES customers (id) ON DELETE CASCADE ON UPDATE CASCADE);"
                    + "CREATE TABLE kinds (id INT PRIMARY KEY)";

    /** Each type with a value that is hard for it, and what a table that the sink creates shows if that is another. */
    private static final String[][] TYPES = {
        {"TINYINT", "-128"},
        {"TINYINT UNSIGNED", "255"},
        {"BOOLEAN", "TRUE"},
        {"SMALLINT UNSIGNED", "65535"},
        {"MEDIUMINT", "-8388608"},
        {"INT UNSIGNED", "4294967295"},
        {"BIGINT", "-9223372036854775808"},
        {"BIGINT UNSIGNED", "18446744073709551615"},
        {"DECIMAL(10,2)", "-12.49"},
        {"DECIMAL(38,10)", "1234567890123456789012345678.0123456789"},
        {"DECIMAL(65,30)", "12345678901234567890123456789012345.123456789012345678901234567890"},
        {"FLOAT", "123.99"},
        {"DOUBLE", "1.7976931348623157e308"},
        {"YEAR", "2155"},
        {"BIT(1)", "b'1'", "1"},
        {"BIT(12)", "0x0102", "\2\1"},
        {"BIT(64)", "0x0102030405060708", "\10\7\6\5\4\3\2\1"},
        {"CHAR(3)", "'a'"},
        {"VARCHAR(20)", "'O''B \\\\ 张😀 '"},
        {"TEXT", "REPEAT('é', 999)"},
        {"ENUM('s','l')", "'l'"},
        {"SET('a','b','a long member')", "'a,a long member'"},
        {"SET('a','b')", "'b'"},
        {"SET('a')", "''"},
        {"BINARY(3)", "'a'"},
        {"VARBINARY(3)", "0x000100"},
        {"BLOB", "0x005c27"},
        {"DATE", "'1000-01-01'"},
        {"TIME(3)", "'23:59:59.999'"},
        {"TIME", "'100:00:01'"},
        {"TIME", "'-01:02:03'"},
        {"DATETIME(6)", "'9999-12-31 23:59:59.999999'"},
        {"TIMESTAMP(6) NULL", "'2024-11-03 05:30:00.000001'"},
        {"JSON", "'{\"a\": [1, 2.5, \"é\", null], \"b\": 12345678901234567890}'", "{"},
        {"POINT SRID 4326", "ST_GeomFromText('POINT(52.520008 13.404954)', 4326)", "{"},
        {"POLYGON", "ST_GeomFromText('POLYGON((0 0,9 0,9 9,0 0),(5 1,8 7,8 1,5 1))')", "{"},
        {"MULTILINESTRING", "ST_GeomFromText('MULTILINESTRING((0 0,0.1 1e-9),(2 2,3 3))')", "{"},
        {
            "GEOMETRY",
            "ST_GeomFromText('GEOMETRYCOLLECTION(MULTIPOINT(1 1,2 2),LINESTRING(0 0,1 1),MULTIPOLYGON(((0 0,9 0,9 9,0 0)),((20 0,29 0,29 9,20 0))))')",
            "{"
        }
    };

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    /** Follows docs/copying-a-database.md as it stands, but for its addresses. */
    @Test
    void aYamlPipelineMakesACheckedCopyWithEveryType() throws Exception {
        try (var source = MySqlServer.startLocal("8.0", "--default-time-zone=+00:00");
                var target = MySqlServer.startLocal("8.0", "--default-time-zone=+00:00")) {
            source.execute(("CREATE DATABASE shop CHARACTER SET utf8mb4; USE shop;" + SHOP).split(";"));
            source.execute(
                    IntStream.range(0, TYPES.length)
                            .mapToObj(i -> "ADD c" + i + " " + TYPES[i][0])
                            .collect(joining(", ", "ALTER TABLE shop.kinds ", "")),
                    "SET sql_mode = 'NO_AUTO_VALUE_ON_ZERO'",
                    "INSERT INTO shop.customers VALUES (0, 'nobody'), (1, 'ann'), (2, 'bob')",
                    "INSERT INTO shop.orders VALUES (1, 0, 1), (2, 1, 2), (3, 2, 3)",
                    insertKinds("kinds", 1));
            source.execute(ScriptProgram.statements(blocks("sql").get(0)));
            target.execute(ScriptProgram.statements(blocks("sql").get(1)));
            dumpDefinitions(source, target);
            source.execute("CREATE TABLE shop.created LIKE shop.kinds", insertKinds("created", 1));

            String check = blocks("sql").get(2).strip();
            Callable<Boolean> isCopied = () -> target.rows(check).equals(source.rows(check));
            try (Child job = start(source, target)) {
                job.await(isCopied);
                source.execute(
                        "UPDATE shop.customers SET id = 7 WHERE id = 1",
                        "DELETE FROM shop.customers WHERE id = 2",
                        "ALTER TABLE shop.customers ADD tier VARCHAR(9) NOT NULL DEFAULT 'it''s new' AFTER id",
                        "ALTER TABLE shop.orders CHANGE amount total DECIMAL(14,4)",
                        "INSERT INTO shop.orders VALUES (4, 7, 0.0001)",
                        insertKinds("created", 2),
                        insertKinds("kinds", 2));
                job.await(() -> target.number("SELECT COUNT(*) FROM shop.kinds") == 2);
                assertSameValues(source, target);
                job.await(isCopied);
            }
        }
    }

    @Tag("ci")
    @Test
    void theOperatorsOfRelease35ApplyEachSchemaChangeThroughACrash() throws Exception {
        List<Path> flink = Jars.embeddedFlink("1.20.3");
        flink.addAll(Jars.withDependencies("org.apache.flink:flink-cdc-runtime:3.5.0"));
        try (var db = MySqlServer.shared().newDatabase();
                var job = new Child(
                        folder,
                        "job",
                        Child.java(
                                folder,
                                Child.THIS_JDK,
                                flink,
                                WiredProgram.class.getName(),
                                db.url(),
                                db.username(),
                                db.password(),
                                db.name()))) {
            job.await(() -> db.rows("SHOW TABLES").equals(List.of("flink_sink_ledger", "t"))
                    && db.number("SELECT COUNT(*) FROM t") == 2);
            assertThat(db.rows("SELECT id, b, day, c FROM t"))
                    .containsExactly("2|20|1970-01-02|7", "3|1099511627776|NULL|8");
        }
    }

    private static void assertSameValues(MySqlServer source, MySqlServer target) {
        var all = new org.assertj.core.api.SoftAssertions();
        for (int i = 0; i < TYPES.length; i++) {
            String stored = "SELECT HEX(CAST(c" + i + " AS BINARY)) FROM shop.kinds ORDER BY id";
            all.assertThat(target.rows(stored)).as(TYPES[i][0]).isEqualTo(source.rows(stored));
            String shown = "SELECT CONCAT(c" + i + ") FROM shop.created ORDER BY id";
            if (TYPES[i].length > 2) {
                String start = TYPES[i][2];
                all.assertThat(target.rows(shown))
                        .as(TYPES[i][0])
                        .hasSize(2)
                        .allMatch(value -> value.startsWith(start));
            } else {
                all.assertThat(target.rows(shown)).as("created " + TYPES[i][0]).isEqualTo(source.rows(shown));
            }
        }
        all.assertAll();
    }

    private static String insertKinds(String table, int id) {
        return Stream.of(TYPES)
                .map(type -> type[1])
                .collect(joining(", ", "INSERT INTO shop." + table + " VALUES (" + id + ", ", ")"));
    }

    private void dumpDefinitions(MySqlServer source, MySqlServer target) throws IOException {
        String command = blocks("sh")
                .get(0)
                .replace("-h primary -u root -p", "-h 127.0.0.1 -u root -P " + source.port())
                .replace("-h copy -u root -p", "-h 127.0.0.1 -u root -P " + target.port());
        var shell = new ProcessBuilder("bash", "-eo", "pipefail", "-c", command);
        shell.environment()
                .put(
                        "PATH",
                        Downloads.conda("mysql-client-8.0", "mysql-client=8.0").resolve("bin") + ":"
                                + System.getenv("PATH"));
        new Child(folder, "dump", shell).finish();
    }

    private Child start(MySqlServer source, MySqlServer target) throws IOException {

        List<String> arguments = new ArrayList<>();
        arguments.add(blocks("yaml")
                .get(1)
                .replace("hostname: primary", "hostname: 127.0.0.1")
                .replace("port: 3306", "port: " + source.port())
                .replace("copy:3306", "127.0.0.1:" + target.port()));
        blocks("yaml")
                .get(0)
                .replace("file:///shared/", folder.toUri().toString())
                .lines()
                .forEach(arguments::add);
        return new Child(
                folder,
                "job",
                Child.java(
                        folder,
                        Child.THIS_JDK,
                        Jars.flinkWithCdc(),
                        YamlProgram.class.getName(),
                        arguments.toArray(String[]::new)));
    }

    private static List<String> blocks(String language) throws IOException {
        return Pattern.compile("(?s)```" + language + "\n(.*?)```")
                .matcher(Files.readString(Path.of("docs/copying-a-database.md")))
                .results()
                .map(block -> block.group(1))
                .collect(toList());
    }
}
