package io.github.mysqlexactlyonce.mysql.dialect;

import java.util.List;
import java.util.Optional;

/** MySQL from 8.0.19 on. */
final class MySql8 implements Dialect {
    static final Dialect INSTANCE = new MySql8();

    private static final String INSERTED = "`new row`";

    @Override
    public DerivedTable derivedTable(String alias, List<String> columns) {
        return new DerivedTable("(VALUES ROW(", "),ROW(", ")) " + alias + " (" + String.join(", ", columns) + ")");
    }

    @Override
    public String onDuplicateKeyUpdate() {
        return " AS " + INSERTED + " ON DUPLICATE KEY UPDATE ";
    }

    /** VALUES() is deprecated, but through the row's alias a TIMESTAMP is only its wall clock. */
    @Override
    public String inserted(String table, String column, boolean isTimestamp) {
        return isTimestamp ? Dialect.super.inserted(table, column, true) : INSERTED + "." + column;
    }

    @Override
    public boolean readsOffsets() {
        return true;
    }

    @Override
    public boolean passesOnInstants() {
        return false;
    }

    @Override
    public boolean refusesNullInJoins() {
        return true;
    }

    @Override
    public boolean castsToFloat() {
        return true;
    }

    @Override
    public boolean hasModernDdl() {
        return true;
    }

    @Override
    public Optional<String> exactCollation() {
        return Optional.of("utf8mb4_0900_bin");
    }

    @Override
    public Optional<String> primaryKeyRequirement() {
        return Optional.of("sql_require_primary_key");
    }

    @Override
    public List<String> sessionSettings(boolean isForWriting) {
        return List.of();
    }

    @Override
    public String indexFields() {
        return "is_visible = 'YES', expression";
    }

    @Override
    public String hasComputedDefault() {
        return "extra LIKE '%DEFAULT_GENERATED%'";
    }
}
