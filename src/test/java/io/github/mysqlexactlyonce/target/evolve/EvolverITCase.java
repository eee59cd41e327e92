package io.github.mysqlexactlyonce.target.evolve;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.mysqlexactlyonce.change.MergeRules;
import io.github.mysqlexactlyonce.mysql.ConnectionOptions;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.target.encoding.ColumnMapping;
import io.github.mysqlexactlyonce.target.encoding.InputFields;
import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.io.IOException;
import java.sql.Connection;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EvolverITCase {
    private final TestDatabase db = MySqlServer.shared().newDatabase();
    private ColumnMapping mapping = ColumnMapping.NONE;
    private Duration retryTimeout = Duration.ofMinutes(2);
    private Map<String, String> driverProperties = Map.of();

    @AfterEach
    void dropDatabase() {
        db.close();
    }

    @Test
    void aNewTableHasATypeForEachOfFlinks() throws IOException {
        evolve(
                "id BIGINT, a BOOLEAN, b TINYINT NOT NULL, c SMALLINT, d INT 'it''s \\ `d`', e FLOAT, f DOUBLE,"
                        + " g DECIMAL(38,35), h CHAR(3), i VARCHAR(20000), j STRING, k BINARY(2), l BYTES, m DATE, n TIME(3),"
                        + " o TIMESTAMP(9), p TIMESTAMP_LTZ(3), q ARRAY<INT>, r MAP<STRING,INT>, `s``; --` ROW<x INT>",
                0);

        assertThat(lines())
                .containsExactly(
                        "`id` bigint NOT NULL",
                        "`a` tinyint(1) DEFAULT NULL",
                        "`b` tinyint NOT NULL",
                        "`c` smallint DEFAULT NULL",
                        "`d` int DEFAULT NULL COMMENT 'it''s \\\\ `d`'",
                        "`e` float DEFAULT NULL",
                        "`f` double DEFAULT NULL",
                        "`g` decimal(38,30) DEFAULT NULL",
                        "`h` varchar(3) DEFAULT NULL",
                        "`i` mediumtext",
                        "`j` longtext",
                        "`k` varbinary(2) DEFAULT NULL",
                        "`l` longblob",
                        "`m` date DEFAULT NULL",
                        "`n` time(3) DEFAULT NULL",
                        "`o` datetime(6) DEFAULT NULL",
                        "`p` timestamp(3) NULL DEFAULT NULL",
                        "`q` json DEFAULT NULL",
                        "`r` json DEFAULT NULL",
                        "`s``; --` json DEFAULT NULL",
                        "PRIMARY KEY (`id`)");
    }

    @Test
    void stringKeysShareTheIndexAndCompareAsInFlink() throws IOException {
        evolve("a STRING, b VARCHAR(10), c BYTES, d INT, e VARCHAR(5000)", 1, 0, 2, 3, 4);
        db.execute("INSERT INTO t VALUES ('a','','',0,''), ('A','','',0,''), ('a ','','',0,''), ('á','','',0,'')");

        assertThat(types()).containsExactly("varchar(250)", "varchar(10)", "varbinary(1001)", "int", "varchar(250)");
        assertThat(lines()).contains("PRIMARY KEY (`b`,`a`,`c`,`d`,`e`)");
    }

    @ParameterizedTest
    @CsvSource({"10,10000,text", "100,1000,text", "150,60,text", "60,255,varchar(255)"})
    void stringsThatWouldOverfillTheRowAreStoredOutside(int count, int length, String type) throws IOException {
        evolve(IntStream.range(0, count)
                .mapToObj(i -> "c" + i + " VARCHAR(" + length + ")")
                .collect(joining(", ")));

        assertThat(types()).hasSize(count).containsOnly(type);
    }

    @Test
    void aServerThatRequiresAKeyGetsAnInvisibleOne() throws IOException {
        MySqlServer.shared().execute("GRANT SESSION_VARIABLES_ADMIN ON *.* TO " + db.username());
        driverProperties = Map.of("sessionVariables", "sql_require_primary_key=ON");
        evolve("my_row_id INT");
        db.execute("INSERT INTO t VALUES (7), (7)");

        assertThat(lines()).contains("PRIMARY KEY (`_my_row_id`)");
        assertThat(db.rows("SELECT * FROM t")).containsExactly("7", "7");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "INT UNSIGNED NOT NULL DEFAULT 7 | BIGINT | bigint unsigned NOT NULL DEFAULT '7'",
                "INT NOT NULL AUTO_INCREMENT UNIQUE | BIGINT | bigint NOT NULL AUTO_INCREMENT",
                "MEDIUMINT INVISIBLE | INT | int DEFAULT NULL /*!80023 INVISIBLE */",
                "FLOAT DEFAULT (RAND()) | DOUBLE | double DEFAULT (rand())",
                "DECIMAL(10,0) | DECIMAL(6,2) | decimal(12,2) DEFAULT NULL",
                "DECIMAL(60,0) | DECIMAL(20,10) | decimal(65,5) DEFAULT NULL",
                "CHAR(2) DEFAULT ',' | CHAR(5) | char(5) DEFAULT ','",
                "BINARY(2) | BINARY(5) | varbinary(5) DEFAULT NULL",
                "VARCHAR(2) CHARSET latin1 COLLATE latin1_bin NOT NULL DEFAULT 'é' COMMENT 'a,\\nb$1' | VARCHAR(30)"
                        + " | varchar(30) CHARACTER SET latin1 COLLATE latin1_bin NOT NULL DEFAULT 'é' COMMENT 'a,\\nb$1'",
                "VARCHAR(2) DEFAULT '$1' COMMENT 'DEFAULT ''x''' | VARCHAR(20000)"
                        + " | mediumtext DEFAULT (_utf8mb4'$1') COMMENT 'DEFAULT ''x'''",
                "TEXT | VARCHAR(20000) | mediumtext",
                "VARCHAR(2) UNIQUE | VARCHAR(20000) | varchar(768) DEFAULT NULL",
                "TIME | TIME(3) | time(3) DEFAULT NULL",
                "DATETIME NOT NULL DEFAULT NOW() ON UPDATE NOW() COMMENT 'DEFAULT CURRENT_TIMESTAMP' | TIMESTAMP(3)"
                        + " | datetime(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3)"
                        + " COMMENT 'DEFAULT CURRENT_TIMESTAMP'",
                "TIMESTAMP(1) NULL DEFAULT NOW(1) | TIMESTAMP_LTZ(9) | timestamp(6) NULL DEFAULT CURRENT_TIMESTAMP(6)"
            })
    void wideningKeepsAllElseAboutAColumn(String before, String flinkType, String after) throws IOException {
        db.execute("CREATE TABLE t (id INT PRIMARY KEY, v " + before + ") CHARSET utf8mb4");
        evolve("id INT, v " + flinkType, 0);

        assertThat(lines()).contains("`v` " + after);
    }

    @Test
    void whatIsWideEnoughOrOfAnotherFamilyOrInAForeignKeyStays() throws IOException {
        db.execute("CREATE TABLE t (id INT PRIMARY KEY, a BIGINT, b VARCHAR(5), c VARCHAR(5), d DECIMAL(12,4), e DATE,"
                + " f ENUM('x'), g INT, h TEXT, i INT AS (g), j INT, extra INT, FOREIGN KEY (j) REFERENCES t (id))");
        List<String> before = lines();
        evolve(
                "id BIGINT, a INT, b STRING, c BIGINT, d DECIMAL(5,2), e TIMESTAMP(3), f VARCHAR(9), g DECIMAL(20,2),"
                        + " h VARCHAR(100), i BIGINT, j BIGINT",
                0);

        assertThat(lines()).isEqualTo(before);
    }

    @Test
    void textInOtherDefinitionsSurvivesARebuild() throws IOException {
        db.execute("CREATE TABLE t (n INT, `é` ENUM('é','中') DEFAULT '中', g TEXT AS (CONCAT(`é`, 'ü')) STORED,"
                + " d TEXT DEFAULT ('ß'), CONSTRAINT `prüfung` CHECK (d <> 'ö')) CHARSET utf8mb4 COMMENT '表'");
        evolve("n BIGINT");
        db.execute("INSERT INTO t (n) VALUES (9999999999)");

        assertThat(db.rows("SELECT * FROM t")).containsExactly("9999999999|中|中ü|ß");
        assertThatThrownBy(() -> db.execute("UPDATE t SET d = 'ö'")).hasStackTraceContaining("prüfung");
    }

    @Test
    void columnsOfOneIndexGrowOnlyAsFarAsItAllows() throws IOException {
        db.execute("CREATE TABLE t (a VARCHAR(10), b VARCHAR(10), KEY (a, b)) CHARSET utf8mb4");
        evolve("a VARCHAR(500), b VARCHAR(500)");

        assertThat(types()).containsExactly("varchar(500)", "varchar(268)");
    }

    @Test
    void addedColumnsAreNullableHoldAnyTextAndFollowTheMapping() throws IOException {
        db.execute("CREATE TABLE t (id INT PRIMARY KEY) CHARSET latin1", "INSERT INTO t VALUES (1)");
        mapping = ColumnMapping.parse("old:renamed, gone:");
        evolve("id INT, v VARCHAR(5) NOT NULL, gone INT, `old` INT", 0);
        db.execute("INSERT INTO t VALUES (2, '😀', 3)");

        assertThat(db.rows("SELECT id, v, renamed FROM t")).containsExactly("1|NULL|NULL", "2|😀|3");
        assertThat(types()).hasSize(3);
    }

    @Test
    void aTableWithoutFlinksKeyIsLeftForTheSinkToRefuse() throws IOException {
        db.execute("CREATE TABLE t (id INT)");
        evolve("id BIGINT, v INT", 0);

        assertThat(types()).containsExactly("int");
    }

    @Test
    void writersThatStartAtOnceEndWithTheWidestOfAll() throws Exception {
        List<FutureTask<?>> writers = IntStream.rangeClosed(1, 6)
                .mapToObj(i -> inBackground("id INT, shared VARCHAR(" + 10 * i + "), own" + i % 3 + " INT"))
                .collect(toList());
        for (FutureTask<?> writer : writers) {
            writer.get();
        }

        assertThat(types()).containsExactly("int", "varchar(60)", "int", "int", "int");
    }

    @Test
    void anAlterGivesWayWhileTheTableIsInUse() throws Exception {
        db.execute("CREATE TABLE t (id INT PRIMARY KEY)");
        FutureTask<?> evolving;
        try (Connection reader = openTransaction()) {
            evolving = inBackground("id INT, v INT");
            FlinkJob.await(() -> stoppedAlters() >= 2);
            assertThat(db.rows("SELECT * FROM t")).isEmpty();
            assertThat(evolving).isNotDone();
        }
        evolving.get();

        assertThat(types()).containsExactly("int", "int");
    }

    @Test
    void aTableThatStaysInUseEndsInTheStatementToRun() throws Exception {
        db.execute("CREATE TABLE t (id INT PRIMARY KEY)");
        retryTimeout = Duration.ofMillis(1);
        try (Connection reader = openTransaction()) {
            assertThatThrownBy(() -> evolve("id INT, v INT", 0))
                    .hasMessageContainingAll("in use", "ADD COLUMN `v` INT NULL");
        }
    }

    @Test
    void aMissingRightGivesTheStatementToRun() {
        db.execute("REVOKE CREATE, ALTER ON " + db.name() + ".* FROM " + db.username());

        assertThatThrownBy(() -> evolve("id INT", 0))
                .hasMessageContainingAll("Grant the account CREATE", "CREATE TABLE IF NOT EXISTS")
                .satisfies(this::runItsLastLine);
        assertThatThrownBy(() -> evolve("id BIGINT, v INT", 0))
                .hasMessageContaining("Grant the account ALTER")
                .satisfies(this::runItsLastLine);
        assertThat(types()).containsExactly("bigint", "int");
    }

    private void runItsLastLine(Throwable failure) {
        db.execute(failure.getMessage().lines().reduce((first, last) -> last).orElseThrow());
    }

    private long stoppedAlters() {
        return db.number("SELECT COALESCE(SUM(sum_error_raised), 0) FROM"
                + " performance_schema.events_errors_summary_by_user_by_error WHERE error_number = 1317 AND user = '"
                + db.username() + "'");
    }

    private Connection openTransaction() throws Exception {
        Connection connection = db.connect();
        connection.setAutoCommit(false);
        connection.createStatement().execute("SELECT * FROM t");
        return connection;
    }

    private FutureTask<?> inBackground(String columns) {
        FutureTask<?> task = new FutureTask<>(() -> {
            evolve(columns, 0);
            return null;
        });
        new Thread(task).start();
        return task;
    }

    private void evolve(String columns, Integer... key) throws IOException {
        RowType row = (RowType)
                LogicalTypeParser.parse("ROW<" + columns + ">", getClass().getClassLoader());
        var input = new InputFields(row, List.of(), InputFields.NO_OPERATION, ZoneOffset.UTC);
        new Evolver(
                        new ConnectionOptions(db.url(), db.username(), db.password(), driverProperties, retryTimeout),
                        new TableName(db.name(), "t"),
                        mapping,
                        input.layout(Arrays.asList(key), new MergeRules(Set.of(), false, MergeRules.NO_VERSION)))
                .createOrExtend(row);
    }

    private List<String> lines() {
        return db.rows("SHOW CREATE TABLE t")
                .get(0)
                .lines()
                .filter(line -> line.startsWith("  "))
                .map(line -> line.strip().replaceFirst(",$", ""))
                .collect(toList());
    }

    private List<String> types() {
        return db.rows("SELECT column_type FROM information_schema.columns WHERE table_schema = DATABASE()"
                + " AND table_name = 't' ORDER BY ordinal_position");
    }
}
