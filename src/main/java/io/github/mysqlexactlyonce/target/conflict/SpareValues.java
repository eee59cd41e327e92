package io.github.mysqlexactlyonce.target.conflict;

import static java.util.stream.Collectors.joining;

import io.github.mysqlexactlyonce.mysql.MySqlException;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.Sql;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import java.util.SplittableRandom;

/** Guesses at values that a column would take and no row has. The guesses differ in kind, to get past CHECK constraints. */
final class SpareValues {
    static final int ATTEMPTS = 40;

    private static final String LETTERS = "abcdefghijklmnopqrstuvwxyz0123456789";

    private final Session session;
    private final TableName table;
    private final SplittableRandom random = new SplittableRandom();

    SpareValues(Session session, TableName table) {
        this.session = session;
        this.table = table;
    }

    /** {@code stored} is the column's present value in the statement. */
    String expression(Column column, String stored, int attempt) throws MySqlException {
        if (attempt == 0 && column.isNullable()) {
            return "NULL";
        }
        if (column.family().isNumeric()) {
            return number(column, attempt);
        }
        switch (column.family()) {
            case TEXT:
            case BINARY:
                // Keeping the end of the value keeps much of its form.
                int length = (int) Math.min(column.length(), attempt % 2 == 0 ? 12 : 3);
                String letters = random.ints(length, 0, LETTERS.length())
                        .mapToObj(i -> LETTERS.substring(i, i + 1))
                        .collect(joining());
                return attempt % 2 == 0
                        ? Sql.string(letters)
                        : "CONCAT(" + Sql.string(letters) + ", SUBSTRING(" + stored + ", " + (length + 1) + "))";
            case TIME:
                return "SEC_TO_TIME(" + random.nextInt(86_400) + ")";
            case ENUM:
            case SET:
                return Integer.toString(attempt + 1);
            default:
                return column.family().hasDate()
                        ? stored + " + INTERVAL " + random.nextInt(-2000, 2000) + " DAY"
                        : "NULL";
        }
    }

    private String number(Column column, int attempt) throws MySqlException {
        // A large id would push the AUTO_INCREMENT counter up for good.
        if (attempt < 2 && !column.isAutoIncrement()) {
            long limit = (long) Math.pow(
                    10, Math.min(15, Math.max(1, column.precision() - Math.max(0, column.scale()) - 1)));
            return Long.toString(random.nextLong(limit / 2, limit));
        }
        if (attempt < 4) {
            String beyond = String.format(attempt % 2 == 0 ? "MAX(%s) + 1.0" : "MIN(%s) - 1.0", column.quotedName());
            return session.queryOne("SELECT IFNULL(" + beyond + ", 0) FROM " + table.quoted(), row -> row.getString(1));
        }
        return Long.toString(random.nextLong(1L << Math.min(attempt, 20)));
    }
}
