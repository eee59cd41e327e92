package io.github.mysqlexactlyonce.sink;

import static java.util.stream.Collectors.toList;
import static org.apache.flink.table.api.DataTypes.BIGINT;
import static org.apache.flink.table.api.DataTypes.FIELD;
import static org.apache.flink.table.api.DataTypes.INT;
import static org.apache.flink.table.api.DataTypes.ROW;
import static org.apache.flink.table.api.DataTypes.STRING;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.sink.changelog.ChangelogSource;
import io.github.mysqlexactlyonce.sink.changelog.Rules;
import io.github.mysqlexactlyonce.sink.changelog.TableKind;
import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import io.github.mysqlexactlyonce.target.encoding.InputFields;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.AfterFailureMode;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.AfterContainer;
import net.jqwik.api.lifecycle.BeforeContainer;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;
import org.apache.flink.util.FileUtils;
import org.assertj.core.api.Assertions;

/**
 * Random changelogs, cut into random checkpoints, segments and transactions and committed through crashes, leave the
 * same table as the same changes applied one statement at a time.
 */
@PropertyDefaults(
        shrinking = ShrinkingMode.OFF,
        edgeCases = EdgeCasesMode.NONE,
        afterFailure = AfterFailureMode.PREVIOUS_SEED)
class ChangelogPropertyITCase {
    private static TestDatabase database;
    private static Path journal;

    @BeforeContainer
    static void start() throws IOException {
        database = MySqlServer.shared().newDatabase();
        journal = Files.createTempDirectory("journal");
    }

    @AfterContainer
    static void stop() throws IOException {
        database.close();
        FileUtils.deleteDirectory(journal.toFile());
    }

    @Property(tries = 6, seed = "1")
    void everyKindOfTable(@ForAll("seeds") long seed) throws Exception {
        for (TableKind kind : TableKind.values()) {
            check(kind, new Rules(false, false, false, false, seed % 3 == 0), seed);
        }
    }

    @Property(tries = 5, seed = "2")
    void everyCombinationOfMergeRules(@ForAll("seeds") long seed) throws Exception {
        List<TableKind> kinds = Arrays.stream(TableKind.values())
                .filter(kind -> !kind.key().isEmpty())
                .collect(toList());
        Random random = new Random(seed);
        for (int bits = 1; bits < 32; bits++) {
            Rules rules = new Rules((bits & 1) > 0, (bits & 2) > 0, (bits & 4) > 0, (bits & 8) > 0, (bits & 16) > 0);
            check(kinds.get(random.nextInt(kinds.size())), rules, random.nextLong());
        }
    }

    @Example
    void aRowThatIsDeletedLaterKeepsNoUniqueValueFromOneThatStays() throws Exception {
        check(TableKind.TREE_THAT_COULD_CASCADE, new Rules(false, false, false, false, true), -7625416898781332247L);
    }

    @Provide
    Arbitrary<Long> seeds() {
        return Arbitraries.randomValue(Random::nextLong);
    }

    private static void check(TableKind kind, Rules rules, long seed) throws Exception {
        database.execute(
                "DROP TABLE IF EXISTS t, reference, rejected", kind.ddl("t", false), kind.ddl("reference", true));
        Random random = new Random(seed);
        List<String> log = new ArrayList<>();
        try (Connection connection = database.connect();
                Statement both = connection.createStatement();
                SinkParts sink = SinkParts.disturbed(spec(kind, rules), journal, random)) {
            connection.setAutoCommit(false);
            ChangelogSource source = new ChangelogSource(connection, kind, rules, random);
            for (int checkpoint = 0; checkpoint < 5; checkpoint++) {
                log.clear();
                log.add("before: " + content(both, "reference"));
                for (int changes = random.nextInt(checkpoint % 2 == 0 ? 60 : 15); changes > 0; changes--) {
                    for (Row row : source.next()) {
                        log.add(row.toString());
                        sink.write(source.partition(row), internal(row));
                    }
                }
                connection.commit();
                String what = String.format("%s with %s, seed %d: %s", kind, rules, seed, log);
                Assertions.assertThatCode(sink::checkpoint).as(what).doesNotThrowAnyException();
                assertThat(content(both, "t")).as(what).isEqualTo(content(both, "reference"));
                if (rules.deadLetters) {
                    assertThat(database.number("SELECT COUNT(*) FROM rejected"))
                            .as(what)
                            .isEqualTo(source.badRows());
                }
                both.execute("UPDATE t SET own = own + 1");
                both.execute("UPDATE reference SET own = own + 1");
                connection.commit();
            }
        }
    }

    private static List<String> content(Statement statement, String table) throws SQLException {
        List<String> rows = new ArrayList<>();
        try (ResultSet result =
                statement.executeQuery("SELECT CONCAT_WS('|', QUOTE(k), QUOTE(a), QUOTE(b), ver, own) FROM " + table)) {
            while (result.next()) {
                rows.add(result.getString(1));
            }
        }
        rows.sort(null);
        return rows;
    }

    private static SinkSpec spec(TableKind kind, Rules rules) {
        RowType type = (RowType) ROW(
                        FIELD("k", kind.hasTextKey() ? STRING() : INT()),
                        FIELD("a", INT()),
                        FIELD("b", STRING()),
                        FIELD("ver", BIGINT()))
                .getLogicalType();
        InputFields fields = new InputFields(type, List.of(0, 1, 2, 3), InputFields.NO_OPERATION, ZoneOffset.UTC);
        return SinkParts.spec(database, "", rules.options(), fields, kind.key());
    }

    private static RowData internal(Row row) {
        Object[] fields = IntStream.range(0, row.getArity())
                .mapToObj(row::getField)
                .map(value -> value instanceof String ? StringData.fromString((String) value) : value)
                .toArray();
        return GenericRowData.ofKind(row.getKind(), fields);
    }
}
