package io.github.mysqlexactlyonce.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.source.lookup.BlockingLookupFunction;
import io.github.mysqlexactlyonce.source.lookup.Lookup;
import io.github.mysqlexactlyonce.source.scan.ReadFixture;
import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TcpProxy;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.functions.FunctionContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LookupITCase extends ReadFixture {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "lookup.async,true",
                "lookup.async,false",
                "lookup.cache,partial,lookup.partial-cache.max-rows,10",
                "lookup.async,false,lookup.cache.max-rows,10",
                "lookup.cache,FULL,lookup.full-cache.periodic-reload.interval,1 h"
            })
    void keysMatchAsInFlink(String settings) throws Exception {
        db.execute(
                "CREATE TABLE t (id INT, k VARCHAR(9) CHARSET latin1, n DECIMAL(4, 2), v TEXT, KEY (k, n))",
                "INSERT INTO t VALUES (1, 'a', 1, 'x'), (2, 'A', 1, 'x'), (3, 'a ', 1, 'x'), (4, 'ä', 1, 'x'),"
                        + " (5, 'a', 1, 'x'), (6, 'a', 2, 'x'), (7, 'a', 1, 'X'), (8, NULL, 1, 'x'), (9, '?', 1, 'x'),"
                        + " (10, '''\\\\', 1, 'x')");
        try (var job = FlinkJob.streaming(Map.of("pipeline.object-reuse", "true"))) {
            job.declare("t", "id INT, k STRING, n DECIMAL(4, 2), v STRING", options(settings.split(",", -1)));
            assertThat(job.select(
                            "SELECT o.k, t.id FROM (SELECT k, CAST(n AS DECIMAL(4, 2)) AS n, PROCTIME() AS pt FROM"
                                    + " (VALUES (CAST('a' AS STRING), 1), ('a', 1), ('ä', 1), ('😀', 1), ('''\\', 1), ('A', 3),"
                                    + " (CAST(NULL AS STRING), 1)) AS x (k, n)) AS o LEFT JOIN t FOR SYSTEM_TIME AS OF o.pt"
                                    + " ON o.k = t.k AND o.n = t.n AND t.v = 'x'"))
                    .containsExactlyInAnyOrder(
                            "a|1", "a|5", "a|1", "a|5", "ä|4", "😀|NULL", "'\\|10", "A|NULL", "NULL|NULL");
        }
    }

    @Test
    void waitingKeysShareAQueryUnlessAHintSaysOtherwise() throws Exception {
        db.execute("CREATE TABLE t (id BIGINT PRIMARY KEY, v BIGINT)");
        fill(2000, "n, 2 * n");
        var queries = new AtomicInteger();
        try (var proxy = new TcpProxy(MySqlServer.shared().port());
                var job = FlinkJob.batch()) {
            proxy.delay(Duration.ofMillis(5));
            proxy.loseRepliesTo(request -> request.contains("`id` IN") && queries.incrementAndGet() == 5);
            job.declare("t", "id BIGINT, v BIGINT", options("url", db.url(proxy.port())));
            job.declareNumbers("numbers", 3000, 0);
            String join = "COUNT(*), SUM(v) FROM (SELECT n, PROCTIME() AS pt FROM numbers) AS o"
                    + " JOIN t FOR SYSTEM_TIME AS OF o.pt ON o.n = t.id";

            assertThat(job.select("SELECT " + join)).containsExactly("2000|3998000");
            assertThat(queries).hasValueBetween(5, 300);
            assertThat(proxy.lostReplies()).isOne();
            assertThat(job.tables().explainSql("SELECT /*+ LOOKUP('table' = 't', 'async' = 'false') */ " + join))
                    .doesNotContain("async=[");
        }
    }

    @Test
    void aLookupMovesToTheNextHostAndGivesUpAfterItsRetries() throws Exception {
        db.execute("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)");
        var first = new TcpProxy(MySqlServer.shared().port());
        var second = new TcpProxy(MySqlServer.shared().port());
        String url = db.url(first.port()).replace("/" + db.name(), ",127.0.0.1:" + second.port() + "/" + db.name());
        var function = new BlockingLookupFunction(new Lookup(read("id INT", url), new int[][] {{0}}, 1));
        function.open(new FunctionContext(null));
        try (first;
                second) {
            assertThat(function.lookup(GenericRowData.of(1))).hasSize(1);
            first.close();
            assertThat(function.lookup(GenericRowData.of(1))).hasSize(1);
            second.close();
            assertFails(() -> function.lookup(GenericRowData.of(1)), "Cannot connect to MySQL");
        } finally {
            function.close();
        }
    }

    @Test
    void aFailedLookupFailsTheJob() {
        db.execute("CREATE TABLE t (id INT PRIMARY KEY, v INT)", "INSERT INTO t VALUES (1, 300)");
        assertFails(
                () -> select(
                        "id INT, v TINYINT",
                        "SELECT v FROM (SELECT id, PROCTIME() AS pt FROM (VALUES (1), (2)) AS x (id)) AS o"
                                + " JOIN t FOR SYSTEM_TIME AS OF o.pt ON o.id = t.id"),
                "Cannot read '300'");
    }
}
