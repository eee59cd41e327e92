package io.github.mysqlexactlyonce.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.source.scan.ReadFixture;
import io.github.mysqlexactlyonce.testing.CatalogSession;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Runs the statements as docs/checking-a-copy.md prints them. */
class CheckACopyITCase extends ReadFixture {
    @BeforeEach
    void createOriginal() {
        db.execute(
                "CREATE TABLE orders (id BIGINT PRIMARY KEY, customer VARCHAR(20), amount DECIMAL(12, 2), placed DATETIME(6))",
                "INSERT INTO orders VALUES (1, 'Ann', 10.00, '2024-05-01'), (2, 'Bob', 12.49, '2024-05-01'),"
                        + " (3, 'Cy', 3, '2024-05-01'), (4, NULL, NULL, NULL), (5, 'Di', 5, '2024-05-01'),"
                        + " (6, 'Ed', 6, '2024-05-01 00:00:00.000001'), (7, 'Flo', 7, NULL)");
    }

    @Test
    void theProcedureAndTheQueryListMissingExtraAndDifferentRows() throws Exception {
        db.execute("CREATE TABLE orders_copy LIKE orders", "INSERT INTO orders_copy SELECT * FROM orders");
        String[] blocks = Files.readString(Path.of("docs/checking-a-copy.md")).split("```(sql)?", -1);
        String call = blocks[1]
                .strip()
                .split(";", -1)[1]
                .strip()
                .replace("CALL mysql.sys.", "")
                .replaceAll("shop|archive", db.name());
        String query = blocks[3].strip().replace(";", "");

        try (var sql = new CatalogSession(db)) {
            sql.job().declare("original", "id BIGINT, customer STRING, amount DECIMAL(12, 2)", db.options("orders"));
            sql.job().run("CREATE TABLE target WITH ('table-name' = 'orders_copy') LIKE original");
            assertThat(sql.rows(call)).isEmpty();
            assertThat(sql.job().select(query)).isEmpty();

            db.execute(
                    "DELETE FROM orders_copy WHERE id = 3",
                    "INSERT INTO orders_copy VALUES (9, 'Zed', 1, NULL)",
                    "UPDATE orders_copy SET customer = 'Flo ', amount = NULL WHERE id = 7");
            assertThat(sql.call(call, 1, 2, 3))
                    .containsExactly("missing|id=3|null", "different|id=7|customer, amount", "extra|id=9|null");
            assertThat(sql.job().select(query)).containsExactly("3|missing", "7|different", "9|extra");
        }
    }
}
