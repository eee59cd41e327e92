package io.github.mysqlexactlyonce.target.encoding;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.MergeRules;
import io.github.mysqlexactlyonce.mysql.Access;
import io.github.mysqlexactlyonce.mysql.ConnectionOptions;
import io.github.mysqlexactlyonce.mysql.ConnectionPool;
import io.github.mysqlexactlyonce.mysql.schema.DefinitionReader;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.io.IOException;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two keys get the same sort key exactly if MySQL holds them equal. */
class SortKeysITCase {
    private static final List<String> PIECES = List.of(
            ("a,A,aa,Aa,\u00e5,\u00e4,ae,a\u0308,c,h,ch,CH,cH,ll,l,n,\u00f1,n\u0303,ss,\u00df,i,I,\u0131,\u0130,ccs,cscs,"
                            + "d\u017e,\u01c6,\u0439,\u0438\u0306,\u0438, ,\u00a0,\u0001,\0,?,-,\u4e2d,\u6587,\u30ab,\u304b,\u30fc,"
                            + "\uac00,\u1100\u1161,\u0e40,\u0e01,\u00a5,\\,\ud83d\ude80,\ud83d\ude00")
                    .split(","));

    private final TestDatabase database = MySqlServer.shared().newDatabase();
    private final ConnectionPool pool = new ConnectionPool(
            new ConnectionOptions(
                    database.url(), database.username(), database.password(), Map.of(), Duration.ofSeconds(20)),
            Access.WRITE,
            1);

    @AfterEach
    void close() {
        pool.close();
        database.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "utf8mb4_0900_ai_ci",
                "utf8mb4_0900_as_cs",
                "utf8mb4_0900_bin",
                "utf8mb4_bin",
                "utf8mb4_general_ci",
                "utf8mb4_unicode_ci",
                "utf8mb4_da_0900_ai_ci",
                "utf8mb4_hu_0900_as_cs",
                "utf8mb3_spanish2_ci",
                "latin1_german2_ci",
                "latin2_czech_cs",
                "sjis_bin",
                "ucs2_general_ci"
            })
    void commonAndAwkwardCollations(String collation) throws Exception {
        assertThat(disagreements("CHAR(9)", collation)).isEmpty();
        assertThat(disagreements("VARCHAR(9)", collation)).isEmpty();
    }

    @Test
    @Tag("slow")
    void everyCollation() throws Exception {
        List<String> found = new ArrayList<>();
        for (String collation : database.rows(
                "SELECT collation_name FROM information_schema.collations WHERE collation_name <> 'binary'")) {
            disagreements("VARCHAR(9)", collation).stream().limit(2).forEach(found::add);
        }
        assertThat(found).isEmpty();
    }

    private List<String> disagreements(String type, String collation) throws Exception {
        List<String> keys = new ArrayList<>(PIECES);
        Random random = new Random(1);
        for (int i = 0; i < 400; i++) {
            keys.add(PIECES.get(random.nextInt(PIECES.size())) + PIECES.get(random.nextInt(PIECES.size())));
        }
        // Without strictness, a character that the column lacks is stored as a question mark.
        database.execute(
                "DROP TABLE IF EXISTS t, spellings",
                "CREATE TABLE t (k " + type + " COLLATE " + collation + " PRIMARY KEY, n INT)",
                "CREATE TABLE spellings (n INT, k " + type + " COLLATE " + collation
                        + ", given TEXT COLLATE utf8mb4_bin)",
                IntStream.range(0, keys.size())
                        .mapToObj(n -> String.format("(%d, %2$s, %2$s)", n, Sql.string(keys.get(n))))
                        .collect(joining(",", "INSERT IGNORE INTO spellings VALUES ", "")),
                "DELETE FROM spellings WHERE CHAR_LENGTH(REPLACE(k, '?', 'xx')) - CHAR_LENGTH(k) > CHAR_LENGTH(REPLACE(given, '?', 'xx')) - CHAR_LENGTH(given)",
                "INSERT IGNORE INTO t SELECT k, n FROM spellings ORDER BY n");
        List<Change> changes = encode(keys);
        List<String> found = new ArrayList<>();
        List<String> pairs =
                database.rows("SELECT s.n, t.n FROM spellings s STRAIGHT_JOIN t FORCE INDEX (PRIMARY) ON t.k = s.k");
        assertThat(pairs).hasSizeGreaterThan(50);
        for (String pair : pairs) {
            int[] sides =
                    Stream.of(pair.split("\\|", -1)).mapToInt(Integer::parseInt).toArray();
            int ours = IntStream.range(0, keys.size())
                    .filter(other -> changes.get(other).compareSortKey(changes.get(sides[0])) == 0)
                    .findFirst()
                    .orElseThrow();
            if (ours != sides[1]) {
                found.add(String.format(
                        "%s %s: %s is %s to MySQL, but %s to us%n",
                        type, collation, codes(keys.get(sides[0])), codes(keys.get(sides[1])), codes(keys.get(ours))));
            }
        }
        return found;
    }

    private List<Change> encode(List<String> keys) throws IOException {
        InputFields fields = new InputFields(
                RowType.of(new LogicalType[] {VarCharType.STRING_TYPE}, new String[] {"k"}),
                List.of(0),
                InputFields.NO_OPERATION,
                ZoneOffset.UTC);
        Binding binding = new Binding(
                fields.layout(List.of(0), new MergeRules(Set.of(), false, MergeRules.NO_VERSION)),
                pool.withSession(session -> DefinitionReader.require(session, new TableName(database.name(), "t"))),
                ColumnMapping.NONE);
        RowEncoder encoder = new RowEncoder(fields, binding, pool::withSession);
        List<Change> changes = new ArrayList<>();
        for (String key : keys) {
            changes.add(encoder.encode(GenericRowData.of(StringData.fromString(key)), Change.Kind.UPSERT)
                    .copy());
        }
        return encoder.withSortKeys(changes);
    }

    private static List<String> codes(String key) {
        return key.codePoints().mapToObj(Integer::toHexString).collect(toList());
    }
}
