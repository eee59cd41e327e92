package io.github.mysqlexactlyonce.target;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.mysql.Access;
import io.github.mysqlexactlyonce.mysql.ConnectionOptions;
import io.github.mysqlexactlyonce.mysql.ConnectionPool;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.schema.DefinitionReader;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnHistoryITCase {
    /** The sink looks at the table after each of the changes, which are separated by slashes. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "RENAME COLUMN v TO w | w",
                "CHANGE v w TEXT FIRST | w",
                "CHANGE v w BIGINT AFTER note, ADD x TEXT AFTER id | w x",
                "CHANGE v w BIGINT FIRST, ADD x BIGINT AFTER id / DROP x | w",
                "CHANGE v w BIGINT FIRST / CHANGE w x INT AFTER note | x",
                "DROP note, RENAME COLUMN v TO note | note n",
                "RENAME COLUMN v TO n, RENAME COLUMN n TO m | m",
                "DROP v | ''",
                "DROP v, MODIFY note MEDIUMTEXT | ''",
                "DROP v / ADD w BIGINT AFTER id | ''",
                "RENAME COLUMN v TO w / DROP w | ''"
            })
    void aColumnIsDroppedOnlyIfNoOtherCanHoldItsValues(String changes, String successors) throws Exception {
        try (var db = MySqlServer.shared().newDatabase();
                var pool = new ConnectionPool(
                        new ConnectionOptions(db.url(), db.username(), db.password(), Map.of(), Duration.ZERO),
                        Access.READ,
                        1);
                Session session = pool.borrow()) {
            var table = new TableName(db.name(), "t");
            db.execute("CREATE TABLE t (id INT, v BIGINT, n BIGINT, note TEXT)");
            ColumnHistory history = ColumnHistory.EMPTY.after(DefinitionReader.require(session, table));
            for (String change : changes.split("/", -1)) {
                db.execute("ALTER TABLE t " + change);
                history = history.after(DefinitionReader.require(session, table));
            }

            assertThat(String.join(" ", history.successors("V"))).isEqualTo(successors);
        }
    }
}
