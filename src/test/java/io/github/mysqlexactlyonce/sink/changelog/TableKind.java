package io.github.mysqlexactlyonce.sink.changelog;

import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.ServerKind;
import java.util.List;
import java.util.regex.Pattern;

/** Tables that people really have, by their constraints on the key {@code k} and the values {@code a} and {@code b}. */
public enum TableKind {
    PLAIN("PRIMARY KEY (k), a INT, b VARCHAR(9)"),
    NO_KEY("a INT, b VARCHAR(9)", List.of()),
    NO_KEY_IN_FLINK("PRIMARY KEY (k), a INT, b VARCHAR(9)", List.of()),
    COMPOSITE_KEY("a INT, b VARCHAR(9), PRIMARY KEY (b, k)", List.of("k", "b")),
    BUSINESS_KEY("id BIGINT AUTO_INCREMENT PRIMARY KEY, UNIQUE (k), a INT, b VARCHAR(9)"),
    REQUIRED_COLUMNS("PRIMARY KEY (k), a INT NOT NULL, b VARCHAR(9) NOT NULL"),
    GENERATED_COLUMN("PRIMARY KEY (k), a INT, b VARCHAR(9) AS (CONCAT('g', a)) STORED"),
    CHECKED("PRIMARY KEY (k), a INT CHECK (a <> 3), b VARCHAR(1)"),
    CHILD("PRIMARY KEY (k), a INT, b VARCHAR(9), FOREIGN KEY (a) REFERENCES parent (id)"),
    SECOND_UNIQUE_KEY("PRIMARY KEY (k), a INT NOT NULL, b VARCHAR(9), UNIQUE (a)"),
    OPTIONAL_UNIQUE_KEY("PRIMARY KEY (k), a INT, b VARCHAR(9), UNIQUE (a)"),
    FEW_UNIQUE_VALUES("PRIMARY KEY (k), a INT NOT NULL CHECK (a BETWEEN 1 AND 4), b VARCHAR(9), UNIQUE (a)"),
    UNIQUE_ENUM("PRIMARY KEY (k), a INT, b ENUM('p','q','r','s') NOT NULL, UNIQUE (b)"),
    UNIQUE_EXPRESSION("PRIMARY KEY (k), a INT, b VARCHAR(9) NOT NULL, UNIQUE ((UPPER(b)))"),
    ONE_TO_ONE("PRIMARY KEY (k), a INT, b VARCHAR(9), UNIQUE (a), FOREIGN KEY (a) REFERENCES parent (id)"),
    REQUIRED_ONE_TO_ONE(
            "PRIMARY KEY (k), a INT NOT NULL, b VARCHAR(9), UNIQUE (a), FOREIGN KEY (a) REFERENCES parent (id)"),
    TWO_MORE_UNIQUE_KEYS("PRIMARY KEY (k), a INT, b VARCHAR(9) NOT NULL, UNIQUE (a), UNIQUE (b, ver)"),
    BUSINESS_AND_UNIQUE_KEY(
            "id BIGINT AUTO_INCREMENT PRIMARY KEY, a INT NOT NULL, b VARCHAR(9), UNIQUE (a), UNIQUE (k)"),
    TREE("PRIMARY KEY (k), a INT, b VARCHAR(9), FOREIGN KEY (a) REFERENCES t (k)"),
    TREE_OF_ROWS_THAT_NEED_A_PARENT(
            "PRIMARY KEY (k), a INT NOT NULL, b VARCHAR(9), FOREIGN KEY (a) REFERENCES t (k) ON DELETE CASCADE"),
    /** The source deletes only leaves, so no delete may ever cascade. */
    TREE_THAT_COULD_CASCADE("PRIMARY KEY (k), a INT, b VARCHAR(9), UNIQUE (b), FOREIGN KEY (a) REFERENCES t (k) %s"),
    /** The source deletes whole branches, as MySQL's binlog shows them: by their root alone. */
    TREE_THAT_CASCADES("PRIMARY KEY (k), a INT, b VARCHAR(9), FOREIGN KEY (a) REFERENCES t (k) ON DELETE CASCADE");

    private final String columns;

    @SuppressWarnings("ImmutableEnumChecker")
    private final List<String> key;

    TableKind(String columns) {
        this(columns, List.of("k"));
    }

    TableKind(String columns, List<String> key) {
        this.columns = columns;
        this.key = key;
    }

    String columns(boolean isReference) {
        // Only MySQL 8 has an index on an expression.
        String known = MySqlServer.chosenKind() == ServerKind.MYSQL_8
                ? columns
                : columns.replace("UNIQUE ((UPPER(b)))", "upper_b VARCHAR(9) AS (UPPER(b)) VIRTUAL, UNIQUE (upper_b)");
        return String.format(known, isReference ? "" : "ON DELETE CASCADE");
    }

    public List<String> key() {
        return key;
    }

    boolean mayAssignKeys() {
        return columns.startsWith("PRIMARY KEY (k)");
    }

    boolean hasUniqueA() {
        return columns.contains("UNIQUE (a)");
    }

    boolean hasUniqueB() {
        return columns.contains("UNIQUE (b") || this == UNIQUE_EXPRESSION;
    }

    /** Whether a value can fail to fit its column, whatever the stored row. */
    boolean hasRequiredValues() {
        return columns.contains("NOT NULL");
    }

    boolean requires(String column) {
        return Pattern.compile("\\b" + column + " \\S+ NOT NULL")
                .matcher(columns)
                .find();
    }

    boolean isTree() {
        return name().startsWith("TREE");
    }

    /** A key that is used again after a cascade would make the result depend on the order between keys. */
    boolean reusesKeys() {
        return this != TREE_THAT_CASCADES && this != TREE_OF_ROWS_THAT_NEED_A_PARENT;
    }
}
