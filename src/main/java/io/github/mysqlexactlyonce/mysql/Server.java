package io.github.mysqlexactlyonce.mysql;

/** What the connector asks of a server beside its tables, in that server's words. */
public final class Server {
    private Server() {}

    /** How many rows MySQL would look at. Unlike {@code information_schema}, EXPLAIN is never a day behind. */
    public static long estimateRows(Session session, String query) throws MySqlException {
        return session.queryOne("EXPLAIN FORMAT=TRADITIONAL " + query, row -> row.getLong("rows"));
    }
}
