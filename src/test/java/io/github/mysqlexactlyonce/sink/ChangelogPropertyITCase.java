package io.github.mysqlexactlyonce.sink;

import static io.github.mysqlexactlyonce.sink.changelog.Rules.CLEARS;
import static io.github.mysqlexactlyonce.sink.changelog.Rules.COMBINATIONS;
import static io.github.mysqlexactlyonce.sink.changelog.Rules.DEAD_LETTERS;
import static io.github.mysqlexactlyonce.sink.changelog.Rules.UPDATES_ONLY;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.sink.changelog.ChangelogSource;
import io.github.mysqlexactlyonce.sink.changelog.RandomSchema;
import io.github.mysqlexactlyonce.sink.changelog.Rules;
import io.github.mysqlexactlyonce.sink.changelog.TableKind;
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
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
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
import net.jqwik.api.Tag;
import net.jqwik.api.lifecycle.AfterContainer;
import net.jqwik.api.lifecycle.BeforeContainer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.conversion.DataStructureConverter;
import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;
import org.apache.flink.util.FileUtils;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Assumptions;

/**
 * Random changelogs for random tables and sessions, cut into random checkpoints, writers, segments and transactions and
 * committed through crashes, leave the same database as the same changes applied one statement at a time.
 */
@PropertyDefaults(
        shrinking = ShrinkingMode.OFF,
        edgeCases = EdgeCasesMode.NONE,
        afterFailure = AfterFailureMode.PREVIOUS_SEED)
class ChangelogPropertyITCase {

    private static final int MOST_FAILURES = 10;

    private static TestDatabase actual;
    private static TestDatabase expected;
    private static Path journal;

    @BeforeContainer
    static void start() throws IOException {
        actual = MySqlServer.shared().newDatabase();
        expected = MySqlServer.shared().newDatabase();
        journal = Files.createTempDirectory("journal");
    }

    @AfterContainer
    static void stop() throws IOException {
        actual.close();
        expected.close();
        FileUtils.deleteDirectory(journal.toFile());
    }

    @Property(tries = 2, seed = "1")
    @Tag("ci")
    void everyKindOfTable(@ForAll("seeds") long seed) throws Exception {
        Random random = new Random(seed);
        for (TableKind kind : TableKind.values()) {
            check(kind, 0, random.nextLong());
            check(kind, DEAD_LETTERS, random.nextLong());
        }
    }

    @Property(tries = 1, seed = "2")
    void everyCombinationOfMergeRules(@ForAll("seeds") long seed) throws Exception {
        Random random = new Random(seed);
        for (int rules = 1; rules < UPDATES_ONLY; rules++) {
            check(anyKind(rules, random), rules, random.nextLong());
        }
    }

    @Property(tries = 1, seed = "3")
    void everyKindOfTableWhenOnlyUpdatingOrClearing(@ForAll("seeds") long seed) throws Exception {
        Random random = new Random(seed);
        for (TableKind kind : TableKind.values()) {
            for (int rule : List.of(UPDATES_ONLY, CLEARS)) {
                int rules = rule | random.nextInt(CLEARS);
                if (new Rules(rules).suit(kind)) {
                    check(kind, rules, random.nextLong());
                }
            }
        }
    }

    /** Cases that fresh seeds have found. */
    @Example
    void rareCases() {
        // An update that names no parent follows the delete of its row.
        check(TableKind.ONE_TO_ONE, UPDATES_ONLY, -5472852337445053578L);
        // A parent and its child are deleted, and each must fire its own trigger.
        check(TableKind.TREE_THAT_COULD_CASCADE, UPDATES_ONLY | DEAD_LETTERS, -8246971318588964858L);
    }

    /** Runs on fresh seeds for {@code -Dchangelog.minutes}, or repeats what a failure names as {@code -Dchangelog.case}. */
    @Example
    void onRequest() throws Exception {
        String cases = System.getProperty("changelog.case", "");
        Duration time =
                Duration.ofSeconds((long) (60 * Double.parseDouble(System.getProperty("changelog.minutes", "0"))));
        Assumptions.assumeTrue(!cases.isEmpty() || !time.isZero());
        SoftAssertions failures = new SoftAssertions();
        for (String[] parts : Pattern.compile(",")
                .splitAsStream(cases)
                .filter(text -> !text.isEmpty())
                .map(text -> text.split(":", -1))
                .collect(toList())) {
            checkSoftly(failures, TableKind.valueOf(parts[0]), Integer.parseInt(parts[1]), Long.parseLong(parts[2]));
        }
        Random random = new Random();
        int seeds = 0;
        for (long end = System.nanoTime() + time.toNanos();
                System.nanoTime() < end && failures.errorsCollected().size() < MOST_FAILURES;
                seeds++) {
            int rules =
                    random.nextInt(COMBINATIONS) & (random.nextBoolean() ? DEAD_LETTERS | UPDATES_ONLY | CLEARS : -1);
            checkSoftly(failures, anyKind(rules, random), rules, random.nextLong());
        }
        System.out.printf(
                "%d fresh seeds, %d failures%n",
                seeds, failures.errorsCollected().size());
        failures.assertAll();
    }

    @Provide
    Arbitrary<Long> seeds() {
        return Arbitraries.randomValue(Random::nextLong);
    }

    private static TableKind anyKind(int rules, Random random) {
        List<TableKind> kinds =
                Arrays.stream(TableKind.values()).filter(new Rules(rules)::suit).collect(toList());
        return kinds.get(random.nextInt(kinds.size()));
    }

    private static void checkSoftly(SoftAssertions failures, TableKind kind, int rules, long seed) {
        failures.check(() -> check(kind, rules, seed));
    }

    private static void check(TableKind kind, int bits, long seed) {
        Rules rules = new Rules(bits);
        Random random = new Random(seed);
        RandomSchema schema = new RandomSchema(kind, random);
        List<String> log = new ArrayList<>();
        try {
            schema.create(actual, false);
            schema.create(expected, true);
            compare(schema, kind, rules, random, log);
        } catch (Exception | AssertionError failure) {
            throw new AssertionError(
                    String.format(
                            "-Dchangelog.case=%s:%d:%d%n%s%n%s%n%s%n%s",
                            kind,
                            bits,
                            seed,
                            schema,
                            rules,
                            log,
                            failure.getCause() == null ? failure : failure.getCause()),
                    failure);
        }
    }

    private static void compare(RandomSchema schema, TableKind kind, Rules rules, Random random, List<String> log)
            throws Exception {
        InputFields fields = new InputFields(
                (RowType) schema.flinkType().getLogicalType(),
                List.of(0, 1, 2, 3, 4, 5),
                InputFields.NO_OPERATION,
                ZoneOffset.UTC);
        DataStructureConverter<Object, Object> converter = DataStructureConverters.getConverter(schema.flinkType());
        try (Connection connection = expected.connect();
                Statement client = connection.createStatement();
                SinkParts sink = SinkParts.disturbed(
                        SinkParts.spec(actual, schema.urlSuffix(), rules.options(), fields, kind.key()),
                        journal,
                        new Random(random.nextLong()))) {
            client.execute(schema.session());
            connection.setAutoCommit(false);
            ChangelogSource source = new ChangelogSource(client, schema, rules, random);
            long deadLetters = 0;
            for (int checkpoint = 0; checkpoint < 5; checkpoint++) {
                source.insertRowsToUpdate(actual.name());
                log.clear();
                log.add("before: " + content(client, schema, expected));
                source.startCheckpoint();
                for (int changes = random.nextInt(checkpoint % 2 == 0 ? 60 : 15); changes > 0; changes--) {
                    int badRows = source.badRows();
                    for (Row row : source.next()) {
                        log.add(row + (source.badRows() > badRows ? " is bad" : ""));
                        sink.write(source.partition(row), (RowData) converter.toInternal(row));
                    }
                }
                connection.commit();
                sink.checkpoint();

                assertThat(content(client, schema, actual))
                        .containsExactlyInAnyOrderElementsOf(content(client, schema, expected));
                if (rules.deadLetters) {
                    List<String> rejected = rows(client, "SELECT error FROM " + actual.name() + ".rejected");
                    assertThat(rejected.size() - deadLetters)
                            .as("%s", rejected)
                            .isBetween((long) source.badRows() - source.supersededBadRows(), (long) source.badRows());
                    deadLetters = rejected.size();
                }
                for (TestDatabase database : List.of(actual, expected)) {
                    for (String sql : schema.applicationWrites(database.name(), checkpoint)) {
                        client.execute(sql);
                    }
                }
                connection.commit();
            }
            String tables = schema.contents().keySet().stream()
                    .map(table -> actual.name() + "." + table)
                    .collect(joining(", "));
            assertThat(rows(client, "CHECK TABLE " + tables)).containsOnly("OK");
        }
    }

    private static List<String> content(Statement client, RandomSchema schema, TestDatabase database)
            throws SQLException {
        List<String> rows = new ArrayList<>();
        for (Map.Entry<String, String> table : schema.contents().entrySet()) {
            rows.addAll(rows(
                    client,
                    String.format(
                            "SELECT CONCAT_WS('|', '%1$s', %2$s) FROM %3$s.%1$s",
                            table.getKey(), table.getValue(), database.name())));
        }
        return rows;
    }

    /** The last column of each. */
    private static List<String> rows(Statement client, String query) throws SQLException {
        List<String> rows = new ArrayList<>();
        try (ResultSet result = client.executeQuery(query)) {
            while (result.next()) {
                rows.add(result.getString(result.getMetaData().getColumnCount()));
            }
        }
        return rows;
    }
}
