package io.github.mysqlexactlyonce.mysql.schema;

import io.github.mysqlexactlyonce.mysql.dialect.Dialect;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.Preconditions;
import org.jspecify.annotations.Nullable;

/** A column as {@code information_schema.COLUMNS} describes it. */
@Internal
public final class Column {
    private static final String FIELDS = "column_name, data_type, column_type, is_nullable, column_default, extra,"
            + " character_maximum_length, numeric_precision, numeric_scale, datetime_precision, character_set_name,"
            + " collation_name, generation_expression, column_comment, @@sql_mode, @@explicit_defaults_for_timestamp";

    private static final Pattern PLAIN_TYPE = Pattern.compile("(\\w+)(?:\\((\\d+)(?:,(\\d+))?\\))?");

    private final String name;
    private final String dataType;
    private final String columnType;
    private final TypeFamily family;
    private final boolean nullable;
    private final @Nullable String defaultValue;
    private final boolean hasComputedDefault;
    private final String extra;
    private final long length;
    private final int precision;
    private final int scale;
    private final @Nullable String characterSet;
    private final @Nullable String collation;
    private final String generationExpression;
    private final String comment;

    /** Of the session that read the definition. */
    private final List<String> sqlModes;

    private final boolean hasExplicitDefaults;

    private final Dialect dialect;

    /** Reads a row of {@link #fields}, for a table with this definition. */
    Column(ResultSet row, Dialect dialect, String ddl) throws SQLException {
        this.dialect = dialect;
        name = row.getString(1);
        // MariaDB's JSON is a LONGTEXT with this check.
        boolean isJson =
                row.getString(2).equals("longtext") && ddl.contains(" CHECK (json_valid(" + Sql.name(name) + "))");
        dataType = isJson ? "json" : row.getString(2).toLowerCase(Locale.ROOT);
        columnType = row.getString(3);
        family = TypeFamily.of(dataType);
        nullable = "YES".equals(row.getString(4));
        defaultValue = row.getString(5);
        hasComputedDefault = row.getBoolean(17);
        extra = Objects.toString(row.getString(6), "").toLowerCase(Locale.ROOT);
        // MariaDB's UUID and INET types travel as text, but have none of its attributes.
        boolean isOnlyShownAsText = family == TypeFamily.TEXT && row.getString(11) == null;
        length = isOnlyShownAsText ? Long.MAX_VALUE : row.getLong(7);
        precision = row.getInt(8);
        boolean unscaledFloat = (family == TypeFamily.FLOAT || family == TypeFamily.DOUBLE) && row.getString(9) == null;
        scale = unscaledFloat ? -1 : row.getInt(9) + row.getInt(10);
        characterSet = isOnlyShownAsText ? "utf8mb4" : row.getString(11);
        collation = isOnlyShownAsText ? "utf8mb4_general_ci" : row.getString(12);
        generationExpression = Objects.toString(row.getString(13), "");
        comment = Objects.toString(row.getString(14), "");
        sqlModes = List.of(row.getString(15).split(",", -1));
        hasExplicitDefaults = row.getBoolean(16);
    }

    private Column(String name, Matcher type, boolean nullable, @Nullable Column predecessor) {
        this.name = name;
        this.dataType = type.group(1);
        this.columnType = type.group();
        this.family = TypeFamily.of(dataType);
        this.nullable = nullable;
        this.defaultValue = null;
        this.hasComputedDefault = false;
        this.dialect = Dialect.MYSQL_8;
        this.extra = "";
        int size = type.group(2) == null ? -1 : Integer.parseInt(type.group(2));
        boolean isText = family == TypeFamily.TEXT;
        this.length = isText || family == TypeFamily.BINARY ? Integer.toUnsignedLong(size) : 0;
        this.precision = family == TypeFamily.DECIMAL || family == TypeFamily.BIT ? size : 0;
        this.scale = type.group(3) != null
                ? Integer.parseInt(type.group(3))
                : family == TypeFamily.FLOAT || family == TypeFamily.DOUBLE
                        ? -1
                        : family.hasDate() || family == TypeFamily.TIME ? Math.max(0, size) : 0;
        Optional<Column> text = Optional.ofNullable(predecessor).filter(column -> column.family.isCharacter());
        this.characterSet = isText ? text.flatMap(Column::characterSet).orElse("utf8mb4") : null;
        this.collation = isText
                ? text.flatMap(Column::collation).or(dialect::exactCollation).orElseThrow()
                : null;
        this.generationExpression = "";
        this.sqlModes = List.of();
        this.hasExplicitDefaults = true;
        this.comment = "";
    }

    /** A column that is yet to be added, or to be made of its predecessor. Its type is one such as {@code DECIMAL(5,2)}. */
    public static Column expected(String name, String type, boolean nullable, @Nullable Column predecessor) {
        Matcher parts = PLAIN_TYPE.matcher(type.toLowerCase(Locale.ROOT).replace("boolean", "tinyint(1)"));
        Preconditions.checkArgument(parts.matches(), type);
        return new Column(name, parts, nullable, predecessor);
    }

    static String fields(Dialect dialect) {
        return FIELDS + ", " + dialect.hasComputedDefault();
    }

    /** That of the server which described the column. */
    public Dialect dialect() {
        return dialect;
    }

    public String name() {
        return name;
    }

    public String quotedName() {
        return Sql.name(name);
    }

    /** The bare type in lower case, such as {@code varchar}. */
    public String dataType() {
        return dataType;
    }

    /** The whole type as MySQL prints it, such as {@code int unsigned} or {@code enum('s','l')}. */
    public String columnType() {
        return columnType;
    }

    public TypeFamily family() {
        return family;
    }

    public boolean isUnsigned() {
        return family.isNumeric() && columnType.contains("unsigned");
    }

    public boolean isNullable() {
        return nullable;
    }

    /** Whether NULL stands for the current time, as it does without {@code explicit_defaults_for_timestamp}. */
    boolean takesNullForNow() {
        return family == TypeFamily.TIMESTAMP && !nullable && !hasExplicitDefaults;
    }

    public boolean isAutoIncrement() {
        return extra.contains("auto_increment");
    }

    /** Whether inserting 0, like NULL, has MySQL assign the next id. */
    public boolean assignsIdForZero() {
        return isAutoIncrement() && !sqlModes.contains("NO_AUTO_VALUE_ON_ZERO");
    }

    /** Whether statements see a CHAR with the spaces that fill it. */
    public boolean isSeenPadded() {
        return dataType.equals("char") && sqlModes.contains("PAD_CHAR_TO_FULL_LENGTH");
    }

    public boolean isGenerated() {
        return !generationExpression.isEmpty();
    }

    /** As this kind of server prints it. */
    public Optional<String> defaultValue() {
        return Optional.ofNullable(defaultValue);
    }

    /** Whether the default is an expression, such as {@code (UUID())} or {@code CURRENT_TIMESTAMP}. */
    public boolean hasComputedDefault() {
        return hasComputedDefault;
    }

    /** Whether it has ON UPDATE CURRENT_TIMESTAMP. */
    public boolean isSetOnUpdate() {
        return extra.contains("on update");
    }

    public boolean isInvisible() {
        return extra.contains("invisible");
    }

    /** Whether an INSERT must give this column a value. */
    public boolean isRequired() {
        // An ENUM that is NOT NULL defaults to its first member.
        return !nullable && defaultValue == null && !isAutoIncrement() && !isGenerated() && family != TypeFamily.ENUM;
    }

    /** The most characters in a CHAR or VARCHAR; the most bytes in a TEXT or a binary type. */
    public long length() {
        return length;
    }

    /** Digits of a number, or bits of a BIT. */
    public int precision() {
        return precision;
    }

    /** Digits after the point, of a number or of a second; -1 for a FLOAT or DOUBLE that declares none. */
    public int scale() {
        return scale;
    }

    /** Width of an integer type or a BIT. */
    public int bits() {
        switch (dataType) {
            case "tinyint":
                return 8;
            case "smallint":
                return 16;
            case "mediumint":
                return 24;
            case "int":
                return 32;
            case "bigint":
                return 64;
            default:
                return precision;
        }
    }

    /** What a FLOAT or DOUBLE stores for a value, by MySQL's own arithmetic. */
    public double rounded(double value) {
        double unit = Math.pow(10, scale);
        double whole = Math.floor(value);
        double stored = scale < 0 ? value : whole + Math.rint((value - whole) * unit) / unit;
        // Adding zero turns -0.0 into 0.0.
        return (family == TypeFamily.FLOAT ? (float) stored : stored) + 0.0;
    }

    public Optional<String> characterSet() {
        return Optional.ofNullable(characterSet);
    }

    public Optional<String> collation() {
        return Optional.ofNullable(collation);
    }

    /** Empty unless the column is generated. */
    public String generationExpression() {
        return generationExpression;
    }

    public String comment() {
        return comment;
    }

    /** Makes a string expression compare as this column does, so that its index can be used. */
    public String comparable(String expression) {
        if (characterSet == null || collation == null) {
            return expression;
        }
        return "CONVERT(" + expression + " USING " + characterSet + ") COLLATE " + collation;
    }

    /** Such as {@code amount DECIMAL(10,0)}. */
    @Override
    public String toString() {
        boolean hasMembers = family == TypeFamily.ENUM || family == TypeFamily.SET;
        return name + " " + (hasMembers ? columnType : columnType.toUpperCase(Locale.ROOT));
    }
}
