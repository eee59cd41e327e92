package io.github.mysqlexactlyonce.target.write;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.Literal;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.error.ErrorClass;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.mysql.sql.TimestampSql;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds the instants that a server without offsets in its literals would store as another: the one of two with the same
 * wall clock that the clock does not lead back to. Only the server knows its zone, so it is asked.
 */
final class RepeatedHours {
    private static final int TIMES_PER_QUERY = 1000;
    private static final int SECONDS_AT = "'2024-11-03 06:30:".length();

    private RepeatedHours() {}

    /** Empty if all the changes can be applied. Of a delete only the key counts. */
    static Optional<MySqlException> refusalOf(Session session, Binding binding, Stream<Change> changes)
            throws MySqlException {
        List<Integer> fields = binding.written().keySet().stream()
                .filter(field -> binding.form(field).storesByWallClock())
                .collect(toList());
        List<Change> all = fields.isEmpty() ? List.of() : changes.collect(toList());
        for (int field : fields) {
            boolean isKey = binding.layout().key().contains(field);
            Map<String, Literal> byMinute = new LinkedHashMap<>();
            all.stream()
                    .filter(change -> isKey || !change.kind().isRemoval())
                    .map(change -> change.field(field))
                    .filter(value -> value.isInstant() && binding.form(field).holds(value))
                    .forEach(value -> byMinute.putIfAbsent(minuteOf(value.toString()), value));
            Optional<String> moved = firstMoved(session, binding.column(field), List.copyOf(byMinute.values()));
            if (moved.isPresent()) {
                return Optional.of(new MySqlException(
                        ErrorClass.BAD_ROW,
                        String.format(
                                "%s for %s lies in or rounds into a repeated or skipped daylight-saving hour of the session's time zone, and this server would take it for another instant."
                                        + " Add sessionVariables=time_zone='%%2B00:00' to 'url', unless the table's defaults, triggers or generated columns need that zone",
                                moved.get(), binding.column(field))));
            }
        }
        return Optional.empty();
    }

    /** Zones change at a full minute, so the values of one minute fare alike, unless they are rounded into the next. */
    private static String minuteOf(String literal) {
        return literal.startsWith("59.", SECONDS_AT) ? literal : literal.substring(0, SECONDS_AT);
    }

    private static Optional<String> firstMoved(Session session, Column column, List<Literal> instants)
            throws MySqlException {
        for (int from = 0; from < instants.size(); from += TIMES_PER_QUERY) {
            List<String> rows = instants.stream()
                    .skip(from)
                    .limit(TIMES_PER_QUERY)
                    .map(Literal::toString)
                    .collect(toList());
            List<String> moved = session.query(
                    Sql.TAG + "SELECT v FROM "
                            + session.dialect()
                                    .derivedTable("asked", List.of("v"))
                                    .of(rows) + " WHERE " + TimestampSql.isMovedByWallClock("v", column.scale())
                            + " LIMIT 1",
                    row -> row.getString(1));
            if (!moved.isEmpty()) {
                return Optional.of(moved.get(0));
            }
        }
        return Optional.empty();
    }
}
