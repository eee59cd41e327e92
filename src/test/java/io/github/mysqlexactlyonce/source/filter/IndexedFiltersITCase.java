package io.github.mysqlexactlyonce.source.filter;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.source.BerlinZone;
import io.github.mysqlexactlyonce.source.TableClient;
import io.github.mysqlexactlyonce.source.scan.ReadFixture;
import java.io.IOException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The conditions that only let MySQL use an index lose no row, and do let it. */
class IndexedFiltersITCase extends ReadFixture {
    private static final List<String> PREFIXES = List.of("ann", "c", "Az", "A", "ord-10", "z9", "n-", "1 ");
    private static final List<String> ENDINGS =
            List.of("", "\t", " ", "a", "h", "\u0301", "\uFFFD", "\uFFFF", "😀", "𠮷");

    @Test
    void aPrefixFindsEveryTextThatStartsWithItInEachCollation() throws IOException {
        List<String> collations =
                db.rows("SELECT collation_name FROM information_schema.collations WHERE character_set_name IN"
                        + " ('utf8mb4', 'utf8mb3', 'utf16', 'utf32', 'latin1', 'ascii', 'gbk') AND collation_name RLIKE"
                        + " '_(bin|general_ci|chinese_ci|unicode.*|czech_ci|(cs_)?0900.*)$|latin1'");
        db.execute(
                "CREATE TABLE t ("
                        + collations.stream()
                                .map(name -> String.format("`%1$s` VARCHAR(20) COLLATE %1$s", name))
                                .collect(joining(", "))
                        + ")",
                "INSERT IGNORE INTO t VALUES "
                        + PREFIXES.stream()
                                .flatMap(prefix -> ENDINGS.stream().map(ending -> Sql.string(prefix + ending)))
                                .map(text ->
                                        "(" + String.join(", ", Collections.nCopies(collations.size(), text)) + ")")
                                .collect(joining(", ")));

        try (var client = new TableClient(
                read(collations.stream().map(name -> name + " STRING").collect(joining(", ")), db.url()))) {
            for (String name : collations) {
                for (String prefix : PREFIXES) {

                    long found = client.call((session, table) -> session.queryOne(
                            table.select(
                                    List.of("COUNT(*)"), new Comparisons(table.field(name)).like(prefix + "%", false)),
                            row -> row.getLong(1)));
                    long expected = PREFIXES.stream()
                                    .filter(other -> other.startsWith(prefix))
                                    .count()
                            * ENDINGS.size();
                    assertThat(found).as("%s in %s", prefix, name).isEqualTo(expected);
                }
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"utf8mb4_bin", "utf8mb4_unicode_ci", "utf8mb4_0900_ai_ci"})
    void aPrefixUsesTheIndex(String collation) throws IOException {
        db.execute("CREATE TABLE t (v VARCHAR(20) COLLATE " + collation + ", pad INT, KEY (v))");
        fill(900, "CONCAT('z', n), 0");
        db.execute("INSERT INTO t (v) VALUES ('ann'), ('ann😀'), ('ann\t'), ('Ann')", "ANALYZE TABLE t");

        assertFindsByIndex("STRING", column -> column.like("ann%", false), 3);
    }

    @ParameterizedTest
    @ValueSource(longs = {1729989000, 1729992600, 1711846800, 1711845000, 1729900800})
    void anInstantUsesTheIndexAndFindsOnlyItself(long second) throws IOException {
        createHalfHours();
        assertFindsByIndex(
                "TIMESTAMP_LTZ(0)", column -> column.compare(Operator.EQUAL, Instant.ofEpochSecond(second)), 1);
    }

    @ParameterizedTest
    @CsvSource({
        "2024-10-27T02:30, 2",
        "2024-10-27T03:00, 1",
        "2024-03-31T02:30, 0",
        "9999-01-01T00:00, 0",
        "1970-01-01T00:00, 0"
    })
    void aWallClockUsesTheIndexAndFindsEachOfItsInstants(LocalDateTime time, int expected) throws IOException {
        createHalfHours();
        assertFindsByIndex("TIMESTAMP(0)", column -> column.compare(Operator.EQUAL, time), expected);
    }

    @Test
    void aViewsComputedTextCanBeCompared() throws Exception {
        db.execute(
                "SET NAMES utf8mb4 COLLATE utf8mb4_0900_ai_ci",
                "CREATE TABLE b (id INT)",
                "INSERT INTO b VALUES (1), (2)",
                "CREATE VIEW t AS SELECT id, IF(id = 1, 'open', 'done') AS state FROM b");

        assertThat(select("id INT, state STRING", "SELECT id FROM t WHERE state = 'open' OR state LIKE 'op%'"))
                .containsExactly("1");
    }

    private void createHalfHours() {
        db.execute("CREATE TABLE t (v TIMESTAMP, pad INT, KEY (v))");
        fill(1000, "CONCAT(IF(n < 500, '2024-03-28', '2024-10-24') + INTERVAL n % 500 * 30 MINUTE, '+00:00'), 0");
        db.execute("ANALYZE TABLE t");
    }

    private void assertFindsByIndex(String type, Function<Comparisons, String> condition, int expected)
            throws IOException {
        try (var client = new TableClient(read("v " + type, BerlinZone.in(db.url())))) {
            client.call((session, table) -> {
                String query = table.select(List.of("pad"), condition.apply(new Comparisons(table.field("v"))));
                assertThat(session.query(query, row -> true)).hasSize(expected);
                long examined = session.queryOne("EXPLAIN FORMAT=TRADITIONAL " + query, row -> row.getLong("rows"));
                assertThat(examined).isLessThan(20);
                return true;
            });
        }
    }
}
