package io.github.mysqlexactlyonce.sink;

import io.github.mysqlexactlyonce.testing.FlinkJob;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Writing from SQL with default options. */
class WriteITCase {
    private static final String KEY_AND_VALUE = "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(40)) CHARSET utf8mb4";
    private static final String TREE = "id INT, boss INT, PRIMARY KEY (id) NOT ENFORCED";

    @ParameterizedTest
    @MethodSource({"keys", "uniqueKeys", "columns", "packets", "jobs"})
    void writes(SqlCase sqlCase) throws Exception {
        sqlCase.run();
    }

    static Stream<SqlCase> keys() {
        return Stream.of(
                new SqlCase(
                                "an update keeps what Flink does not know, however it is spelt",
                                "CREATE TABLE t (id INT PRIMARY KEY, v TEXT, own INT DEFAULT 0)",
                                "INSERT INTO t VALUES (1,'a',7), (2,'b',7), (3,'c',7)")
                        .changes("-U 1|a", "+U 1|x", "-D 2|b", "+I 2|y", "-D 3|c", "+I 4|z")
                        .leaves("1|x|7", "2|y|7", "4|z|0"),
                new SqlCase(
                                "a key that changes only in case survives on any writers",
                                "CREATE TABLE t (k VARCHAR(9) COLLATE utf8mb4_0900_ai_ci PRIMARY KEY, v INT)",
                                "INSERT INTO t VALUES ('ab',1), ('CD',1), ('ef',1), ('GH',1)")
                        .columns("k STRING, v INT, PRIMARY KEY (k) NOT ENFORCED")
                        .option("sink.parallelism", "3")
                        .changes("-D ab|1", "+I AB|2", "-D CD|1", "+I cd|2", "-D ef|1", "+I Ef|2", "-D GH|1", "+I gH|2")
                        .leaves("AB|2", "cd|2", "Ef|2", "gH|2"),
                new SqlCase(
                                "a number finds only its own row in a text key",
                                "CREATE TABLE t (id VARCHAR(9) PRIMARY KEY, v TEXT)",
                                "INSERT INTO t VALUES ('1','a'), ('01','b'), ('1x','c')")
                        .changes("-D 1|a")
                        .leaves("01|b", "1x|c"),
                new SqlCase(
                                "text finds only its own row in a BIGINT key",
                                "CREATE TABLE t (id BIGINT, n INT, PRIMARY KEY (id, n))",
                                "INSERT INTO t VALUES (9007199254740992,1), (9007199254740993,1), (5,1)")
                        .columns("id STRING, n INT, PRIMARY KEY (id, n) NOT ENFORCED")
                        .changes("-D 9007199254740993|1", "-D 05|1")
                        .leaves("9007199254740992|1"),
                new SqlCase(
                                "names and keys beyond ASCII find their rows in any character set",
                                "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, `clé` VARCHAR(9) CHARSET latin1,"
                                        + " `表` VARCHAR(9) CHARSET gbk, `größe` VARCHAR(9) CHARSET utf16,"
                                        + " UNIQUE (`clé`, `表`))",
                                "INSERT INTO t VALUES (1,'é','昞',''), (2,'a','b',''), (3,'ü','中',''), (4,'c','d','')")
                        .columns("`clé` STRING, `表` STRING, `größe` STRING, PRIMARY KEY (`clé`, `表`) NOT ENFORCED")
                        .changes("+U é|昞|😀'", "+U a|b|昞\\", "-D ü|中|x", "-D c|d|x", "+I ñ|文|ß")
                        .leaves("1|é|昞|😀'", "2|a|b|昞\\", "5|ñ|文|ß"),
                new SqlCase(
                                "a short key finds its padded row",
                                "CREATE TABLE t (k BINARY(3) PRIMARY KEY, v INT)",
                                "INSERT INTO t VALUES (x'01',1), (x'02',1)")
                        .columns("k BYTES, v INT, PRIMARY KEY (k) NOT ENFORCED")
                        .changes("-D 01|1", "+U 02|2", "+U 0200|3")
                        .query("SELECT HEX(k), v FROM t")
                        .leaves("020000|3"),
                new SqlCase(
                                "assigned ids never collide with given ones",
                                "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, v TEXT)")
                        .changes("+I 0|a", "+I 1|given", "+I 0|a", "+I 2|given")
                        .leaves("1|given", "2|given", "3|a", "4|a"),
                new SqlCase(
                                "updates by a business key keep ids and use none up",
                                "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, sku INT UNIQUE, n INT)",
                                "INSERT INTO t VALUES (1,10,0), (2,20,0)")
                        .columns("id INT, sku INT, n INT, PRIMARY KEY (sku) NOT ENFORCED")
                        .sql(
                                "INSERT INTO t VALUES (0,10,1), (CAST(NULL AS INT),20,2)",
                                "INSERT INTO t (sku, n) VALUES (10,3), (30,3)")
                        .leaves("1|10|3", "2|20|2", "3|30|3"),
                new SqlCase(
                                "a key that is unique only by its start never overwrites another",
                                "CREATE TABLE t (k VARCHAR(9), v INT, PRIMARY KEY (k(2)))",
                                "INSERT INTO t VALUES ('abc',1)")
                        .columns("k STRING, v INT, PRIMARY KEY (k) NOT ENFORCED")
                        .changes("+I abd|2")
                        .fails("k='abd'", "PRIMARY")
                        .leaves("abc|1"));
    }

    static Stream<SqlCase> uniqueKeys() {
        return Stream.of(
                new SqlCase(
                                "a clash names the index and leaves the other row",
                                "CREATE TABLE t (id INT PRIMARY KEY, v CHAR(1), UNIQUE by_v (v))",
                                "INSERT INTO t VALUES (1,'x')")
                        .changes("+I 2|x")
                        .fails("by_v", "id=2", "sink.dead-letter-table")
                        .leaves("1|x"),
                new SqlCase(
                                "a swap deletes no row",
                                "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(20) NOT NULL UNIQUE CHECK (v LIKE '%@x'))",
                                "CREATE TABLE child (v VARCHAR(20), owner INT, FOREIGN KEY (v) REFERENCES t (v) ON DELETE CASCADE ON UPDATE CASCADE)",
                                "INSERT INTO t VALUES (1,'anna@x'), (2,'bert@x')",
                                "INSERT INTO child VALUES ('anna@x',1), ('bert@x',2)")
                        .changes("+U 1|bert@x", "+U 2|anna@x")
                        .query("SELECT id, v, owner FROM t JOIN child USING (v) ORDER BY id")
                        .leaves("1|bert@x|1", "2|anna@x|2"),
                new SqlCase(
                                "values that refer to another table are swapped",
                                "CREATE TABLE desk (id INT PRIMARY KEY)",
                                "INSERT INTO desk VALUES (1), (2)",
                                "CREATE TABLE t (id INT PRIMARY KEY, boss INT NOT NULL UNIQUE, FOREIGN KEY (boss) REFERENCES desk (id))",
                                "INSERT INTO t VALUES (1,1), (2,2)")
                        .columns(TREE)
                        .changes("+U 1|2", "+U 2|1")
                        .leaves("1|2", "2|1"),
                new SqlCase(
                                "values under a functional index are swapped",
                                "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(9) NOT NULL, UNIQUE ((UPPER(v))))",
                                "INSERT INTO t VALUES (1,'p'), (2,'q')")
                        .changes("+U 1|q", "+U 2|p")
                        .leaves("1|q", "2|p"),
                new SqlCase(
                                "a swap is refused if the column has no spare value",
                                "CREATE TABLE t (id INT PRIMARY KEY, v ENUM('l','r') NOT NULL UNIQUE)",
                                "INSERT INTO t VALUES (1,'l'), (2,'r')")
                        .changes("+U 1|r", "+U 2|l")
                        .fails("Duplicate", "id=1")
                        .leaves("1|l", "2|r"),
                new SqlCase(
                                "a ranking shifts by one",
                                "CREATE TABLE t (id INT PRIMARY KEY, boss INT NOT NULL UNIQUE)",
                                "INSERT INTO t WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 600) SELECT n, n FROM s")
                        .columns(TREE)
                        .changes(IntStream.rangeClosed(1, 600)
                                .mapToObj(n -> "+U " + n + "|" + (n % 600 + 1))
                                .toArray(String[]::new))
                        .query("SELECT COUNT(*) FROM t WHERE boss = id % 600 + 1")
                        .leaves("600"),
                new SqlCase(
                                "a long line of bosses goes in and out against the key's order",
                                "CREATE TABLE t (id INT PRIMARY KEY, boss INT, FOREIGN KEY (boss) REFERENCES t (id))")
                        .columns(TREE)
                        .changes(Stream.concat(
                                        IntStream.range(0, 400)
                                                .mapToObj(n -> "+I " + (400 - n) + "|" + (n == 0 ? "NULL" : 401 - n)),
                                        IntStream.rangeClosed(1, 100).mapToObj(n -> "-D " + n + "|NULL"))
                                .toArray(String[]::new))
                        .query("SELECT MIN(id), COUNT(*), SUM(boss = id + 1) FROM t")
                        .leaves("101|300|299"),
                new SqlCase(
                                "a row whose move is set aside keeps its parent",
                                "CREATE TABLE t (id INT PRIMARY KEY, boss INT, v INT CHECK (v > 0), FOREIGN KEY (boss) REFERENCES t (id))",
                                "INSERT INTO t VALUES (1,NULL,1), (2,1,1), (3,1,1)")
                        .columns("id INT, boss INT, v INT, PRIMARY KEY (id) NOT ENFORCED")
                        .option("sink.dead-letter-table", "rejected")
                        .setting("execution.checkpointing.interval", FlinkJob.UNSET)
                        .changes("-D 3|1|1", "+I 3|1|2", "+U 2|3|0")
                        .query("SELECT t.*, (SELECT COUNT(*) FROM rejected) FROM t ORDER BY id")
                        .leaves("1|NULL|1|1", "2|1|1|1", "3|1|2|1"),
                new SqlCase(
                                "rows without a key find their parents",
                                "CREATE TABLE t (id INT PRIMARY KEY, boss INT, FOREIGN KEY (boss) REFERENCES t (id))")
                        .columns("id INT, boss INT")
                        .changes("+I 9|NULL", "+I 5|9", "+I 1|5")
                        .leaves("1|5", "5|9", "9|NULL"));
    }

    static Stream<SqlCase> columns() {
        return Stream.of(
                new SqlCase(
                                "a column list skips computed and metadata columns",
                                "CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT DEFAULT 9)",
                                "INSERT INTO t VALUES (1,1,2)")
                        .columns(
                                "twice AS id * 2, op STRING METADATA, id INT, b INT, a INT, PRIMARY KEY (id) NOT ENFORCED")
                        .sql("INSERT INTO t (a, id) VALUES (5,1), (6,2)")
                        .leaves("1|5|2", "2|6|9"),
                new SqlCase(
                                "names and text stay what they are",
                                "CREATE TABLE `new.row?` (`a``b` INT PRIMARY KEY, `%s '` TEXT) CHARSET utf8mb4")
                        .columns("`A``B` INT, `%s '` STRING, PRIMARY KEY (`A``B`) NOT ENFORCED")
                        .option("table-name", " `new.row?` ")
                        .option(
                                "url",
                                "$URL&characterEncoding=latin1&sessionVariables=sql_mode='NO_BACKSLASH_ESCAPES,ANSI_QUOTES'")
                        .changes("+I 1|\\'), (9, 'x", "+I 2|\ud83d\ude80 ? {d} \0\t\n\"", "+I 3|", "+I 4|x", "+U 4|\\")
                        .query("SELECT * FROM `new.row?`")
                        .leaves("1|\\'), (9, 'x", "2|\ud83d\ude80 ? {d} \0\t\n\"", "3|", "4|\\"),
                new SqlCase(
                                "a renamed column is mapped and a generated one is left to MySQL",
                                "CREATE TABLE t (id INT PRIMARY KEY, label TEXT, twice INT AS (id * 2))")
                        .columns("id INT, v STRING, twice INT, gone INT, PRIMARY KEY (id) NOT ENFORCED")
                        .option("sink.column-mapping", " V : `label`, gone: ")
                        .changes("+I 4|a,'b|0|0")
                        .leaves("4|a,'b|8"));
    }

    static Stream<SqlCase> packets() {
        String tooLarge = "+I 77|" + "x".repeat(70_000);
        return Stream.of(
                withSmallPackets("rows are cut into statements that fit")
                        .changes("+I 1|" + "'".repeat(20_000), "+I 2|" + "x".repeat(40_000), "+I 3|y")
                        .leaves("1|20000", "2|40000", "3|1"),
                withSmallPackets("a row that fits no statement names the limit to raise")
                        .changes(tooLarge)
                        .fails("id=77", "is 65536", "raise max_allowed_packet")
                        .leaves(),
                withSmallPackets("a row that fits no statement is set aside")
                        .option("sink.dead-letter-table", "rejected")
                        .changes("+I 1|a", tooLarge)
                        .query("SELECT t.id, change_json->>'$.row.id' FROM t, rejected")
                        .leaves("1|77"));
    }

    private static SqlCase withSmallPackets(String name) {
        return new SqlCase(name, "CREATE TABLE t (id INT PRIMARY KEY, v LONGTEXT)")
                .option("properties.maxAllowedPacket", "65536")
                .query("SELECT id, LENGTH(v) FROM t ORDER BY id");
    }

    static Stream<SqlCase> jobs() {
        String numbers =
                "CREATE TABLE s (n INT) WITH ('connector'='datagen', 'number-of-rows'='30000', 'rows-per-second'='1000000',"
                        + " 'fields.n.kind'='sequence', 'fields.n.start'='1', 'fields.n.end'='30000')";
        return Stream.of(
                new SqlCase("a bounded job needs no checkpoint settings", KEY_AND_VALUE)
                        .setting("execution.checkpointing.interval", FlinkJob.UNSET)
                        .setting("execution.checkpointing.dir", FlinkJob.UNSET)
                        .sql("INSERT INTO t VALUES (1,'a')", "INSERT INTO t VALUES (2,'b')")
                        .leaves("1|a", "2|b"),
                new SqlCase("each run of a batch job counts", "CREATE TABLE t (n INT)")
                        .columns("n INT")
                        .setting("execution.runtime-mode", "BATCH")
                        .sql(numbers, "INSERT INTO t SELECT n FROM s", "INSERT INTO t SELECT n FROM s")
                        .query("SELECT COUNT(*), COUNT(DISTINCT n) FROM t")
                        .leaves("60000|30000"),
                new SqlCase("a retraction without an update deletes", "CREATE TABLE t (id INT PRIMARY KEY, boss INT)")
                        .columns(TREE)
                        .sql(
                                numbers,
                                "INSERT INTO t SELECT MOD(n, 7), CAST(COUNT(*) AS INT) FROM s GROUP BY MOD(n, 7) HAVING COUNT(*) < 4286")
                        .leaves("0|4285", "6|4285"));
    }
}
