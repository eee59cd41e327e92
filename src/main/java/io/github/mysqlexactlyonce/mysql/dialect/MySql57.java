package io.github.mysqlexactlyonce.mysql.dialect;

import io.github.mysqlexactlyonce.mysql.Sql;
import java.util.List;
import java.util.Optional;

/** MySQL 5.7. */
final class MySql57 implements Dialect {
    static final Dialect INSTANCE = new MySql57();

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
        return false;
    }

    @Override
    public boolean hasModernDdl() {
        return false;
    }

    @Override
    public Optional<String> exactCollation() {
        return Optional.empty();
    }

    @Override
    public Optional<String> primaryKeyRequirement() {
        return Optional.empty();
    }

    /** The server ignores {@link Sql#SORT_HINTS}. */
    @Override
    public List<String> sessionSettings(boolean isForWriting) {
        return isForWriting ? List.of() : Sql.SORT_SETTINGS;
    }

    @Override
    public String indexFields() {
        return "TRUE, NULL";
    }

    @Override
    public String hasComputedDefault() {
        return "data_type IN ('datetime', 'timestamp') AND column_default LIKE 'CURRENT%'";
    }
}
