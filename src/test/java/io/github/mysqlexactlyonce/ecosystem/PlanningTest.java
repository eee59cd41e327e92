package io.github.mysqlexactlyonce.ecosystem;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.sink.MySqlSink;
import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.Loopback;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.lineage.LineageEdge;
import org.apache.flink.streaming.api.lineage.LineageVertex;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** No server listens at the tables' address. */
class PlanningTest {
    private static final String PASSWORD = "never-print-me";
    private static final String COPY = "INSERT INTO copy SELECT * FROM orders WHERE id > 7";

    private final FlinkJob flink = FlinkJob.streaming();
    private String address;

    @BeforeEach
    void declareTables() throws IOException {
        address = "127.0.0.1:" + Loopback.freePort();
        for (String table : List.of("orders", "copy")) {
            flink.declare(
                    table,
                    "id INT PRIMARY KEY NOT ENFORCED, name STRING",
                    Map.of(
                            "connector",
                            "mysql-exactly-once",
                            "url",
                            "jdbc:mysql://" + address + "/shop?user=flink&password=" + PASSWORD,
                            "table-name",
                            table));
        }
    }

    @Test
    void explainShowsThePushedFilterAndTheSinksStepsButNoPassword() {
        assertThat(flink.tables().explainSql(COPY, ExplainDetail.JSON_EXECUTION_PLAN))
                .contains("filter=[>(id, 7)]", "Writer", "Sequencer", "Committer")
                .doesNotContain(PASSWORD, "io.github");
    }

    @Test
    void lineageOfSqlPutsFlinksTableNamesUnderTheServer() {
        flink.tables().createStatementSet().addInsertSql(COPY).attachAsDataStream();

        List<LineageEdge> edges = flink.env().getStreamGraph().getLineageGraph().relations();

        assertThat(edges).hasSize(1);
        assertThat(datasets(edges.get(0).source()))
                .containsExactly("mysql://" + address + " default_catalog.default_database.orders");
        assertThat(datasets(edges.get(0).sink()))
                .containsExactly("mysql://" + address + " default_catalog.default_database.copy");
    }

    @Test
    void lineageOfADataStreamSinkNamesTheTableInMySql() {
        MySqlSink<Integer> sink = MySqlSink.<Integer>builder()
                .setUrl("jdbc:mysql://" + address + "/shop")
                .setTable("copy")
                .setColumns(DataTypes.FIELD("id", DataTypes.INT()))
                .setMapper(id -> Row.of(id))
                .build();

        assertThat(datasets(sink.getLineageVertex())).containsExactly("mysql://" + address + " shop.copy");
    }

    private static Stream<String> datasets(LineageVertex vertex) {
        return vertex.datasets().stream().map(dataset -> dataset.namespace() + " " + dataset.name());
    }
}
