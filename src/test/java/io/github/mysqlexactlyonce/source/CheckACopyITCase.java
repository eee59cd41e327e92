package io.github.mysqlexactlyonce.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.source.scan.ReadFixture;
import io.github.mysqlexactlyonce.testing.FlinkJob;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Runs the recipe as docs/checking-a-copy.md prints it. */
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
    void aTrueCopyGivesNoRows() throws Exception {
        db.execute("CREATE TABLE orders_copy AS SELECT * FROM orders");
        assertThat(differences()).isEmpty();
    }

    @Test
    void missingExtraAndDifferentRowsAreListed() throws Exception {
        db.execute(
                "CREATE TABLE orders_copy (id INT PRIMARY KEY, customer VARCHAR(20), amount DECIMAL(10, 0), placed DATETIME)",
                "INSERT INTO orders_copy SELECT * FROM orders WHERE id <> 3",
                "INSERT INTO orders_copy VALUES (9, 'Zed', 1, NULL)",
                "UPDATE orders_copy SET customer = 'DI' WHERE id = 5",
                "UPDATE orders_copy SET customer = 'Flo ', amount = NULL WHERE id = 7");
        assertThat(differences())
                .containsExactly(
                        "2|different|amount",
                        "3|missing|NULL",
                        "5|different|customer",
                        "6|different|placed",
                        "7|different|customer, amount",
                        "9|extra|NULL");
    }

    private List<String> differences() throws Exception {
        String recipe = Files.readString(Path.of("docs/checking-a-copy.md"))
                .split("```(sql)?", -1)[1]
                .replaceAll("jdbc:mysql://[^']*", db.url())
                .replace("'checker'", "'" + db.username() + "'")
                .replace("'secret'", "'" + db.password() + "'");
        List<String> statements = List.of(recipe.strip().split(";\\s*", -1));
        try (var job = FlinkJob.batch()) {
            // The first is the SQL client's SET, and the last is empty.
            for (String statement : statements.subList(1, statements.size() - 2)) {
                job.run(statement);
            }
            return job.select(statements.get(statements.size() - 2));
        }
    }
}
