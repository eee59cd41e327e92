package io.github.mysqlexactlyonce.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.mysqlexactlyonce.source.BerlinZone;
import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.ServerKind;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Values that MySQL 8, MySQL 5.7 and MariaDB each treat in their own way. */
@Tag("ci")
class ServerDifferencesITCase extends SinkCase {
    /** Both are 02:30 on 27 October 2024 in Berlin. */
    private static final List<String> REPEATED = List.of("1729989000", "1729992600");

    private static final String INSTANTS = "id INT, ts TIMESTAMP_LTZ(3), v INT, PRIMARY KEY (id) NOT ENFORCED";
    private static final boolean IS_MYSQL_8 = MySqlServer.chosenKind() == ServerKind.MYSQL_8;

    @Test
    void anInstantIsStoredAsItIsOrRefusedWithARemedy() throws Exception {
        db.execute("CREATE TABLE t (id INT PRIMARY KEY, ts TIMESTAMP(3) NULL, v INT)");
        String insert = "INSERT INTO t VALUES " + row(1, REPEATED.get(0) + "000") + ", "
                + row(2, REPEATED.get(1) + "000")
                // Both are beyond the range of TIMESTAMP, but their clocks in UTC would be within it in some zone.
                + ", " + row(3, "0") + ", " + row(4, "2147483648000");
        String stored = "SELECT FLOOR(UNIX_TIMESTAMP(ts)) FROM t ORDER BY id";

        write(insert, "url", BerlinZone.in(db.url()), "sink.dead-letter-table", "rejected");

        assertThat(db.rows(stored)).isEqualTo(IS_MYSQL_8 ? REPEATED : REPEATED.subList(0, 1));
        assertThat(db.rows("SELECT error FROM rejected"))
                .hasSize(IS_MYSQL_8 ? 2 : 3)
                .filteredOn(error -> error.contains("id=2")
                        && error.contains("ts TIMESTAMP(3)")
                        && error.contains("time_zone='%2B00:00'"))
                .hasSize(IS_MYSQL_8 ? 0 : 1);

        write(insert, "url", db.url() + "&sessionVariables=time_zone='%2B00:00'", "sink.dead-letter-table", "rejected");

        assertThat(db.rows(stored)).isEqualTo(REPEATED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"NULL", "NOT NULL DEFAULT '2000-01-01'"})
    void anUpdateThatLeavesAnInstantAloneDoesNotMoveIt(String attributes) throws Exception {
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, ts TIMESTAMP(3) " + attributes + ", v INT)",
                "SET time_zone = '+00:00'",
                "INSERT INTO t VALUES (1, '2024-10-27 00:30:00', 0), (2, '2024-10-27 01:30:00', 0)");

        write(
                "INSERT INTO t VALUES " + row(1, "CAST(NULL AS BIGINT)") + ", " + row(2, "CAST(NULL AS BIGINT)"),
                "url",
                BerlinZone.in(db.url()),
                "sink.ignore-null-when-update",
                "true");

        assertThat(db.rows("SELECT FLOOR(UNIX_TIMESTAMP(ts)) FROM t WHERE v = 1 ORDER BY id"))
                .isEqualTo(REPEATED);
    }

    @Test
    void aTriggerDoesNotLetNullIntoAColumnThatTakesNone() throws Exception {
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, v INT NOT NULL)",
                "INSERT INTO t VALUES (1, 7)",
                "CREATE TRIGGER i BEFORE INSERT ON t FOR EACH ROW SET NEW.v = ABS(NEW.v)",
                "CREATE TRIGGER u BEFORE UPDATE ON t FOR EACH ROW SET NEW.v = ABS(NEW.v)");
        try (FlinkJob job = FlinkJob.batch()) {
            job.declare(
                    "t",
                    "id INT, v INT, PRIMARY KEY (id) NOT ENFORCED",
                    db.options("t", "sink.dead-letter-table", "rejected"));
            job.write("t", "+I 1|NULL");
        }

        assertThat(db.rows("SELECT v, (SELECT COUNT(*) FROM rejected) FROM t")).containsExactly("7|1");
    }

    @Test
    void aCreatedTableTellsKeysApartAsFlinkDoes() throws Exception {
        try (FlinkJob job = FlinkJob.batch()) {
            job.declare(
                    "t",
                    "k STRING, v INT, PRIMARY KEY (k) NOT ENFORCED",
                    db.options("t", "sink.schema-change", "evolve"));
            job.write("t", "+I a|1", "+I A|2", "+I a |3", "+I \u00e1|4");

            assertThat(job.select("SELECT * FROM t")).containsExactlyInAnyOrder("a|1", "A|2", "a |3", "\u00e1|4");
        }
    }

    @Test
    void aCreatedTimestampDoesNotChangeByItself() throws Exception {
        try (FlinkJob job = FlinkJob.batch()) {
            job.declare(
                    "t",
                    "a TIMESTAMP_LTZ(3) NOT NULL, b TIMESTAMP_LTZ(0) NOT NULL, v INT",
                    db.options("t", "sink.schema-change", "evolve"));
            job.run("INSERT INTO t VALUES (TO_TIMESTAMP_LTZ(86400000, 3), TO_TIMESTAMP_LTZ(86400000, 3), 1)");
        }
        db.execute("UPDATE t SET v = 2");

        assertThat(db.rows("SELECT UNIX_TIMESTAMP(a), UNIX_TIMESTAMP(b) FROM t"))
                .containsExactly("86400.000|86400");
    }

    @Test
    void theTypesOfMariaDbTravelAsText() throws Exception {
        assumeTrue(MySqlServer.chosenKind() == ServerKind.MARIADB);
        String id = "123e4567-e89b-12d3-a456-426655440000";
        db.execute("CREATE TABLE t (k UUID PRIMARY KEY, ip INET6, j JSON)", "INSERT INTO t (k) VALUES ('" + id + "')");
        try (FlinkJob job = FlinkJob.batch()) {
            job.declare("t", "k STRING, ip STRING, j BOOLEAN, PRIMARY KEY (k) NOT ENFORCED", db.options("t"));
            job.run("INSERT INTO t VALUES ('" + id + "', '::1', TRUE)");

            assertThat(db.rows("SELECT j FROM t")).containsExactly("true");
            assertThat(job.select("SELECT * FROM t WHERE k LIKE '123e%' AND ip = '::1'"))
                    .containsExactly(id + "|::1|true");
        }
    }

    private static String row(int id, String millis) {
        return "(" + id + ", TO_TIMESTAMP_LTZ(" + millis + ", 3), 1)";
    }

    private void write(String insert, String... options) throws Exception {
        try (FlinkJob job = FlinkJob.batch()) {
            job.declare("t", INSTANTS, db.options("t", options));
            job.run(insert);
        }
    }
}
