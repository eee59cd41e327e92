package io.github.mysqlexactlyonce.sink;

import static org.apache.flink.table.api.DataTypes.BIGINT;
import static org.apache.flink.table.api.DataTypes.FIELD;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.mysqlexactlyonce.testing.FlinkJob;
import java.net.URL;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Nothing here connects. */
class RefusedAtPlanningTest {
    private static final String URL = "jdbc:mysql://127.0.0.1:1/shop";
    private static final String KEYED = "id INT PRIMARY KEY NOT ENFORCED, v STRING, n INT";
    private static final String INSERT = "INSERT INTO t VALUES (1, 'a', 2)";

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "sink.delivery-guarantee=none | must be one of [exactly-once, at-least-once]",
                "sink.schema-change=ignore | must be one of [adapt, evolve, fail]",
                "sink.connections=0 | must be at least 1",
                "sink.buffer-flush.max-rows=-1 | must not be negative",
                "sink.delivery-guarantee=at-least-once sink.atomic-checkpoints=true | rows are written between checkpoints",
                "sink.ledger-table=t | names the table that the sink writes",
                "sink.dead-letter-table=shop.t | names the table that the sink writes",
                "sink.dead-letter-table=flink_sink_ledger | name the same table",
                "sink.update-columns=v,typo | names typo, but the columns are [id, v, n]",
                "sink.update-columns=, | names no column",
                "sink.version-column=typo | names typo, but the columns are [id, v, n]",
                "sink.version-column=id | part of the key",
                "sink.version-column=v | must be an integer, DECIMAL, DATE or timestamp",
                "sink.clear-on-delete=true sink.ignore-delete=true | Set only one of them",
                "sink.column-mapping=v | Write old:new",
                "sink.column-mapping=id: | drops `id`, by which the sink finds rows",
                "sink.column-mapping=n: sink.version-column=n | drops `n`, by which the sink finds rows",
                "sink.column-mapping=v:x,n:X | sends both `v` and `n` to"
            })
    void optionsThatCannotWork(String options, String reason) {
        assertRefused(FlinkJob.streaming(), KEYED, options, INSERT, reason);
    }

    @ParameterizedTest
    @CsvSource({
        "sink.update-columns=v",
        "sink.ignore-null-when-update=true",
        "sink.version-column=n",
        "sink.update-only=true",
        "sink.clear-on-delete=true"
    })
    void mergeRulesWithoutAKey(String option) {
        assertRefused(FlinkJob.streaming(), "id INT, v STRING, n INT", option, INSERT, "needs a key to find rows by");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "id INT, op STRING METADATA | | INSERT INTO t VALUES (1, 'd') | The column op needs a key",
                "id INT, n BIGINT | | INSERT INTO t SELECT k, COUNT(*) FROM (VALUES 1, 1) AS s (k) GROUP BY k | updates or deletes rows",
                "id INT, ID INT | | INSERT INTO t VALUES (1, 2) | differ only in letter case",
                KEYED + " | sink.version-column=n | INSERT INTO t (id, v) VALUES (1, 'a') | does not write",
                KEYED + " | | INSERT OVERWRITE t VALUES (1, 'a', 2) | takes batch mode"
            })
    void statementsThatCannotWork(String columns, String options, String statement, String reason) {
        assertRefused(FlinkJob.streaming(), columns, options, statement, reason);
    }

    @ParameterizedTest
    @CsvSource({"sink.update-only", "sink.clear-on-delete"})
    void anOverwriteOfRowsThatOthersMake(String option) {
        assertRefused(
                FlinkJob.batch(),
                KEYED,
                option + "=true",
                "INSERT OVERWRITE t VALUES (1, 'a', 2)",
                "does not go with '" + option);
    }

    @Test
    void anOverwriteAtLeastOnce() {
        assertRefused(
                FlinkJob.batch(),
                KEYED,
                "sink.delivery-guarantee=at-least-once",
                "INSERT OVERWRITE t VALUES (1, 'a', 2)",
                "rows are written before the input is complete");
    }

    @Test
    void aBuilderThatIsIncompleteOrWrong() {
        assertThatThrownBy(MySqlSink.builder()::build).hasMessage("Call setUrl() before build().");
        assertThatThrownBy(builder().setPrimaryKey("typo")::build).hasMessageContaining("[typo] is not among");
        assertThatThrownBy(builder().setPrimaryKey("id", "id")::build).hasMessageContaining("names a column twice");
        assertThatThrownBy(builder().setColumns()::build).hasMessageContaining("no column to write");
        assertThatThrownBy(() -> builder().setOption(CoreOptions.DEFAULT_PARALLELISM, 2))
                .hasMessageContaining("not one of SinkOptions");
    }

    @Test
    void oneSinkForTwoStreams() {
        var env = FlinkJob.streaming().env();
        MySqlSink<Long> sink = builder().build();
        env.fromData(1L).sinkTo(sink);
        env.fromData(2L).sinkTo(sink);

        assertThatThrownBy(env::getStreamGraph).hasMessageContaining("given to sinkTo() twice");
    }

    private static MySqlSinkBuilder<Long> builder() {
        return MySqlSink.<Long>builder()
                .setUrl(URL)
                .setTable("t")
                .setColumns(FIELD("id", BIGINT()))
                .setMapper(id -> Row.of(id));
    }

    private static void assertRefused(FlinkJob flink, String columns, String options, String statement, String reason) {
        Map<String, String> all =
                new HashMap<>(Map.of("connector", "mysql-exactly-once", "url", URL, "table-name", "t"));
        for (String option : options == null ? new String[0] : options.split(" ")) {
            all.put(option.split("=", -1)[0], option.split("=", -1)[1]);
        }
        flink.declare("t", columns, all);

        assertThatThrownBy(() -> flink.tables().explainSql(statement)).hasStackTraceContaining(reason);
    }
}
