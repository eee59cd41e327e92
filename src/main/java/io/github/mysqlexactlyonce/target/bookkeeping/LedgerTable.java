package io.github.mysqlexactlyonce.target.bookkeeping;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.journal.Json;
import io.github.mysqlexactlyonce.journal.StoredFormat;
import io.github.mysqlexactlyonce.ledger.Head;
import io.github.mysqlexactlyonce.ledger.Ledger;
import io.github.mysqlexactlyonce.ledger.Slots;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.error.ErrorClass;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.version1.Version1Ledger;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.annotation.Internal;

/** The ledger in MySQL: a row for each slot of each sink. */
@Internal
public final class LedgerTable extends OwnTable {
    /** Holds a sink's column history. Each of many tables has a slot that starts so. */
    public static final String HISTORY_SLOT = "columns";

    private static final int FORMAT_VERSION = 2;
    private static final int SLOTS_PER_STATEMENT = 100;
    private static final String WITHOUT_HISTORIES = String.format("(slot < '%1$s/' OR slot >= '%1$s0')", HISTORY_SLOT);

    private final TableName target;

    public LedgerTable(TableName name, TableName target) {
        super(
                name,
                "sink.ledger-table",
                "SELECT, INSERT, UPDATE, DELETE",
                List.of(
                        "sink_id VARCHAR(32) NOT NULL",
                        "slot VARCHAR(48) NOT NULL",
                        "format_version INT NOT NULL",
                        "target_table VARCHAR(130) NOT NULL",
                        "content MEDIUMTEXT NOT NULL",
                        "updated_at TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3)"),
                "PRIMARY KEY (sink_id, slot)");
        this.target = target;
    }

    public Slots slots(Session session, String sinkId) {
        return new StoredSlots(session, sinkId);
    }

    /** The ledgers in a database, whatever their names. */
    public static List<TableName> allIn(Session session, String database) throws MySqlException {
        TableName any = new TableName(database, "");
        return new LedgerTable(any, any).tablesLikeIt(session);
    }

    /** The table of each sink, as {@code database.table}, by the sink's id. */
    public static Map<String, String> sinksIn(Session session, TableName ledger) throws MySqlException {
        Map<String, String> tables = new LinkedHashMap<>();
        session.query(
                Sql.TAG + "SELECT sink_id, target_table FROM " + ledger.quoted() + " WHERE slot = "
                        + Sql.string(Head.SLOT) + " ORDER BY 2, updated_at",
                row -> tables.put(row.getString(1), row.getString(2)));
        return tables;
    }

    /** One moment of a sink's slots. It waits for no lock, since a sink that is stuck may hold them. */
    public Ledger peek(Session session, String sinkId) throws IOException {
        StoredSlots slots = new StoredSlots(session, sinkId);
        return new Ledger(slots, slots.select(WITHOUT_HISTORIES));
    }

    /** Deletes all of a sink's slots. */
    public void forget(Session session, String sinkId) throws MySqlException {
        session.execute(Sql.TAG + "DELETE FROM " + name.quoted() + " WHERE sink_id = " + Sql.string(sinkId));
    }

    List<String> sinksWith(Session session, String slot, String content) throws MySqlException {
        return session.query(
                Sql.TAG + "SELECT sink_id FROM " + name.quoted() + " WHERE slot = " + Sql.string(slot)
                        + " AND target_table = " + Sql.string(target.toString()) + " AND LOCATE(" + Sql.string(content)
                        + ", content)",
                row -> row.getString(1));
    }

    private final class StoredSlots implements Slots {
        private final Session session;
        private final String sinkId;

        StoredSlots(Session session, String sinkId) {
            this.session = session;
            this.sinkId = Sql.string(sinkId);
        }

        /** Only a locking read waits for a COMMIT whose reply was lost. The histories of many tables are left out. */
        @Override
        public Map<String, String> lockAll() throws IOException {
            return select(WITHOUT_HISTORIES + " FOR UPDATE");
        }

        @Override
        public Optional<String> read(String slot, boolean lock) throws IOException {
            return Optional.ofNullable(select("slot = " + Sql.string(slot) + (lock ? " FOR UPDATE" : ""))
                    .get(slot));
        }

        @Override
        public void insert(Map<String, String> slots) throws MySqlException {
            List<String> rows = slots.entrySet().stream()
                    .map(slot -> "(" + sinkId + ", " + Sql.string(slot.getKey()) + ", " + FORMAT_VERSION + ", "
                            + Sql.string(target.toString()) + ", " + Sql.string(slot.getValue()) + ")")
                    .collect(toList());
            String columns = " (sink_id, slot, format_version, target_table, content)";
            try {
                inGroups("INSERT INTO " + name.quoted() + columns + " VALUES ", rows, "");
            } catch (MySqlException e) {
                throw e.isConflict()
                        ? new MySqlException(ErrorClass.RETRY, "Another attempt wrote the ledger first.")
                        : e;
            }
        }

        @Override
        public void update(String slot, String content) throws MySqlException {
            session.execute(Sql.TAG + "UPDATE " + name.quoted() + " SET format_version = " + FORMAT_VERSION
                    + ", target_table = " + Sql.string(target.toString()) + ", content = " + Sql.string(content)
                    + where("slot = " + Sql.string(slot)));
        }

        @Override
        public void delete(Collection<String> slots) throws MySqlException {
            List<String> names = slots.stream().map(Sql::string).collect(toList());
            inGroups("DELETE FROM " + name.quoted() + where("slot IN ("), names, ")");
        }

        private Map<String, String> select(String condition) throws IOException {
            Map<String, String> slots = new HashMap<>();
            String sql = Sql.TAG + "SELECT slot, content, format_version FROM " + name.quoted() + where(condition);
            for (List<String> row :
                    session.query(sql, row -> List.of(row.getString(1), row.getString(2), row.getString(3)))) {
                int version = Integer.parseInt(row.get(2));
                StoredFormat.requireKnown("The ledger " + name, version, FORMAT_VERSION);
                slots.put(
                        row.get(0),
                        version == 1 ? Json.write(Version1Ledger.slot(row.get(0), row.get(1))) : row.get(1));
            }
            return slots;
        }

        private void inGroups(String prefix, List<String> items, String suffix) throws MySqlException {
            for (int from = 0; from < items.size(); from += SLOTS_PER_STATEMENT) {
                List<String> group = items.subList(from, Math.min(items.size(), from + SLOTS_PER_STATEMENT));
                session.execute(Sql.TAG + prefix + String.join(", ", group) + suffix);
            }
        }

        private String where(String condition) {
            return " WHERE sink_id = " + sinkId + " AND " + condition;
        }
    }
}
