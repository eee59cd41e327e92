package io.github.mysqlexactlyonce.target.write;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.Change.Kind;
import io.github.mysqlexactlyonce.change.ChangeCompactor;
import io.github.mysqlexactlyonce.change.KeyChanges;
import io.github.mysqlexactlyonce.change.Literal;
import io.github.mysqlexactlyonce.change.MergeRules;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.error.ErrorClass;
import io.github.mysqlexactlyonce.mysql.error.ErrorCode;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.mysql.schema.TypeFamily;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.function.ThrowingRunnable;

/** Sends the changes of many keys to MySQL in as few statements as their order allows. A failure leaves some of them applied. */
@Internal
public final class TableWriter {
    private final Session session;
    private final Binding binding;
    private final BulkLoader bulkLoader;
    private final Statements statements;
    private final boolean needsLookup;
    private final List<Integer> updated;
    private final int autoIncrement;

    public TableWriter(Session session, Binding binding, BulkLoader bulkLoader) {
        this.session = session;
        this.binding = binding;
        this.bulkLoader = bulkLoader;
        this.statements = new Statements(binding);
        this.updated = statements.updatedFields();
        this.autoIncrement = binding.autoIncrementField().orElse(ChangeCompactor.NO_AUTO_INCREMENT);
        this.needsLookup = needsLookup(binding);
    }

    /** Whether ON DUPLICATE KEY UPDATE would do something else than an UPDATE or an INSERT. */
    private static boolean needsLookup(Binding binding) {
        MergeRules rules = binding.layout().rules();
        boolean usesUpIds = binding.table().columns().stream()
                .anyMatch(column -> column.isAutoIncrement() && !binding.isKey(column.name()));
        // MariaDB puts the present time for NULL in such a TIMESTAMP whatever its settings.
        boolean seesNoNull = rules.ignoresNull()
                && binding.written().values().stream()
                        .anyMatch(column -> binding.table().replacesNull(column)
                                || (column.family() == TypeFamily.TIMESTAMP && !column.isNullable()));
        return rules.skipsAbsentRows() || binding.hasGeneratedKey() || usesUpIds || seesNoNull;
    }

    /** Not TRUNCATE, which would commit. */
    public static void clear(Session session, TableDefinition table) throws MySqlException {
        String name = table.name().quoted();
        // Otherwise a row could not go before those that refer to it.
        String detach = table.selfReferences().keySet().stream()
                .filter(column -> table.column(column).orElseThrow().isNullable())
                .map(column -> Sql.name(column) + " = NULL")
                .collect(joining(", "));
        if (!detach.isEmpty()) {
            session.executeWithoutTimeout(Sql.TAG + "UPDATE " + name + " SET " + detach);
        }
        session.executeWithoutTimeout(Sql.TAG + "DELETE FROM " + name);
    }

    public Binding binding() {
        return binding;
    }

    public Session session() {
        return session;
    }

    /**
     * If {@code lookUp}, existing and new rows get separate statements. ON DUPLICATE KEY UPDATE is faster, but first
     * builds the row that it would insert, and so may be refused over values that an update would not even store.
     */
    public void write(List<KeyChanges> keys, boolean lookUp) throws MySqlException {
        requireStorable(keys.stream().flatMap(key -> key.changes().stream()));
        boolean separately = lookUp || needsLookup || anyNeedsLookup(keys);
        for (Round round : rounds(keys, separately)) {
            if (!round.deletes.isEmpty()) {
                // A key that is no date at all fails a DELETE, but only matches nothing in a SELECT.
                delete(lookUp ? select(round.deletes, true) : round.deletes);
            }
            if (!round.upserts.isEmpty()) {
                if (separately) {
                    updateOrInsert(round.upserts);
                } else {
                    statements.upsert().execute(session, bulkLoader.insertNew(session, binding, round.upserts));
                }
            }
            insert(round.inserts);
        }
    }

    /** ON DUPLICATE KEY UPDATE has no place for a rank, and takes a key of 0 for a request to assign an id. */
    private boolean anyNeedsLookup(List<KeyChanges> keys) {
        boolean keyIsId = binding.layout().key().contains(autoIncrement);
        return (keyIsId || binding.layout().rules().hasVersion())
                && keys.stream()
                        .flatMap(key -> key.changes().stream())
                        .anyMatch(change ->
                                change.hasRank() || (keyIsId && binding.asksForId(change.field(autoIncrement))));
    }

    /** Inserts the rows whose keys the table lacks, and leaves the others alone. */
    public void insertAbsent(List<Change> rows) throws MySqlException {
        requireStorable(rows.stream());
        insert(select(rows, false));
    }

    private void requireStorable(Stream<Change> changes) throws MySqlException {
        Optional<MySqlException> refusal = RepeatedHours.refusalOf(session, binding, changes);
        if (refusal.isPresent()) {
            throw refusal.get();
        }
    }

    private List<Change> select(List<Change> rows, boolean stored) throws MySqlException {
        BitSet existing = find(statements.findExisting(), rows);
        return IntStream.range(0, rows.size())
                .filter(i -> existing.get(i) == stored)
                .mapToObj(rows::get)
                .collect(toList());
    }

    private void delete(List<Change> rows) throws MySqlException {
        String clearing = binding.clearedFields().stream()
                .map(field -> statements.stored(field) + " = NULL")
                .collect(joining(", "));
        if (!binding.layout().rules().clearsOnDelete()) {
            statements.delete().execute(session, rows);
        } else if (!clearing.isEmpty()) {
            statements.assign(clearing, List.of(), "TRUE").execute(session, rows);
        }
    }

    private void insert(List<Change> rows) throws MySqlException {
        if (!rows.isEmpty() && !binding.layout().rules().skipsAbsentRows()) {
            statements.insert().execute(session, bulkLoader.insertNew(session, binding, rows));
        }
    }

    private void updateOrInsert(List<Change> rows) throws MySqlException {
        Map<Integer, Boolean> needsOwnUpdate = new HashMap<>();
        query(statements.findUpdated(), rows, found -> needsOwnUpdate.put(found.getInt(1), found.getBoolean(2)));
        boolean varies = binding.layout().rules().ignoresNull() || updated.contains(autoIncrement);
        Map<List<Integer>, List<Change>> byFieldsSet = new LinkedHashMap<>();
        List<Change> absent = new ArrayList<>();
        for (int i = 0; i < rows.size(); i++) {
            Change row = rows.get(i);
            if (needsOwnUpdate.containsKey(i) && (needsOwnUpdate.get(i) || joinWouldBendNull(row))) {
                session.execute(statements.updateAlone(
                        fieldsSet(row.fields(binding.layout().size())), row));
            } else if (needsOwnUpdate.containsKey(i)) {
                byFieldsSet
                        .computeIfAbsent(
                                varies ? fieldsSet(row.fields(binding.layout().size())) : updated,
                                fields -> new ArrayList<>())
                        .add(row);
            } else {
                absent.add(row);
            }
        }
        for (Map.Entry<List<Integer>, List<Change>> alike : byFieldsSet.entrySet()) {
            if (!alike.getKey().isEmpty()) {
                statements.update(alike.getKey()).execute(session, alike.getValue());
            }
        }
        insert(absent);
        if (binding.hasGeneratedKey()
                && !binding.layout().rules().skipsAbsentRows()
                && !select(rows, false).isEmpty()) {
            // Flink would take rows for one that MySQL keeps apart, and could never delete this one.
            throw new MySqlException(
                    ErrorClass.BAD_ROW, "MySQL generates another key for this row than the query gives it");
        }
    }

    private boolean joinWouldBendNull(Change row) {
        if (binding.table().dialect().refusesNullInJoins()) {
            return false;
        }
        Literal[] values = row.fields(binding.layout().size());
        return fieldsSet(values).stream()
                .anyMatch(field ->
                        values[field].isNull() && !binding.column(field).isNullable());
    }

    /** The fields that an update with these values sets. */
    public List<Integer> fieldsSet(Literal[] values) {
        List<Integer> fields = new ArrayList<>(updated);
        fields.removeIf(field -> !binding.layout().rules().overwrites(field, values[field])
                || (field == autoIncrement && binding.asksForId(values[field])));
        return fields;
    }

    boolean haveSameKey(Change first, Change second) throws MySqlException {
        return first.kind() != Kind.INSERT
                && (binding.compactor().haveSameKey(first, second)
                        || session.queryOne(statements.compareKeys(first, second), row -> row.getBoolean(1)));
    }

    /** Runs statements whole or not at all, and returns MySQL's objection to a row, if any. */
    public Optional<MySqlException> refusalOf(ThrowingRunnable<MySqlException> writes) throws MySqlException {
        Optional<MySqlException> refusal = SqlSavepoint.refusalOf(session, "before_rows", writes);
        if (refusal.isEmpty() || !refusal.get().is(ErrorCode.NULL_REFUSED)) {
            return refusal;
        }
        // Once a table with a BEFORE trigger has refused anyone's NULL, it refuses each UPDATE with a join until the
        // next INSERT.
        try {
            session.execute(statements.insertNothing());
        } catch (MySqlException e) {
            // A sink that only updates needs no right to insert.
            if (!e.is(ErrorCode.DENIED)) {
                throw e;
            }
        }
        return SqlSavepoint.refusalOf(session, "before_rows", writes);
    }

    BitSet find(RowStatement query, List<Change> rows) throws MySqlException {
        BitSet found = new BitSet();
        query(query, rows, row -> row.getInt(1)).forEach(found::set);
        return found;
    }

    private <T> List<T> query(RowStatement query, List<Change> rows, Session.RowReader<T> reader)
            throws MySqlException {
        List<T> results = new ArrayList<>();
        query.run(rows, session.maxPacketBytes(), sql -> results.addAll(session.query(sql, reader)));
        return results;
    }

    /** A change goes into the earliest round in which it still follows the earlier changes to its key. */
    private static List<Round> rounds(List<KeyChanges> keys, boolean oneUpsertPerRound) {
        List<Round> rounds = new ArrayList<>();
        for (KeyChanges key : keys) {
            int round = 0;
            Kind previous = Kind.DELETE;
            for (int i = 0; i < key.changes().size(); i++) {
                Change change = key.changes().get(i);
                if (previous == Kind.UPSERT && (oneUpsertPerRound || change.kind() == Kind.DELETE)) {
                    round++;
                }
                if (round == rounds.size()) {
                    rounds.add(new Round());
                }
                previous = change.kind();
                rounds.get(round).of(previous).add(change);
            }
        }
        return rounds;
    }

    private static final class Round {
        final List<Change> deletes = new ArrayList<>();
        final List<Change> upserts = new ArrayList<>();
        final List<Change> inserts = new ArrayList<>();

        List<Change> of(Kind kind) {
            return kind == Kind.DELETE ? deletes : kind == Kind.UPSERT ? upserts : inserts;
        }
    }
}
