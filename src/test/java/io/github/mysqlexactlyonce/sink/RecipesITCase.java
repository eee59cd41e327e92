package io.github.mysqlexactlyonce.sink;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.testing.FlinkJob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs each section of docs/recipes.md after the page's opening, and compares the table with the section's last block. */
class RecipesITCase extends SinkCase {
    static Stream<Named<String>> recipes() throws IOException {
        List<String> sections =
                List.of(Files.readString(Path.of("docs/recipes.md")).split("\n## "));
        return sections.stream()
                .skip(1)
                .map(section -> Named.of(section.lines().findFirst().orElseThrow(), sections.get(0) + section));
    }

    @ParameterizedTest
    @MethodSource("recipes")
    void aRecipeGivesTheRowsThatItShows(String recipe) throws Exception {
        try (var flink = FlinkJob.batch(Map.of("parallelism.default", "1"))) {
            for (String block : blocks("sql", recipe)) {
                for (String statement : withThisDatabase(block).strip().split(";\n", -1)) {
                    if (block.startsWith("-- MySQL")) {
                        db.execute(statement);
                    } else if (!statement.contains("SET 'execution.runtime-mode'")) {
                        flink.run(statement);
                    }
                }
            }
        }

        assertThat(db.rows("SELECT * FROM products ORDER BY sku"))
                .containsExactly(blocks("text", recipe).get(0).replace(" ", "").split("\n"));
    }

    private static List<String> blocks(String language, String page) {
        return Pattern.compile("(?s)```" + language + "\n(.*?)```")
                .matcher(page)
                .results()
                .map(block -> block.group(1))
                .collect(toList());
    }

    private String withThisDatabase(String sql) {
        return sql.replace("jdbc:mysql://db:3306/shop", db.url())
                .replace("'flink'", "'" + db.username() + "'")
                .replace("'secret'", "'" + db.password() + "'");
    }
}
