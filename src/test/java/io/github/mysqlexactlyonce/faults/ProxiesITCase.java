package io.github.mysqlexactlyonce.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.mysql.Access;
import io.github.mysqlexactlyonce.mysql.ConnectionOptions;
import io.github.mysqlexactlyonce.mysql.ConnectionPool;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.sink.SinkOptions;
import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.StatementProxy;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Behind mocks of ProxySQL and MySQL Router. A job here fails its test if it restarts. */
class ProxiesITCase extends FaultCase {
    private final Queue<String> mishaps = new ConcurrentLinkedQueue<>();
    private StatementProxy relay;

    @AfterEach
    void closeRelay() {
        relay.close();
        assertThat(mishaps).isEmpty();
    }

    @Test
    void proxySqlSendsNothingAstrayAndKillsNoStranger() throws Exception {
        behind(id -> new ProxySqlMock(id, mishaps));
        job.url(proxyUrl() + "&socketTimeout=2000").with(SinkOptions.SCHEMA_CHANGE, "evolve");
        db.execute("CREATE TABLE t (id INT)");
        job.start().writeNumbered(12_000);

        var struck = new AtomicBoolean();
        proxy.loseRepliesTo(request -> {
            if (request.contains("'v12005'") && !struck.getAndSet(true)) {
                proxy.partition();
                proxy.heal();
            }
            return false;
        });
        job.writeNumbered(10);

        awaitEachOnce(db);
        assertThat(log.has("LOAD DATA", "INSERT")).isTrue();
        assertThat(log.has("Ended abandoned MySQL session", db.name() + ".t")).isTrue();
    }

    @Test
    void proxySqlCanSendAReadToAReplica() throws Exception {
        behind(id -> new ProxySqlMock(id, mishaps));
        db.execute(KEYED, "INSERT INTO t VALUES (1, 'a')");
        try (FlinkJob reader = FlinkJob.batch()) {
            reader.declare("t", "id INT, v STRING", db.options("t", "url", proxyUrl()));
            assertThat(reader.select("SELECT v FROM t")).containsExactly("a");
        }
    }

    @Test
    void aSessionThatProxySqlHasTiedToThePrimaryStillWrites() throws Exception {
        behind(id -> new ProxySqlMock(id, mishaps));
        db.execute(KEYED);
        var options = new ConnectionOptions(proxyUrl(), db.username(), db.password(), Map.of(), Duration.ZERO);
        try (var pool = new ConnectionPool(options, Access.WRITE, 1);
                Session session = pool.borrow()) {
            session.set("sql_notes", 0);
            for (int id = 0; id < 2; id++) {
                assertThat(session.query("SELECT id FROM t", row -> row.getInt(1)))
                        .hasSize(id);
                session.execute("INSERT INTO t VALUES (" + id + ", 'v" + id + "')");
                session.commit();
            }
        }
        assertEachOnce(db, 2);
    }

    @Test
    void mySqlRouterGreetsWithAnErrorWhileItHasNoServer() throws Exception {
        behind(id -> UnaryOperator.identity());
        db.execute(KEYLESS);
        job.url(proxyUrl()).start().writeNumbered(10);

        relay.refuseWith(2003);
        job.sendNumbered(10);
        job.checkpoint();
        awaitLog("No destinations available");
        relay.refuseWith(0);

        awaitEachOnce(db);
    }

    @Test
    void whereNamedLocksAreRefusedNothingIsKilled() throws Exception {
        behind(id -> sql -> {
            if (sql.startsWith("KILL")) {
                mishaps.add(sql);
            }
            return sql.contains("GET_LOCK(") ? StatementProxy.error(1235, "42000", "not supported") : sql;
        });
        db.execute(KEYLESS);
        job.url(proxyUrl()).start().writeNumbered(10);
        proxy.loseNextReplyTo("COMMIT");
        job.writeNumbered(10);

        assertThat(proxy.lostReplies()).isOne();
        awaitEachOnce(db);
    }

    private void behind(IntFunction<UnaryOperator<String>> rules) throws IOException {
        relay = new StatementProxy(server().port(), rules);
        proxy.switchTo(relay.port());
    }
}
