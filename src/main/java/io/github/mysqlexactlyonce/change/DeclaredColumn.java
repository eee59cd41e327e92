package io.github.mysqlexactlyonce.change;

import com.fasterxml.jackson.annotation.JsonCreator;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.jspecify.annotations.Nullable;

/** A column as a source of schema changes declares it. */
@Internal
public final class DeclaredColumn {
    private final String name;
    private final String type;
    private final @Nullable String defaultSql;
    private final String comment;

    /** {@code defaultSql} is a literal or CURRENT_TIMESTAMP, as it stands in a statement. */
    public DeclaredColumn(String name, LogicalType type, @Nullable String defaultSql, String comment) {
        this(name, type.asSerializableString(), defaultSql, comment);
    }

    @JsonCreator
    private DeclaredColumn(String name, String type, @Nullable String defaultSql, String comment) {
        this.name = name;
        this.type = type;
        this.defaultSql = defaultSql;
        this.comment = comment;
    }

    public String name() {
        return name;
    }

    public LogicalType type() {
        return LogicalTypeParser.parse(type, DeclaredColumn.class.getClassLoader());
    }

    public Optional<String> defaultSql() {
        return Optional.ofNullable(defaultSql);
    }

    public String comment() {
        return comment;
    }
}
