package io.github.mysqlexactlyonce.sink.queries;

import java.util.List;
import java.util.Locale;

/**
 * A query over the views {@code a} and {@code b} and the MySQL table {@code dim}. Each gives the columns k, j, x and y.
 * Its key is k, or k and j.
 */
enum Query {
    AGGREGATE("SELECT k, 0, COUNT(*), SUM(v) FROM a GROUP BY k"),
    COMPUTED_KEY("SELECT 2 * MOD(k, 7) + 1, 0, COUNT(DISTINCT v), MAX(v) FROM a GROUP BY MOD(k, 7)"),
    HAVING(
            "SELECT k, 0, COUNT(*), MIN(v) FROM a GROUP BY k HAVING MOD(k, 2) = 0 OR MOD(COUNT(*), 3) <> 0",
            "k",
            Query.EVEN),
    AGGREGATE_OF_AGGREGATE("SELECT MOD(k, 20), 0, SUM(c), MAX(s) FROM sum_a GROUP BY MOD(k, 20)"),
    HISTOGRAM("SELECT c, 0, COUNT(*), SUM(s) FROM sum_a GROUP BY c", "k", "FALSE"),
    INNER_JOIN("SELECT l.k, 0, l.s, r.s FROM sum_a AS l JOIN sum_b AS r ON l.k = r.k"),
    LEFT_JOIN("SELECT l.k, 0, l.s, r.v FROM sum_a AS l LEFT JOIN live_b AS r ON l.k = r.k"),
    RIGHT_JOIN_OF_EVENTS("SELECT r.n, 0, r.v, l.v FROM live_b AS l RIGHT JOIN a AS r ON l.k = r.k"),
    FULL_JOIN("SELECT COALESCE(l.k, r.k), 0, l.s, r.s FROM sum_a AS l FULL JOIN sum_b AS r ON l.k = r.k"),
    JOIN_ON_A_CHANGING_COLUMN(
            "SELECT l.k, 0, l.v, r.s FROM live_a AS l LEFT JOIN sum_b AS r ON l.g = r.k", "k", Query.EVEN),
    ANTI_JOIN(
            "SELECT k, 0, c, s FROM sum_a WHERE k NOT IN (SELECT k FROM live_b WHERE MOD(k, 2) = 1)", "k", Query.EVEN),
    TOP_N_BY_PLACE(
            "SELECT g, place, n, v FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY g ORDER BY v DESC, n) AS place FROM a) WHERE place <= 3",
            "k, j",
            "TRUE"),
    TOP_N_BY_ROW(
            "SELECT n, 0, g, v FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY g ORDER BY v DESC, n) AS place FROM b) WHERE place <= 3"),
    TOP_N_OF_AGGREGATE(
            "SELECT h, place, k, s FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY h ORDER BY s DESC, k) AS place"
                    + " FROM (SELECT *, MOD(k, 4) AS h FROM sum_a)) WHERE place <= 4",
            "k, j",
            "TRUE"),
    LAST_ROW("SELECT k, 0, n, v FROM live_a", "k", Query.EVEN),
    FIRST_ROW(
            "SELECT k, 0, n, v FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts) AS place FROM b) WHERE place = 1"),
    TUMBLING_WINDOW(
            "SELECT g, 60 * MINUTE(window_end) + SECOND(window_end), COUNT(*), SUM(v)"
                    + " FROM TABLE(TUMBLE(TABLE a, DESCRIPTOR(ts), INTERVAL '30' SECOND)) GROUP BY window_start, window_end, g",
            "k, j",
            "TRUE"),
    AGGREGATE_OF_HOPPING_WINDOWS(
            "SELECT g, 0, MAX(s), COUNT(*) FROM (SELECT g, SUM(v) AS s FROM"
                    + " TABLE(HOP(TABLE b, DESCRIPTOR(ts), INTERVAL '20' SECOND, INTERVAL '40' SECOND)) GROUP BY window_start, window_end, g) GROUP BY g"),
    LOOKUP_JOIN("SELECT COALESCE(dim.w, -1), 0, COUNT(*), SUM(v) FROM (SELECT k, v, PROCTIME() AS now FROM a) AS e"
            + " LEFT JOIN dim FOR SYSTEM_TIME AS OF e.now ON e.k = dim.k GROUP BY COALESCE(dim.w, -1)");

    private static final String EVEN = "MOD(k, 2) = 0";

    final String sql;
    final String key;

    /** A MySQL condition for the keys that cannot leave the result once they are in it, unless it is for good. */
    final String staying;

    Query(String sql) {
        this(sql, "k", "TRUE");
    }

    Query(String sql, String key, String staying) {
        this.sql = sql;
        this.key = key;
        this.staying = staying;
    }

    /** What the queries share: each key's totals, and its last row, which for an odd key may be a delete. */
    static List<String> viewsOf(String events) {
        return List.of(
                String.format(
                        "CREATE VIEW sum_%1$s AS SELECT k, COUNT(*) AS c, SUM(v) AS s FROM %1$s GROUP BY k", events),
                String.format(
                        "CREATE VIEW live_%1$s AS SELECT n, k, g, v FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts DESC) AS place"
                                + " FROM %1$s) WHERE place = 1 AND (%2$s OR MOD(v, 3) <> 0)",
                        events, EVEN));
    }

    String table() {
        return "q_" + name().toLowerCase(Locale.ROOT);
    }
}
