package io.github.mysqlexactlyonce.target.conflict;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Breaking a clash reaches other tables only as the changes themselves would, and takes linear time. */
class UniqueKeysITCase {
    private static final String CHILD =
            "CREATE TABLE child (owner INT, v INT, FOREIGN KEY (v) REFERENCES t (v) ON UPDATE CASCADE ON DELETE CASCADE)";
    private static final String OWNERS = "SELECT owner, id, v FROM child LEFT JOIN t USING (v) ORDER BY owner";

    private final TestDatabase db = MySqlServer.shared().newDatabase();
    private final Clashes sink = new Clashes(db);

    @AfterEach
    void dropDatabase() {
        db.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "INT",
                "INT NOT NULL",
                "INT CHECK (v BETWEEN 1 AND 3)",
                "INT NOT NULL CHECK (v IN (1, 2, 3))",
                "INT, FOREIGN KEY (v) REFERENCES parent (id)"
            })
    void childrenFollowASwapWhoseSpareValueIsTakenAfterwards(String column) throws Exception {
        db.execute(
                "CREATE TABLE parent (id INT PRIMARY KEY)",
                "INSERT INTO parent VALUES (1), (2), (3)",
                "CREATE TABLE t (id INT PRIMARY KEY, v " + column + ", UNIQUE (v))",
                CHILD,
                "INSERT INTO t VALUES (1,1), (2,2)",
                "INSERT INTO child SELECT * FROM t");

        sink.apply("1,2", "2,1", "0,3");

        assertThat(sink.bad).isEmpty();
        assertThat(db.rows(OWNERS)).containsExactly("1|1|2", "2|2|1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSwapThatWouldCutChildrenLooseIsBadEvenIfTheyAreHidden(boolean hidden) throws Exception {
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, v INT UNIQUE CHECK (v IN (1, 2)))",
                CHILD,
                "INSERT INTO t VALUES (1,1), (2,2)",
                "INSERT INTO child SELECT * FROM t");
        if (hidden) {
            grantOnlyTheTable();
        }

        sink.apply("1,2", "2,1");

        assertThat(sink.bad).hasSize(2);
        assertThat(db.rows(OWNERS)).containsExactly("1|1|1", "2|2|2");
    }

    @Test
    void hiddenChildrenFollowASwap() throws Exception {
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, v INT UNIQUE)",
                CHILD,
                "INSERT INTO t VALUES (1,1), (2,2)",
                "INSERT INTO child SELECT * FROM t");
        grantOnlyTheTable();

        sink.apply("1,2", "2,1");

        assertThat(db.rows(OWNERS)).containsExactly("1|1|2", "2|2|1");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '"',
            value = {
                "DATE; '2024-01-01'; '2024-01-02'",
                "TIMESTAMP; '2037-01-01 00:00:00'; '2037-01-02 00:00:00'",
                "TIME; '01:00:00'; '02:00:00'",
                "DECIMAL(9,2); 1.50; 2.50",
                "DECIMAL(2,1); 1.5; 2.5",
                "DOUBLE; 1.5; 2.5",
                "TINYINT UNSIGNED; 1; 255",
                "BIT(2); 0; 1",
                "YEAR; 2001; 2002",
                "CHAR(1); 'a'; 'b'",
                "BINARY(16); 'a'; 'b'",
                "SET('a','b'); 'a'; 'b'",
                "ENUM('it''s','b','c'); 'b'; 'c'",
                "VARCHAR(9) CHECK (v IN ('red', 'green', 'blue')); 'red'; 'blue'",
                "BIGINT AUTO_INCREMENT; 1; 2"
            })
    void valuesOfAnyTypeAreSwapped(String column, String first, String second) throws Exception {
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, v " + column + " NOT NULL, UNIQUE (v))",
                "INSERT INTO t VALUES (1," + first + "), (2," + second + ")");
        List<String> before = db.rows("SELECT HEX(v) FROM t ORDER BY id DESC");

        sink.apply("1," + second, "2," + first);

        assertThat(sink.bad).isEmpty();
        assertThat(db.rows("SELECT HEX(v) FROM t ORDER BY id")).isEqualTo(before);
    }

    @ParameterizedTest
    @CsvSource({"INT, 1", "INT, 2", "INT NOT NULL CHECK (v BETWEEN 1 AND 700), 1"})
    void aLongLineThatEndsInARealClashIsUnwoundAtOnce(String column, int changesPerKey) throws Exception {
        int rows = 300;
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, v " + column + ", UNIQUE (v))",
                "INSERT INTO t " + numbers(rows + 1, "n, n"));

        sink.apply(IntStream.rangeClosed(1, rows)
                .boxed()
                .flatMap(n -> Collections.nCopies(changesPerKey, n + "," + (n + 1)).stream()));

        assertThat(sink.bad).hasSize(rows * changesPerKey);
        assertThat(db.number("SELECT SUM(id = v) FROM t")).isEqualTo(rows + 1);
        assertThat(sink.statements).isLessThan(rows * 250L);
    }

    @Test
    void aLongLineOfChildrenWhoseRootIsMissingIsUnwoundAtOnce() throws Exception {
        int rows = 300;
        db.execute("CREATE TABLE t (id INT PRIMARY KEY, v INT, FOREIGN KEY (v) REFERENCES t (id))");

        sink.apply(IntStream.rangeClosed(1, rows).mapToObj(n -> n + "," + (n + 1)));

        assertThat(sink.bad).hasSize(rows);
        assertThat(db.rows("SELECT * FROM t")).isEmpty();
        assertThat(sink.statements).isLessThan(rows * 30L);
    }

    @Test
    void onlyTheChangeThatClashesIsBad() throws Exception {
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, v INT NOT NULL UNIQUE CHECK (v <> 7))",
                "INSERT INTO t VALUES (1,1), (2,2), (3,3)");

        sink.apply("1,2", "2,1", "1,3", "2,7");

        assertThat(sink.bad).containsExactly("UPSERT 1,3", "UPSERT 2,7");
        assertThat(db.rows("SELECT * FROM t ORDER BY id")).containsExactly("1|2", "2|1", "3|3");
        assertThat(List.of(sink.counts.written(), sink.counts.deadLettered())).containsExactly(2L, 2L);
    }

    static String numbers(int count, String select) {
        return "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < " + count
                + ") SELECT " + select + " FROM numbers";
    }

    private void grantOnlyTheTable() {
        db.execute(
                "REVOKE ALL ON " + db.name() + ".* FROM " + db.username(),
                "GRANT SELECT, INSERT, UPDATE, DELETE ON t TO " + db.username());
    }
}
