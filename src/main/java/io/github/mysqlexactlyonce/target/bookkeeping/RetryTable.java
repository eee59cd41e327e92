package io.github.mysqlexactlyonce.target.bookkeeping;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.journal.StoredFormat;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.error.ErrorCode;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.schema.Listings;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.function.SupplierWithException;
import org.jspecify.annotations.Nullable;

/**
 * Stands beside a dead-letter table, and says of each letter whether it may still be applied. Whoever applies a letter,
 * or a later change of its key, first locks the letter's row here.
 */
@Internal
public final class RetryTable extends OwnTable {
    /** The table stores the names in lower case. */
    public enum State {
        /** No later change of its key is known. */
        OPEN,
        SUPERSEDED,
        /** A later change of its key could have gone unnoticed. So it is with every letter that has no row here. */
        UNKNOWN;

        private String sql() {
            return Sql.string(name().toLowerCase(Locale.ROOT));
        }
    }

    private static final String SUFFIX = "_retry";
    private static final int LONGEST_NAME = 64;
    private static final int FORMAT_VERSION = 1;
    private static final int VALUES_PER_STATEMENT = 1000;
    private static final int PACKET_HEADROOM = 2048;

    private final TableName letters;
    private final String target;

    public RetryTable(TableName letters, TableName target) {
        this(letters, target.toString());
    }

    private RetryTable(TableName letters, String target) {
        super(
                beside(letters),
                "sink.dead-letter-table",
                "SELECT, INSERT, UPDATE, DELETE",
                List.of(
                        "letter_id BIGINT NOT NULL",
                        "target_table VARCHAR(130) NOT NULL",
                        "state VARCHAR(10) NOT NULL",
                        "key_scheme VARCHAR(36) NULL",
                        "key_digest VARCHAR(36) NULL",
                        "format_version INT NOT NULL",
                        "letter LONGTEXT NULL",
                        "created_at TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3)"),
                "PRIMARY KEY (letter_id), KEY by_key (target_table, state, key_scheme, key_digest)");
        this.letters = letters;
        this.target = target;
    }

    public static TableName beside(TableName letters) {
        String stem = letters.table();
        if (stem.length() + SUFFIX.length() > LONGEST_NAME) {
            String hash = String.format("_%08x", stem.hashCode());
            stem = stem.substring(0, LONGEST_NAME - SUFFIX.length() - hash.length()) + hash;
        }
        return new TableName(letters.database(), stem + SUFFIX);
    }

    /** One for each table that has letters. */
    public static List<RetryTable> forEachTarget(Session session, TableName letters) throws MySqlException {
        return session.query(
                Sql.TAG + "SELECT DISTINCT target_table FROM " + letters.quoted() + " ORDER BY 1",
                row -> new RetryTable(letters, row.getString(1)));
    }

    /** As {@code database.table}. */
    public String target() {
        return target;
    }

    /** Up to so many digests of the keys that have open letters. This is all that a sink without letters asks. */
    public List<String> openKeys(Session session, int most) throws MySqlException {
        return unlessUnusable(
                () -> session.query(
                        Sql.TAG + "SELECT key_digest FROM " + name.quoted() + whereOpen()
                                + " AND key_scheme IS NOT NULL LIMIT " + most,
                        row -> row.getString(1)),
                List.of());
    }

    /** The open letters whose keys were digested for another definition of the key. */
    public List<Long> keyedOtherwise(Session session, String scheme) throws MySqlException {
        return ids(session, "key_scheme <> " + Sql.string(scheme));
    }

    /** The open letters of these keys. */
    public List<Long> find(Session session, String scheme, Collection<String> digests) throws MySqlException {
        List<Long> ids = new ArrayList<>();
        for (String list : lists(digests.stream().map(Sql::string).collect(toList()))) {
            ids.addAll(ids(session, "key_scheme = " + Sql.string(scheme) + " AND key_digest IN " + list));
        }
        return ids;
    }

    /** Waits for whoever is applying or superseding these letters, and returns those that are open after that. */
    public NavigableMap<Long, String> lock(Session session, Collection<Long> ids) throws IOException {
        NavigableMap<Long, String> open = new TreeMap<>();
        for (String list : lists(ids)) {
            String sql = Sql.TAG + "SELECT letter_id, format_version, letter FROM " + name.quoted()
                    + " FORCE INDEX (PRIMARY)" + whereOpen() + " AND letter_id IN " + list + " FOR UPDATE";
            for (List<String> row :
                    session.query(sql, row -> List.of(row.getString(1), row.getString(2), row.getString(3)))) {
                StoredFormat.requireKnown("A letter in " + name, Integer.parseInt(row.get(1)), FORMAT_VERSION);
                open.put(Long.valueOf(row.get(0)), row.get(2));
            }
        }
        return open;
    }

    /** Scheme and digest are null for a letter without a key. One that fits into no statement is left unknown. */
    public void addOpen(Session session, long id, @Nullable String scheme, @Nullable String digest, String letter)
            throws MySqlException {
        String values = orNull(scheme) + ", " + orNull(digest) + ", " + Sql.string(letter);
        if (values.getBytes(UTF_8).length + PACKET_HEADROOM < session.maxPacketBytes()) {
            add(session, id, State.OPEN, values);
        }
    }

    public void addSuperseded(Session session, long id) throws MySqlException {
        add(session, id, State.SUPERSEDED, "NULL, NULL, NULL");
    }

    /** Ids recur once the dead-letter table has been truncated. */
    private void add(Session session, long id, State state, String keyAndLetter) throws MySqlException {
        unlessUnusable(
                () -> session.execute(String.format(
                        Locale.ROOT,
                        "%sREPLACE INTO %s (letter_id, target_table, state, format_version, key_scheme, key_digest, letter) VALUES (%d, %s, %s, %d, %s)",
                        Sql.TAG,
                        name.quoted(),
                        id,
                        Sql.string(target),
                        state.sql(),
                        FORMAT_VERSION,
                        keyAndLetter)),
                0L);
    }

    public void setKey(Session session, long id, String scheme, String digest) throws MySqlException {
        set(session, "key_scheme = " + Sql.string(scheme) + ", key_digest = " + Sql.string(digest), List.of(id));
    }

    public void setLetter(Session session, long id, String letter) throws MySqlException {
        set(session, "letter = " + Sql.string(letter), List.of(id));
    }

    /** These letters will never be applied. */
    public void close(Session session, Collection<Long> ids, State state) throws MySqlException {
        set(session, "letter = NULL, state = " + state.sql(), ids);
    }

    /** For when all rows of the target go. */
    public void supersedeAll(Session session) throws MySqlException {
        close(session, unlessUnusable(() -> ids(session, "TRUE"), List.of()), State.SUPERSEDED);
    }

    /** Takes applied letters out of both tables. */
    public void remove(Session session, Collection<Long> ids) throws MySqlException {
        for (String list : lists(ids)) {
            session.execute(Sql.TAG + "DELETE FROM " + name.quoted() + " WHERE letter_id IN " + list);
            session.execute(Sql.TAG + "DELETE FROM " + letters.quoted() + " WHERE id IN " + list);
        }
    }

    /** The open letters that are still in the dead-letter table, the oldest first, each with its size. */
    public NavigableMap<Long, Long> due(Session session) throws MySqlException {
        NavigableMap<Long, Long> sizes = new TreeMap<>();
        if (exists(session)) {
            session.query(
                    Sql.TAG + "SELECT d.id, LENGTH(r.letter)" + lettersWithTheirRows() + " AND r.state = "
                            + State.OPEN.sql(),
                    row -> sizes.put(row.getLong(1), row.getLong(2)));
        }
        return sizes;
    }

    /** How many of the letters in the dead-letter table are in each state. */
    public Map<State, Long> count(Session session) throws MySqlException {
        String sql = exists(session)
                ? "SELECT IFNULL(r.state, 'unknown'), COUNT(*)" + lettersWithTheirRows() + " GROUP BY 1"
                : "SELECT 'unknown', COUNT(*) FROM " + letters.quoted() + " WHERE target_table = " + Sql.string(target);
        Map<State, Long> counts = new EnumMap<>(State.class);
        session.query(
                Sql.TAG + sql,
                row -> counts.put(State.valueOf(row.getString(1).toUpperCase(Locale.ROOT)), row.getLong(2)));
        return counts;
    }

    /** Deletes the rows of the letters that someone has deleted, so that no sink looks out for their keys any more. */
    public static void prune(Session session, TableName letters) throws MySqlException {
        TableName name = beside(letters);
        if (Listings.hasTable(session, name)) {
            // A plain read, since a locking one would wait for the sinks that are adding letters.
            String orphans = " FROM " + name.quoted() + " r WHERE NOT EXISTS (SELECT 1 FROM " + letters.quoted()
                    + " d WHERE d.id = r.letter_id)";
            for (String list : lists(session.query(Sql.TAG + "SELECT letter_id" + orphans, row -> row.getLong(1)))) {
                session.execute(Sql.TAG + "DELETE FROM " + name.quoted() + " WHERE letter_id IN " + list);
            }
        }
    }

    /** A row that is older than its letter was made for an earlier one with the same id. */
    private String lettersWithTheirRows() {
        return " FROM " + letters.quoted() + " d LEFT JOIN " + name.quoted() + " r ON r.letter_id = d.id"
                + " AND UNIX_TIMESTAMP(r.created_at) >= UNIX_TIMESTAMP(d.failed_at) WHERE d.target_table = "
                + Sql.string(target);
    }

    private boolean exists(Session session) throws MySqlException {
        return Listings.hasTable(session, name);
    }

    private List<Long> ids(Session session, String condition) throws MySqlException {
        return session.query(
                Sql.TAG + "SELECT letter_id FROM " + name.quoted() + whereOpen() + " AND " + condition,
                row -> row.getLong(1));
    }

    private void set(Session session, String assignments, Collection<Long> ids) throws MySqlException {
        for (String list : lists(ids)) {
            session.execute(
                    Sql.TAG + "UPDATE " + name.quoted() + " SET " + assignments + " WHERE letter_id IN " + list);
        }
    }

    private String whereOpen() {
        return " WHERE target_table = " + Sql.string(target) + " AND state = " + State.OPEN.sql();
    }

    private static List<String> lists(Collection<?> values) {
        List<String> all = values.stream().map(String::valueOf).collect(toList());
        List<String> lists = new ArrayList<>();
        for (int from = 0; from < all.size(); from += VALUES_PER_STATEMENT) {
            lists.add("(" + String.join(",", all.subList(from, Math.min(all.size(), from + VALUES_PER_STATEMENT)))
                    + ")");
        }
        return lists;
    }

    private static String orNull(@Nullable String text) {
        return text == null ? "NULL" : Sql.string(text);
    }

    /** An account may have no right but to insert letters. Those are then never retried. */
    private static <T> T unlessUnusable(SupplierWithException<T, MySqlException> statement, T otherwise)
            throws MySqlException {
        try {
            return statement.get();
        } catch (MySqlException e) {
            if (e.is(ErrorCode.DENIED, ErrorCode.MISSING_TABLE)) {
                return otherwise;
            }
            throw e;
        }
    }
}
