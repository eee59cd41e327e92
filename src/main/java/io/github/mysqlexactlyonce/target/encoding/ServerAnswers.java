package io.github.mysqlexactlyonce.target.encoding;

import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.dialect.DerivedTable;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.sql.ByteBuilder;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The results of one expression, for values that only the server can settle. It is asked about many at a time. */
final class ServerAnswers {
    private static final int MOST_KEPT = 10_000;
    private static final int STATEMENT_CHARS = 64 << 10;

    private final String expression;
    private final Map<String, byte[]> known = new HashMap<>();
    private final Set<String> wanted = new LinkedHashSet<>();

    ServerAnswers(UnaryOperator<String> expression) {
        this.expression = expression.apply("v");
    }

    /** Null until {@link #fetch} has run. Where the expression is NULL, the answer is one that no other value has. */
    byte @Nullable [] get(String renderedValue) {
        byte[] answer = known.get(renderedValue);
        if (answer == null) {
            wanted.add(renderedValue);
        }
        return answer;
    }

    void fetch(Session session) throws MySqlException {
        DerivedTable table = session.dialect().derivedTable("asked", List.of("n", "v"));
        while (!wanted.isEmpty()) {
            List<String> values = new ArrayList<>();
            List<String> rows = new ArrayList<>();
            int chars = 0;
            for (Iterator<String> next = wanted.iterator(); next.hasNext() && chars < STATEMENT_CHARS; ) {
                String value = next.next();
                rows.add(values.size() + "," + value);
                values.add(value);
                chars += value.length() + table.separator().length();
            }
            session.query(Sql.TAG + "SELECT n, " + expression + " FROM " + table.of(rows), row -> {
                String value = values.get(row.getInt(1));
                return known.put(value, Objects.requireNonNullElseGet(row.getBytes(2), () -> unlikeAnyOther(value)));
            });
            values.forEach(wanted::remove);
        }
    }

    /** Call it only when no answer is awaited. */
    void forgetIfFull() {
        if (known.size() > MOST_KEPT) {
            known.clear();
        }
    }

    /** Stands in for the weight of text that its column cannot hold. */
    static byte[] unlikeAnyOther(String text) {
        return new ByteBuilder().appendBits(-1).append(text).appendBits(-1).toByteArray();
    }
}
