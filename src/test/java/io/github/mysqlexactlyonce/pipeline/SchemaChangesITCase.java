package io.github.mysqlexactlyonce.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.TcpProxy;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.cdc.common.event.*;
import org.apache.flink.cdc.common.event.CreateTableEvent;
import org.apache.flink.cdc.common.event.SchemaChangeEventType;
import org.apache.flink.cdc.common.pipeline.SchemaChangeBehavior;
import org.apache.flink.cdc.common.route.RouteRule;
import org.apache.flink.cdc.common.schema.Column;
import org.apache.flink.cdc.common.schema.Schema;
import org.apache.flink.cdc.common.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchemaChangesITCase extends PipelineCase {
    @Test
    void createsDatabasesAndTablesWithKeysLengthsDefaultsAndComments() throws Exception {
        String other = db.name() + "_new";
        db.execute("GRANT ALL ON " + other + ".* TO " + db.username());
        TableId odd = TableId.tableId(other, "it's `odd`");
        log.add(new CreateTableEvent(
                odd,
                Schema.newBuilder()
                        .physicalColumn("code", DataTypes.CHAR(2).notNull(), "the user's; code")
                        .physicalColumn("id", DataTypes.BIGINT().notNull())
                        .physicalColumn("name", DataTypes.VARCHAR(20).notNull(), null, "O''Brien \\\\ \\n")
                        .physicalColumn("size", DataTypes.STRING(), null, "small")
                        .physicalColumn("price", DataTypes.DECIMAL(8, 2), null, "-1.50")
                        .physicalColumn("paid", DataTypes.BOOLEAN(), null, "TRUE")
                        .physicalColumn("flags", DataTypes.BINARY(2), null, "101")
                        .physicalColumn("made", DataTypes.TIMESTAMP_LTZ(3), null, "1970-01-01 00:00:00")
                        .physicalColumn("due", DataTypes.TIMESTAMP_LTZ(0), null, "2030-01-01 00:00:00")
                        .physicalColumn("never", DataTypes.DATE(), null, "0000-00-00")
                        .primaryKey("code", "id")
                        .comment("orders")
                        .build()));
        runToTheEnd();

        String name = other + ".`it's ``odd```";
        db.execute("INSERT INTO " + name + " (code, id) VALUES ('a', 1)");
        assertThat(db.rows(
                        "SELECT name, size, price, paid, HEX(flags), made > NOW() - INTERVAL 1 HOUR, UNIX_TIMESTAMP(due), never FROM "
                                + name))
                .containsExactly("O'Brien \\ \n|small|-1.50|1|0500|1|1893456000|NULL");
        assertThat(db.rows("SHOW CREATE TABLE " + name).get(0))
                .contains(
                        "`code` char(2)",
                        "COMMENT 'the user''s; code'",
                        "`name` varchar(20) NOT NULL",
                        "PRIMARY KEY (`code`,`id`)",
                        "COMMENT='orders'");
        db.execute("DROP DATABASE " + other);
    }

    @Test
    void anAddedInstantHasItsDefaultOnEveryServer() throws Exception {
        TableId t = create("t", "a");
        log.insert(t, 1, 0);
        log.add(new AddColumnEvent(
                t,
                List.of(AddColumnEvent.last(
                        Column.physicalColumn("due", DataTypes.TIMESTAMP_LTZ(0), null, "2030-01-01 00:00:00")))));
        log.add(new RenameColumnEvent(t, Map.of("due", "until")));
        runToTheEnd();

        assertThat(db.rows("SELECT UNIX_TIMESTAMP(until) FROM t")).containsExactly("1893456000");
    }

    @Test
    void eachChangeTakesItsPlaceAmongTheRowsOfOneCheckpoint() throws Exception {
        TableId t = create("t", "a", "b");
        TableId gone = create("gone");
        log.insert(t, 1, 0, 0);
        log.insert(gone, 1);
        log.add(new TruncateTableEvent(t));
        log.insert(t, 2, 20, 21);
        log.add(new AddColumnEvent(
                t,
                List.of(AddColumnEvent.after(
                        Column.physicalColumn("c", DataTypes.INT().notNull(), null, "7"), "id"))));
        log.insert(t, 3, 8, 30, 31);
        log.add(new RenameColumnEvent(t, Map.of("a", "b", "b", "a", "id", "k")));
        log.add(new DropColumnEvent(t, List.of("a")));
        log.add(new AlterColumnTypeEvent(t, Map.of("b", DataTypes.VARCHAR(5))));
        log.insert(t, 4, 9, "four");
        log.delete(t, 3, 8, "30");
        log.add(new DropTableEvent(gone));
        log.add(new AlterTableCommentEvent(t, "changed"));
        pipeline.bounded = true;
        start(Map.of("execution.checkpointing.interval", FlinkJob.UNSET));
        job.awaitEnd();

        assertThat(db.rows("SELECT * FROM t")).containsExactly("2|7|20", "4|9|four");
        assertThat(db.rows("SHOW CREATE TABLE t").get(0))
                .contains("`b` varchar(5)", "PRIMARY KEY (`k`)", "COMMENT='changed'");
        assertThat(db.rows("SHOW TABLES")).containsExactly("flink_sink_ledger", "t");
    }

    @Test
    void aTableThatExistsKeepsWhatTheEventsDoNotSay() throws Exception {
        db.execute(
                "CREATE TABLE p (id INT PRIMARY KEY)",
                "CREATE TABLE t (id INT UNSIGNED AUTO_INCREMENT PRIMARY KEY, size ENUM('s', 'l') NOT NULL DEFAULT 'l' COMMENT 'NOT NULL',"
                        + " code VARCHAR(2) COLLATE utf8mb4_unicode_ci DEFAULT 'x', n VARCHAR(3) DEFAULT 'abc', p INT, KEY (code), FOREIGN KEY (p) REFERENCES p (id))");
        TableId t = table("t");
        log.add(new CreateTableEvent(
                t,
                Schema.newBuilder()
                        .physicalColumn("id", DataTypes.BIGINT().notNull())
                        .physicalColumn("size", DataTypes.STRING().notNull())
                        .physicalColumn("code", DataTypes.VARCHAR(2))
                        .physicalColumn("n", DataTypes.VARCHAR(3))
                        .physicalColumn("p", DataTypes.INT())
                        .primaryKey("id")
                        .build()));
        log.insert(t, 0L, "s", "ab", "12", null);
        log.add(new AlterColumnTypeEvent(
                t,
                Map.of(
                        "id",
                        DataTypes.DECIMAL(20, 0),
                        "size",
                        DataTypes.STRING(),
                        "code",
                        DataTypes.VARCHAR(9),
                        "n",
                        DataTypes.INT().notNull())));
        log.add(new DropColumnEvent(t, List.of("p")));
        log.insert(
                t,
                org.apache.flink.cdc.common.data.DecimalData.fromBigDecimal(
                        new BigDecimal("18446744073709551610"), 20, 0),
                null,
                "abcdefghi",
                5);
        runToTheEnd();

        assertThat(db.rows("SELECT * FROM t ORDER BY id"))
                .containsExactly("0|s|ab|12", "18446744073709551610|NULL|abcdefghi|5");
        assertThat(db.rows("SHOW CREATE TABLE t").get(0))
                .contains(
                        "`id` bigint unsigned NOT NULL AUTO_INCREMENT",
                        "`size` enum('s','l') DEFAULT 'l' COMMENT 'NOT NULL'",
                        "varchar(9) CHARACTER SET utf8mb4 COLLATE utf8mb4_unicode_ci DEFAULT 'x'",
                        "`n` int NOT NULL,",
                        "KEY `code`");
    }

    @ParameterizedTest
    @CsvSource({
        "TRY_EVOLVE, '1|10|7, 2|20|8'",
        "LENIENT, '1|10|11|NULL|7, 2|NULL|NULL|20|8'",
        "IGNORE, '1|10|11, 2|NULL|NULL'"
    })
    void followsTheSchemaChangeBehavior(SchemaChangeBehavior behavior, String expected) throws Exception {
        TableId t = create("t", "a", "b");
        log.insert(t, 1, 10, 11);
        log.add(new TruncateTableEvent(t));
        log.add(new RenameColumnEvent(t, Map.of("a", "renamed")));
        log.add(new DropColumnEvent(t, List.of("b")));
        log.add(new AddColumnEvent(
                t, List.of(AddColumnEvent.last(Column.physicalColumn("c", DataTypes.INT(), null, "7")))));
        log.insert(t, 2, 20, 8);
        pipeline.behavior = behavior;
        pipeline.accepted.remove(SchemaChangeEventType.TRUNCATE_TABLE);
        runToTheEnd();
        assertThat(db.rows("SELECT * FROM t")).containsExactly(expected.split(", "));
    }

    @Test
    void underExceptionAChangeFailsTheJobAndLeavesTheTable() throws Exception {
        TableId t = create("t", "a");
        pipeline.behavior = SchemaChangeBehavior.EXCEPTION;
        start(Map.of());
        awaitRows("SELECT a FROM t");
        log.add(new DropColumnEvent(t, List.of("a")));
        assertThatThrownBy(job::awaitEnd).hasStackTraceContaining("EXCEPTION mode");
        assertThat(db.rows("SELECT a FROM t")).isEmpty();
    }

    @Test
    void routesMergeShardsOfDifferentShapes() throws Exception {
        pipeline.routes.add(new RouteRule(db.name() + ".shard\\.*", db.name() + ".whole", null));
        TableId narrow = create("shard0", "a");
        log.insert(narrow, 1, 10);
        log.insert(create("shard1", "a", "b"), 2, 20, 21);
        log.insert(narrow, 3, 30);
        runToTheEnd();
        assertThat(db.rows("SELECT * FROM whole")).containsExactly("1|10|NULL", "2|20|21", "3|30|NULL");
    }

    @Test
    void aDroppedTableComesBack() throws Exception {
        TableId t = create("t", "a");
        log.insert(t, 1, 1);
        log.add(new DropTableEvent(t));
        log.insert(create("t", "a"), 2, 2);
        runToTheEnd();
        assertThat(db.rows("SELECT * FROM t")).containsExactly("2|2");
    }

    @Test
    void aChangeWhoseReplyIsLostIsNotMadeTwice() throws Exception {
        TableId t = create("t", "a");
        log.insert(t, 1, 1);
        log.add(new TruncateTableEvent(t));
        log.insert(t, 2, 2);
        log.add(new RenameColumnEvent(t, Map.of("a", "b")));
        log.add(new AddColumnEvent(t, List.of(AddColumnEvent.last(Column.physicalColumn("a", DataTypes.INT())))));
        log.insert(t, 3, 3, 3);
        Set<String> toLose = ConcurrentHashMap.newKeySet();
        toLose.addAll(List.of("`t` (`id` INT", "TRUNCATE", "RENAME COLUMN", "ADD COLUMN"));
        try (var proxy = new TcpProxy(server().port())) {
            proxy.loseRepliesTo(request -> toLose.removeIf(request::contains));
            pipeline.options.put("url", db.url(proxy.port()));
            runToTheEnd();
            assertThat(proxy.lostReplies()).isEqualTo(4);
        }
        assertThat(db.rows("SELECT id, b, a FROM t")).containsExactly("2|2|NULL", "3|3|3");
    }

    @Test
    void aChangeThatMySqlRefusesNamesItsStatement() {
        db.execute("CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT)");
        log.add(new RenameColumnEvent(create("t", "a"), Map.of("a", "b")));
        assertThatThrownBy(this::runToTheEnd)
                .hasStackTraceContaining("Nothing is lost")
                .hasStackTraceContaining("RENAME COLUMN `a` TO `b`");
    }
}
