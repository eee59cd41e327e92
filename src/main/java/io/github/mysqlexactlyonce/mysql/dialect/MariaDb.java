package io.github.mysqlexactlyonce.mysql.dialect;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.mysql.Sql;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** MariaDB from 10.6 on. */
final class MariaDb implements Dialect {
    static final Dialect INSTANCE = new MariaDb();

    @Override
    public boolean passesOnInstants() {
        return true;
    }

    /** It stores the type's zero value. */
    @Override
    public boolean refusesNullInJoins() {
        return false;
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
        return Optional.of("utf8mb4_nopad_bin");
    }

    @Override
    public Optional<String> primaryKeyRequirement() {
        return Optional.of("innodb_force_primary_key");
    }

    /** The server ignores {@link Sql#SORT_HINTS}, and would turn a long IN list into a subquery that may scan the table. */
    @Override
    public List<String> sessionSettings(boolean isForWriting) {
        return Stream.concat(
                        Stream.of("in_predicate_conversion_threshold = 0"),
                        isForWriting ? Stream.empty() : Sql.SORT_SETTINGS.stream())
                .collect(toList());
    }

    @Override
    public String indexFields() {
        return "ignored = 'NO', NULL";
    }

    /** Defaults are shown as SQL, so whatever is no literal is an expression. */
    @Override
    public String hasComputedDefault() {
        return "column_default NOT REGEXP '^(NULL$|[bx]?''|[-0-9])'";
    }
}
