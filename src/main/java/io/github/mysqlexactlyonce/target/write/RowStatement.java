package io.github.mysqlexactlyonce.target.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.sql.ByteBuilder;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import java.util.List;
import org.apache.flink.annotation.Internal;

/** A statement that takes any number of rows. */
@Internal
public final class RowStatement {
    private static final int MOST_ROWS = 1000;

    /** The driver copies a statement several times, and G1 takes a slow path for arrays from 512 KB. */
    private static final int MOST_BYTES = 192 << 10;

    private static final int PACKET_HEADROOM = 64;

    /** Renders one row; {@code index} counts through all the rows given. */
    interface RowRenderer {
        void append(int index, Change change, ByteBuilder out);
    }

    /** Runs a finished statement. */
    interface Runner {
        void run(String sql) throws MySqlException;
    }

    private final byte[] prefix;
    private final byte[] separator;
    private final RowRenderer renderer;
    private final byte[] suffix;

    /** The first row follows {@code prefix}, and the last is followed by {@code suffix}. */
    RowStatement(String prefix, String separator, RowRenderer renderer, String suffix) {
        this.prefix = (Sql.TAG + prefix).getBytes(UTF_8);
        this.separator = separator.getBytes(UTF_8);
        this.renderer = renderer;
        this.suffix = suffix.getBytes(UTF_8);
    }

    public void execute(Session session, List<Change> rows) throws MySqlException {
        run(rows, session.maxPacketBytes(), session::execute);
    }

    /** Cuts the rows into statements of a size that MySQL takes and handles well. */
    void run(List<Change> rows, int maxPacketBytes, Runner runner) throws MySqlException {
        int limit = maxPacketBytes - PACKET_HEADROOM - suffix.length;
        ByteBuilder sql = new ByteBuilder();
        int next = 0;
        while (next < rows.size()) {
            int first = next;
            sql.truncate(0);
            sql.append(prefix);
            while (next < rows.size() && next - first < MOST_ROWS && sql.length() < MOST_BYTES) {
                int before = sql.length();
                renderer.append(next, rows.get(next), next == first ? sql : sql.append(separator));
                if (sql.length() > limit) {
                    if (next == first) {
                        throw MySqlException.rowTooLarge(
                                sql.length() + suffix.length + PACKET_HEADROOM, maxPacketBytes);
                    }
                    sql.truncate(before);
                    break;
                }
                next++;
            }
            runner.run(sql.append(suffix).toString());
        }
    }
}
