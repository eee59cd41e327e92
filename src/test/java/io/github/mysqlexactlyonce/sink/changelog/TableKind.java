package io.github.mysqlexactlyonce.sink.changelog;

import java.util.List;

/**
 * Tables that people really have. Flink writes the columns {@code k, a, b, ver}; it does not know {@code own}, which
 * shows whether a row was updated or made anew.
 */
public enum TableKind {
    PLAIN("k INT PRIMARY KEY, a INT, b VARCHAR(9)"),
    NO_KEY("k INT, a INT, b VARCHAR(9)", List.of()),
    NO_KEY_IN_FLINK("k INT PRIMARY KEY, a INT, b VARCHAR(9)", List.of()),
    COMPOSITE_KEY("k INT, a INT, b VARCHAR(9), PRIMARY KEY (b, k)", List.of("k", "b")),
    CASE_INSENSITIVE_KEY("k VARCHAR(9) COLLATE utf8mb4_0900_ai_ci PRIMARY KEY, a INT, b VARCHAR(9)"),
    PADDED_KEY("k VARCHAR(9) COLLATE utf8mb4_general_ci PRIMARY KEY, a INT, b VARCHAR(9)"),
    KEY_IN_A_LANGUAGE("k VARCHAR(9) COLLATE utf8mb4_da_0900_ai_ci PRIMARY KEY, a INT, b VARCHAR(9)"),
    BINARY_KEY("k VARBINARY(9) PRIMARY KEY, a INT, b VARCHAR(9)"),
    BUSINESS_KEY("id BIGINT AUTO_INCREMENT PRIMARY KEY, k INT NOT NULL UNIQUE, a INT, b VARCHAR(9)"),
    REQUIRED_COLUMNS("k INT PRIMARY KEY, a INT NOT NULL, b VARCHAR(9) NOT NULL"),
    GENERATED_COLUMN("k INT PRIMARY KEY, a INT, b VARCHAR(9) AS (CONCAT('g', a)) STORED"),
    CHECKED("k INT PRIMARY KEY, a INT CHECK (a <> 3), b VARCHAR(1)"),
    SECOND_UNIQUE_KEY("k INT PRIMARY KEY, a INT NOT NULL UNIQUE, b VARCHAR(9)"),
    NO_SPARE_VALUE("k INT PRIMARY KEY, a INT NOT NULL UNIQUE CHECK (a BETWEEN 1 AND 4), b VARCHAR(9)"),
    TWO_MORE_UNIQUE_KEYS("k INT PRIMARY KEY, a INT UNIQUE, b VARCHAR(9) NOT NULL, UNIQUE (b, ver)"),
    BUSINESS_AND_UNIQUE_KEY(
            "id BIGINT AUTO_INCREMENT PRIMARY KEY, a INT NOT NULL UNIQUE, k INT NOT NULL UNIQUE, b VARCHAR(9)"),
    TREE("k INT PRIMARY KEY, a INT, b VARCHAR(9), FOREIGN KEY (a) REFERENCES %1$s (k)"),
    TREE_OF_ROWS_THAT_NEED_A_PARENT(
            "k INT PRIMARY KEY, a INT NOT NULL, b VARCHAR(9), FOREIGN KEY (a) REFERENCES %1$s (k) ON DELETE CASCADE"),
    /** The source deletes only leaves, so no delete may ever cascade. */
    TREE_THAT_COULD_CASCADE("k INT PRIMARY KEY, a INT, b VARCHAR(9) UNIQUE, FOREIGN KEY (a) REFERENCES %1$s (k) %2$s"),
    /** The source deletes whole branches, as MySQL's binlog shows them: by their root alone. */
    TREE_THAT_CASCADES("k INT PRIMARY KEY, a INT, b VARCHAR(9), FOREIGN KEY (a) REFERENCES %1$s (k) ON DELETE CASCADE");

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

    public String ddl(String table, boolean isReference) {
        return "CREATE TABLE " + table + " (ver BIGINT, own INT NOT NULL DEFAULT 0, "
                + String.format(columns, table, isReference ? "" : "ON DELETE CASCADE") + ") CHARSET utf8mb4";
    }

    public List<String> key() {
        return key;
    }

    public boolean hasTextKey() {
        return columns.startsWith("k VAR");
    }

    /** Whether one key's change can depend on another's. */
    public boolean linksRows() {
        return isTree()
                || this == NO_SPARE_VALUE
                || this == SECOND_UNIQUE_KEY
                || this == TWO_MORE_UNIQUE_KEYS
                || this == BUSINESS_AND_UNIQUE_KEY
                || this == NO_KEY_IN_FLINK;
    }

    boolean hasRequiredValues() {
        return columns.contains("a INT NOT NULL") || columns.contains("b VARCHAR(9) NOT NULL");
    }

    public boolean isTree() {
        return name().startsWith("TREE");
    }

    /** A key that is used again after a cascade would make the result depend on the order between keys. */
    boolean reusesKeys() {
        return this != TREE_THAT_CASCADES && this != TREE_OF_ROWS_THAT_NEED_A_PARENT;
    }
}
