package io.github.mysqlexactlyonce.ecosystem;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.StatementSet;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** URLs and table names as they are pasted from other programs' settings. */
class TypedNamesITCase {
    private final TestDatabase db = MySqlServer.shared().newDatabase();
    private final FlinkJob flink = FlinkJob.batch(Map.of("parallelism.default", "1"));

    @AfterEach
    void close() {
        flink.close();
        db.close();
    }

    @Test
    void eachSpellingReachesItsTable() throws Exception {
        List<List<String>> spellings = List.of(
                List.of("jdbc:mysql://HOST/DB", "order"),
                List.of(" mysql://HOST/DB ", " `order` "),
                List.of("JDBC:MySQL://HOST", "DB.order"),
                List.of("jdbc:mysql://HOST/", "`DB`.`order`"),
                List.of(
                        "jdbc:mysql://HOST/DB?useUnicode=true&characterEncoding=utf8&useSSL=false&allowPublicKeyRetrieval=true"
                                + "&serverTimezone=GMT%2B8&zeroDateTimeBehavior=convertToNull&autoReconnect=true&rewriteBatchedStatements=true",
                        "order"),
                List.of(
                        "jdbc:mysql://HOST/DB?characterEncoding=latin1&serverTimezone=Asia/Shanghai&useServerPrepStmts=true&useCursorFetch=true&useAffectedRows=true",
                        "order"),
                List.of("jdbc:mysql:loadbalance://HOST,HOST/DB", "order"),
                List.of("jdbc:mysql:replication://HOST,HOST/DB", "order"));
        db.execute("CREATE TABLE `order` (id INT PRIMARY KEY, name VARCHAR(5) CHARACTER SET utf8mb4)");
        StatementSet inserts = flink.tables().createStatementSet();
        for (int i = 0; i < spellings.size(); i++) {
            declare("t" + i, spellings.get(i).get(0), spellings.get(i).get(1));
            inserts.addInsertSql("INSERT INTO t" + i + " VALUES (" + i + ", '张😀')");
        }

        inserts.execute().await();

        assertThat(db.rows("SELECT name FROM `order`")).hasSameSizeAs(spellings).containsOnly("张😀");
    }

    @Test
    void nameWithADotASpaceAndChineseIsWrittenAndRead() throws Exception {
        db.execute("CREATE TABLE `订单 v1.2-new` (id INT PRIMARY KEY, name VARCHAR(5))");
        declare("t", "jdbc:mysql://HOST/DB", "`订单 v1.2-new`");

        flink.run("INSERT INTO t VALUES (1, 'a')");

        assertThat(flink.select("SELECT * FROM t")).containsExactly("1|a");
    }

    @ParameterizedTest
    @CsvSource({
        "HOST/DB, t, jdbc:mysql://host:3306/database",
        "jdbc:postgresql://HOST/DB?password=never-print-me, t, jdbc:mysql://host:3306/database",
        "jdbc:mysql://127.0.0.1:port/DB?password=never-print-me, t, jdbc:mysql://host:3306/database",
        "jdbc:mysql://HOST, t, No database is named",
        "jdbc:mysql://HOST/DB, a.b.c, Write table or database.table"
    })
    void mistakeIsExplainedWhilePlanning(String url, String table, String remedy) {
        declare("t", url, table);

        assertThatThrownBy(() -> flink.tables().explainSql("INSERT INTO t VALUES (1, 'a')"))
                .rootCause()
                .hasMessageContaining(remedy)
                .hasMessageNotContaining(db.password());
    }

    private void declare(String name, String url, String table) {
        Map<String, String> options = db.options(table.replace("DB", db.name()));
        options.put(
                "url",
                url.replace("/DB", "/" + db.name())
                        .replace("HOST", "127.0.0.1:" + MySqlServer.shared().port()));
        flink.declare(name, "id INT PRIMARY KEY NOT ENFORCED, name STRING", options);
    }
}
