package io.github.mysqlexactlyonce.mysql.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.mysqlexactlyonce.mysql.Sql;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A table or view at one moment. {@link DefinitionReader} makes them. */
public final class TableDefinition {
    private final TableName name;
    private final String ddl;
    private final @Nullable String engine;
    private final String comment;
    private final List<Column> columns;
    private final Map<String, Column> byName = new HashMap<>();
    private final List<UniqueKey> uniqueKeys;
    private final Map<String, String> selfReferences;

    TableDefinition(
            TableName name,
            String ddl,
            @Nullable String engine,
            String comment,
            List<Column> columns,
            List<UniqueKey> uniqueKeys,
            Map<String, String> selfReferences) {
        this.name = name;
        this.ddl = ddl;
        this.engine = engine;
        this.comment = comment;
        this.columns = List.copyOf(columns);
        this.uniqueKeys = List.copyOf(uniqueKeys);
        this.selfReferences = selfReferences;
        columns.forEach(column -> byName.put(Sql.fold(column.name()), column));
    }

    public TableName name() {
        return name;
    }

    /** SHOW CREATE TABLE without the AUTO_INCREMENT counter: it differs exactly when the definition does. */
    public String ddl() {
        return ddl;
    }

    /** Stands for {@link #ddl()} where that is too long to keep. Never 0. */
    public long fingerprint() {
        return UUID.nameUUIDFromBytes(ddl.getBytes(UTF_8)).getLeastSignificantBits();
    }

    /** Empty for a view. */
    public Optional<String> engine() {
        return Optional.ofNullable(engine);
    }

    public String comment() {
        return comment;
    }

    public List<Column> columns() {
        return columns;
    }

    /** Finds a column by its name in any letter case. */
    public Optional<Column> column(String columnName) {
        return Optional.ofNullable(byName.get(Sql.fold(columnName)));
    }

    /** The primary key comes first. */
    public List<UniqueKey> uniqueKeys() {
        return uniqueKeys;
    }

    public Optional<UniqueKey> primaryKey() {
        return uniqueKeys.stream().filter(UniqueKey::isPrimary).findFirst();
    }

    /** Each column of a foreign key to this same table, with the column that it refers to. */
    public Map<String, String> selfReferences() {
        return selfReferences;
    }
}
