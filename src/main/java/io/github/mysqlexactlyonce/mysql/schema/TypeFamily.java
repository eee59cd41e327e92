package io.github.mysqlexactlyonce.mysql.schema;

import java.util.Arrays;
import java.util.Set;
import org.apache.flink.annotation.Internal;

/** MySQL's types, grouped by how they store and compare values. */
@Internal
public enum TypeFamily {
    INTEGER("tinyint", "smallint", "mediumint", "int", "bigint"),
    DECIMAL("decimal"),
    FLOAT("float"),
    DOUBLE("double"),
    BIT("bit"),
    YEAR("year"),
    TEXT("char", "varchar", "tinytext", "text", "mediumtext", "longtext", "uuid", "inet4", "inet6"),
    ENUM("enum"),
    SET("set"),
    JSON("json"),
    BINARY("binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob"),
    DATE("date"),
    TIME("time"),
    DATETIME("datetime"),
    TIMESTAMP("timestamp"),
    /** Geometries and vectors, which travel as bytes in MySQL's own format. */
    OPAQUE;

    @SuppressWarnings("ImmutableEnumChecker") // Set.of is immutable.
    private final Set<String> dataTypes;

    TypeFamily(String... dataTypes) {
        this.dataTypes = Set.of(dataTypes);
    }

    static TypeFamily of(String dataType) {
        return Arrays.stream(values())
                .filter(family -> family.dataTypes.contains(dataType))
                .findFirst()
                .orElse(OPAQUE);
    }

    public boolean isNumeric() {
        return compareTo(YEAR) <= 0;
    }

    public boolean isFloating() {
        return this == FLOAT || this == DOUBLE;
    }

    /** Whether values have a character set and a collation. */
    public boolean isCharacter() {
        return this == TEXT || this == ENUM || this == SET;
    }

    public boolean hasSeconds() {
        return this == TIME || this == DATETIME || this == TIMESTAMP;
    }

    public boolean hasDate() {
        return this == DATE || this == DATETIME || this == TIMESTAMP;
    }
}
