package io.github.mysqlexactlyonce.sink;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.testing.FlinkJob;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.assertj.core.api.Assertions;

/** One small job: a table in MySQL, the same in Flink as {@code t}, some input, and what must come of it. */
final class SqlCase {
    private final String name;
    private final List<String> mysql;
    private final Map<String, String> options = new HashMap<>();
    private final Map<String, String> settings = new HashMap<>();
    private final List<String> statements = new ArrayList<>();
    private String columns = "id INT, v STRING, PRIMARY KEY (id) NOT ENFORCED";
    private List<String> changes = List.of();
    private List<String> errorWords = List.of();
    private String query = "SELECT * FROM t ORDER BY 1";
    private List<String> rows;

    SqlCase(String name, String... mysql) {
        this.name = name;
        this.mysql = List.of(mysql);
    }

    SqlCase columns(String flinkColumns) {
        this.columns = flinkColumns;
        return this;
    }

    SqlCase option(String key, String value) {
        options.put(key, value);
        return this;
    }

    SqlCase setting(String key, String value) {
        settings.put(key, value);
        return this;
    }

    SqlCase changes(String... lines) {
        this.changes = List.of(lines);
        return this;
    }

    SqlCase sql(String... flinkStatements) {
        statements.addAll(List.of(flinkStatements));
        return this;
    }

    /** One message among the failure's causes holds all of these. */
    SqlCase fails(String... words) {
        this.errorWords = List.of(words);
        return this;
    }

    SqlCase query(String mysqlQuery) {
        this.query = mysqlQuery;
        return this;
    }

    SqlCase leaves(String... expected) {
        this.rows = List.of(expected);
        return this;
    }

    void run() throws Exception {
        try (TestDatabase database = MySqlServer.shared().newDatabase();
                FlinkJob job = FlinkJob.streaming(settings)) {
            database.execute(mysql.stream()
                    .map(sql -> sql.replace("$USER", database.username()).replace("$DB", database.name()))
                    .toArray(String[]::new));
            Map<String, String> all = database.options("t");
            all.put("connection.max-retry-timeout", "20 s");
            options.forEach((key, value) -> all.put(key, value.replace("$URL", database.url())));
            if (errorWords.isEmpty()) {
                execute(job, all);
            } else {
                List<String> messages = messages(Assertions.catchThrowable(() -> execute(job, all)));
                assertThat(messages)
                        .noneMatch(message -> message.contains(database.password()))
                        .filteredOn(message -> !message.contains("Table options are:"))
                        .anyMatch(message -> errorWords.stream().allMatch(message::contains), "hold " + errorWords);
            }
            if (rows != null) {
                assertThat(database.rows(query)).isEqualTo(rows);
            }
        }
    }

    private void execute(FlinkJob job, Map<String, String> allOptions) throws Exception {
        job.declare("t", columns, allOptions);
        if (!changes.isEmpty()) {
            job.write("t", changes.toArray(String[]::new));
        }
        for (String statement : statements) {
            job.run(statement);
        }
    }

    private static List<String> messages(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .map(cause -> String.valueOf(cause.getMessage()))
                .collect(toList());
    }

    @Override
    public String toString() {
        return name;
    }
}
