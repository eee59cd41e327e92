package io.github.mysqlexactlyonce.target.conflict;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.mysqlexactlyonce.protocol.WaitingRows;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows that other rows are in the way of are offered to wait, unless the sink trusts their foreign keys. */
class ForeignKeysITCase {
    private static final String PARENT = "CREATE TABLE parent (id INT PRIMARY KEY)";
    private static final String ALL = "SELECT * FROM t ORDER BY id";

    private final TestDatabase db = MySqlServer.shared().newDatabase();
    private final Clashes sink = new Clashes(db);

    @AfterEach
    void dropDatabase() {
        db.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void manyChildrenWaitForTheirParentsAtLittleCost(boolean deadLetters) throws Exception {
        db.execute(
                PARENT,
                "INSERT INTO parent VALUES (0)",
                "CREATE TABLE t (id INT PRIMARY KEY, v INT, FOREIGN KEY (v) REFERENCES parent (id))");
        sink.deadLetters = deadLetters;
        sink.waitsFor = Set.of(WaitingRows.Cause.FOREIGN_KEY);

        sink.apply(IntStream.range(0, 40_000).mapToObj(n -> n + "," + n % 2000));

        assertThat(sink.offered)
                .isEqualTo(IntStream.range(0, 40_000)
                        .filter(n -> n % 2000 > 0)
                        .mapToObj(n -> "FOREIGN_KEY [UPSERT " + n + "," + n % 2000 + "]")
                        .collect(toList()));
        assertThat(List.of(sink.counts.written(), sink.counts.deadLettered(), db.number("SELECT COUNT(*) FROM t")))
                .containsExactly(20L, 0L, 20L);
        assertThat(sink.statements).isLessThan(1000);
    }

    @Test
    void manyParentsWaitForTheirChildrenToGoAtLittleCost() throws Exception {
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, v INT)",
                "INSERT INTO t " + UniqueKeysITCase.numbers(900, "n, n"),
                "CREATE TABLE child (id INT, FOREIGN KEY (id) REFERENCES t (id))",
                "INSERT INTO child SELECT id FROM t WHERE id > 10");
        sink.waitsFor = Set.of(WaitingRows.Cause.FOREIGN_KEY);

        sink.apply(IntStream.rangeClosed(1, 900).mapToObj(n -> "-" + n));

        assertThat(sink.offered).hasSize(890);
        assertThat(db.number("SELECT MIN(id) FROM t")).isEqualTo(11);
        assertThat(sink.statements).isLessThan(200);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aKeyWaitsWholeUnlessALaterChangeReplacesItsRow(boolean mayReadParents) throws Exception {
        db.execute(
                PARENT,
                "INSERT INTO parent VALUES (1)",
                "CREATE TABLE t (id INT PRIMARY KEY, v INT CHECK (v <> 7), FOREIGN KEY (v) REFERENCES parent (id))");
        if (!mayReadParents) {
            db.execute(
                    "REVOKE ALL ON " + db.name() + ".* FROM " + db.username(),
                    "GRANT SELECT, INSERT, UPDATE, DELETE ON t TO " + db.username());
        }
        sink.waitsFor = Set.of(WaitingRows.Cause.FOREIGN_KEY);

        sink.apply("1,9", "-1", "2,9", "2,1", "3,1", "3,7", "3,'x'", "3,9");

        assertThat(sink.offered).containsExactly("FOREIGN_KEY [UPSERT 3,1, UPSERT 3,7, UPSERT 3,'x', UPSERT 3,9]");
        assertThat(sink.bad).isEmpty();
        assertThat(db.rows(ALL)).containsExactly("2|1");
    }

    @Test
    void aRowThatOnlyNeedsAWaitingRowsValueWaitsWithIt() throws Exception {
        db.execute(
                PARENT,
                "INSERT INTO parent VALUES (1), (2), (3), (4)",
                "CREATE TABLE t (id INT PRIMARY KEY, v INT UNIQUE, FOREIGN KEY (v) REFERENCES parent (id))",
                "INSERT INTO t VALUES (1,1), (2,2), (3,3)");
        sink.waitsFor = Set.of(WaitingRows.Cause.FOREIGN_KEY);

        sink.apply("2,9", "1,2", "4,1", "5,3", "6,4");

        assertThat(sink.offered)
                .containsExactly(
                        "FOREIGN_KEY [UPSERT 1,2]",
                        "FOREIGN_KEY [UPSERT 2,9]",
                        "FOREIGN_KEY [UPSERT 4,1]",
                        "UNIQUE_KEY [UPSERT 5,3]");
        assertThat(sink.bad).containsExactly("UPSERT 5,3");
        assertThat(db.rows(ALL)).containsExactly("1|1", "2|2", "3|3", "6|4");
    }

    @Test
    void aDeleteDoesNotCascadeOverARowThatWaitsToMoveAway() throws Exception {
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, v INT, FOREIGN KEY (v) REFERENCES t (id) ON DELETE CASCADE)",
                "INSERT INTO t VALUES (1,NULL), (2,1), (3,2)");
        sink.waitsFor = Set.of(WaitingRows.Cause.values());

        sink.apply("3,9", "-1");

        assertThat(sink.offered).hasSize(2);
        assertThat(db.rows(ALL)).containsExactly("1|NULL", "2|1", "3|2");
    }

    @Test
    void aBadChangeBelowABranchThatGoesMakesNoOtherBad() throws Exception {
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, v INT, FOREIGN KEY (v) REFERENCES t (id) ON DELETE CASCADE)",
                "INSERT INTO t VALUES (1,NULL), (2,1)");

        sink.apply("3,NULL", "1,3", "2,9", "-3");

        assertThat(sink.bad).containsExactly("UPSERT 2,9");
        assertThat(db.rows(ALL)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aReplayedValueWaitsUntilALaterChangeReplacesIt(boolean deadLetters) throws Exception {
        db.execute("CREATE TABLE t (id INT PRIMARY KEY, v INT UNIQUE)", "INSERT INTO t VALUES (1,2), (2,1)");
        sink.deadLetters = deadLetters;
        sink.waitsFor = Set.of(WaitingRows.Cause.values());

        sink.apply("1,1");
        sink.apply("1,1", "1,2", "2,1");

        assertThat(sink.offered).containsExactly("UNIQUE_KEY [UPSERT 1,1]");
        assertThat(sink.bad).isEmpty();
        assertThat(db.rows(ALL)).containsExactly("1|2", "2|1");
    }

    @Test
    void aRowThatMayNotWaitIsBad() {
        db.execute(PARENT, "CREATE TABLE t (id INT PRIMARY KEY, v INT, FOREIGN KEY (v) REFERENCES parent (id))");
        sink.deadLetters = false;

        assertThatThrownBy(() -> sink.apply("1,9", "2,9")).hasMessageContaining("foreign key");
        assertThat(sink.bad).containsExactly("UPSERT 1,9");
    }

    @Test
    void withTrustRowsComeBeforeTheirParents() throws Exception {
        db.execute(PARENT, "CREATE TABLE t (id INT PRIMARY KEY, v INT UNIQUE, FOREIGN KEY (v) REFERENCES parent (id))");
        sink.trust = true;

        sink.apply(IntStream.range(0, 5000).mapToObj(n -> n + "," + n));
        assertThat(sink.statements).isLessThan(50);
        sink.apply("0,1", "1,0", "2,9999", "5000,3");

        assertThat(sink.bad).containsExactly("UPSERT 5000,3");
        assertThat(db.rows(ALL)).hasSize(5000).startsWith("0|1", "1|0", "2|9999", "3|3");
    }

    @Test
    void withTrustActionsHappenAlthoughOtherChildrenRestrict() throws Exception {
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, v INT UNIQUE)",
                "INSERT INTO t VALUES (1,1), (2,2), (3,3), (4,4), (5,5)",
                "CREATE TABLE pinned (v INT, FOREIGN KEY (v) REFERENCES t (v))",
                "INSERT INTO pinned SELECT v FROM t WHERE v IN (1, 3)",
                "CREATE TABLE loose (owner INT, v INT, FOREIGN KEY (v) REFERENCES t (v) ON DELETE SET NULL ON UPDATE SET NULL)",
                "INSERT INTO loose SELECT id owner, v FROM t",
                "CREATE TABLE child (owner INT, v INT UNIQUE, FOREIGN KEY (v) REFERENCES t (v) ON DELETE CASCADE ON UPDATE CASCADE)",
                "INSERT INTO child SELECT id owner, v FROM t",
                "CREATE TABLE grandchild (owner INT, v INT, FOREIGN KEY (v) REFERENCES child (v) ON DELETE CASCADE ON UPDATE CASCADE)",
                "INSERT INTO grandchild SELECT * FROM child",
                "CREATE TABLE pinned_grandchild (v INT, FOREIGN KEY (v) REFERENCES child (v))",
                "INSERT INTO pinned_grandchild SELECT v FROM t WHERE v IN (1, 4)");
        sink.trust = true;

        sink.apply("-1", "-2", "3,4", "4,3", "5,5");

        assertThat(sink.offered).isEmpty();
        assertThat(db.rows(ALL)).containsExactly("3|4", "4|3", "5|5");
        assertThat(db.rows("SELECT owner FROM loose WHERE v IS NOT NULL")).containsExactly("5");
        assertThat(db.rows("SELECT owner, v FROM child ORDER BY owner")).containsExactly("3|4", "4|3", "5|5");
        assertThat(db.rows("SELECT owner, v FROM grandchild ORDER BY owner")).containsExactly("3|4", "4|3", "5|5");
        assertThat(db.rows("SELECT v FROM pinned ORDER BY v")).containsExactly("1", "3");
    }
}
