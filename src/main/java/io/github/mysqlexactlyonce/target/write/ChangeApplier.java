package io.github.mysqlexactlyonce.target.write;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.ChangeCompactor;
import io.github.mysqlexactlyonce.change.KeyChanges;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.schema.DefinitionReader;
import io.github.mysqlexactlyonce.mysql.schema.ForeignKey;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.target.encoding.BadRow;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/** Applies the changes of each key whole or not at all, and finds by halving those that MySQL refuses. */
@Internal
public final class ChangeApplier {
    /** Is told of a change that MySQL has refused on its own. */
    public interface Refusals {
        void add(KeyChanges key, Change change, MySqlException refusal) throws IOException;
    }

    /** Applies the changes of a key one by one, and says whether they are done with. */
    private interface SingleWriter {
        boolean write(KeyChanges key) throws IOException;
    }

    // Singling out a clash takes about as long as resolving this many keys together.
    private static final int KEYS_PER_CLASH = 32;
    private static final int FEWEST_CLASHES_TO_JUDGE = 8;

    /** More keys at once are a load, which should not end up in one transaction. */
    private static final int MOST_KEYS_TO_ORDER = 1000;

    private final TableWriter writer;
    private final Binding binding;
    private final ChangeCompactor compactor;
    private final StoredRows stored;
    private final BadRowHandler badRows;
    private final RowCounts counts;
    private final @Nullable ForeignKeyBypass bypass;

    /** Only a refusal of the exact statements, which follow any refusal, says that a row is bad. */
    private boolean exact;

    public ChangeApplier(TableWriter writer, BadRowHandler badRows, RowCounts counts, boolean trustsForeignKeys) {
        this(writer, badRows, counts, trustsForeignKeys ? new ForeignKeyBypass(writer, true) : null);
    }

    private ChangeApplier(
            TableWriter writer, BadRowHandler badRows, RowCounts counts, @Nullable ForeignKeyBypass bypass) {
        this.writer = writer;
        this.binding = writer.binding();
        this.compactor = binding.compactor();
        this.stored = new StoredRows(writer);
        this.badRows = badRows;
        this.counts = counts;
        this.bypass = bypass;
    }

    /**
     * One for deleting rows that are inserted again before the commit, in which RESTRICT does not block. Empty unless all
     * children refer to the key, and so have a parent again afterwards.
     */
    public Optional<ChangeApplier> forReplacedRows() throws MySqlException {
        TableName table = binding.table().name();
        boolean isSafe = bypass == null
                && !binding.layout().rules().clearsOnDelete()
                && DefinitionReader.incomingKeys(writer.session(), table).stream()
                        .allMatch(key -> key.onDelete() != ForeignKey.Action.RESTRICT
                                || key.parentColumns().stream().allMatch(binding::isKey))
                && DefinitionReader.seesAllTables(writer.session(), table.database());
        return isSafe
                ? Optional.of(new ChangeApplier(writer, badRows, counts, new ForeignKeyBypass(writer, false)))
                : Optional.empty();
    }

    /** Returns the keys that are deferred, in order. None of their changes has been applied. */
    public List<KeyChanges> apply(List<KeyChanges> keys, boolean batchHasDeletes) throws IOException {
        // In a tree any delete could cascade to any row. Where values are scarce, a new row could take the last spare
        // one.
        if ((batchHasDeletes && !binding.table().selfReferences().isEmpty())
                || (keys.size() < MOST_KEYS_TO_ORDER && binding.constraints().hasScarceValues())) {
            return keys;
        }
        List<KeyChanges> prepared = new ArrayList<>(keys.size());
        for (KeyChanges key : keys) {
            prepared.add(prepare(key));
        }
        Set<KeyChanges> clashing = new Search(this::writeUnlessItClashes, !badRows.goesOn(), true).through(prepared);
        List<KeyChanges> deferred = new ArrayList<>();
        for (int i = 0; i < keys.size(); i++) {
            if (!clashing.isEmpty() && clashing.contains(prepared.get(i))) {
                deferred.add(keys.get(i));
            } else if (prepared.get(i).changes().size() < keys.get(i).changes().size()) {
                accountForLeftOut(keys.get(i));
            }
        }
        return deferred;
    }

    /** Resolves retractions, leaves out the changes that do not fit, and folds the rest where that hides nothing. */
    public KeyChanges prepare(KeyChanges key) {
        List<Change> changes = key.changes();
        if (changes.size() == 1
                && changes.get(0).kind() != Change.Kind.RETRACT
                && changes.get(0).checkedAgainst() == binding.fingerprint()) {
            return key;
        }
        // Retractions first: an update whose new row is bad leaves the old one.
        List<Change> fitting = new ArrayList<>(compactor.resolveRetractions(changes));
        fitting.removeIf(change -> misfit(change).isPresent());
        return key.with(
                badRows.goesOn() || binding.constraints().updatesReachChildren() ? fitting : compactor.fold(fitting));
    }

    /** Deals with what {@link #prepare} leaves out. Call it once for each key. */
    public void accountForLeftOut(KeyChanges key) throws IOException {
        int leftOut = key.changes().size() - prepare(key).changes().size();
        for (Change change : compactor.resolveRetractions(key.changes())) {
            Optional<BadRow> misfit = misfit(change);
            if (misfit.isPresent()) {
                badRows.reject(change, misfit.get());
                counts.addDeadLettered();
                leftOut--;
            }
        }
        counts.addFolded(leftOut);
    }

    /**
     * Applies prepared keys and returns those that clash with other rows. It rejects nothing: a change that is refused
     * for its values is only reported and skipped. One that clashes gives way to the next of its key.
     *
     * @param roughly whether to return untried neighbours too where clashes are dense. It has no effect on rows without a key,
     * whose order of arrival decides which of two that clash is the bad one.
     */
    public Collection<KeyChanges> tryToWrite(List<KeyChanges> keys, boolean roughly, Refusals refusals)
            throws IOException {
        return new Search(
                        key -> writeFoldingClashes(key, refusals),
                        roughly && !binding.layout().key().isEmpty(),
                        false)
                .through(keys);
    }

    /** Applies a change when nothing else will change, so that a clash is a bad row. */
    public void writeOrReject(Change change) throws IOException {
        Optional<MySqlException> refusal = write(change);
        if (refusal.isPresent()) {
            reject(change, refusal.get());
        }
    }

    public void reject(Change change, MySqlException refusal) throws IOException {
        badRows.reject(change, refusal);
        counts.addDeadLettered();
    }

    /** The prepared keys that lack a parent in another table, or delete a row that has children there. */
    public List<KeyChanges> blockedByOtherTables(List<KeyChanges> keys) throws MySqlException {
        return bypass == null ? stored.blockedByOtherTables(keys) : List.of();
    }

    /** Runs an update that is none of the changes, under the same rules for foreign keys. */
    public Optional<MySqlException> refusalOf(RowStatement update, List<Change> rows) throws MySqlException {
        ThrowingRunnable<MySqlException> statement = () -> update.execute(writer.session(), rows);
        return writer.refusalOf(
                bypass == null || rows.size() > 1 ? statement : () -> bypass.change(rows.get(0), false, statement));
    }

    public boolean setsBadRowsAside() {
        return badRows.goesOn();
    }

    public TableWriter writer() {
        return writer;
    }

    public RowCounts counts() {
        return counts;
    }

    private Optional<BadRow> misfit(Change change) {
        return change.checkedAgainst() == binding.fingerprint() ? Optional.empty() : binding.check(change);
    }

    private boolean writeUnlessItClashes(KeyChanges key) throws IOException {
        SqlSavepoint savepoint = savepointFor(key);
        Map<Change, MySqlException> refused = new LinkedHashMap<>();
        for (Change change : key.changes()) {
            Optional<MySqlException> refusal = write(change);
            if (refusal.isPresent() && refusal.get().isConflict()) {
                return undo(savepoint);
            }
            refusal.ifPresent(why -> refused.put(change, why));
        }
        for (Map.Entry<Change, MySqlException> bad : refused.entrySet()) {
            reject(bad.getKey(), bad.getValue());
        }
        return true;
    }

    private boolean writeFoldingClashes(KeyChanges key, Refusals refusals) throws IOException {
        SqlSavepoint savepoint = savepointFor(key);
        Change clashing = null;
        for (Change change : key.changes()) {
            Change attempt = change;
            if (clashing != null) {

                List<Change> folded = binding.compactorOfRefused().fold(List.of(clashing, change));
                boolean clears = binding.layout().rules().clearsOnDelete()
                        && clashing.kind() == Change.Kind.UPSERT
                        && change.kind() == Change.Kind.DELETE;
                if ((folded.size() > 1 && !clears) || !writer.haveSameKey(clashing, change)) {
                    break;
                }
                if (folded.size() > 1) {
                    // The row must still come to exist.
                    folded = compactor.withoutClearedValues(clashing, change, binding.clearedFields());
                    if (write(folded.get(0)).isPresent()) {
                        break;
                    }
                }
                attempt = folded.get(folded.size() - 1);
                counts.addFolded(1);
                if (Objects.equals(attempt, clashing)) {
                    continue;
                }
            }
            Optional<MySqlException> refusal = write(attempt);
            if (refusal.isEmpty()) {
                clashing = null;
            } else {
                refusals.add(key, change, refusal.get());
                clashing = refusal.get().isConflict() ? attempt : clashing;
            }
        }
        return clashing == null || undo(savepoint);
    }

    /** One change is refused whole, so only several need a savepoint. */
    private @Nullable SqlSavepoint savepointFor(KeyChanges key) throws MySqlException {
        return key.changes().size() > 1 ? new SqlSavepoint(writer.session(), "before_key", counts) : null;
    }

    private static boolean undo(@Nullable SqlSavepoint savepoint) throws MySqlException {
        if (savepoint != null) {
            savepoint.rollBack();
        }
        return false;
    }

    private Optional<MySqlException> write(Change change) throws MySqlException {
        List<KeyChanges> alone = List.of(new KeyChanges(0, List.of(change), false));
        return !exact && write(alone).isEmpty() ? Optional.empty() : write(alone);
    }

    private Optional<MySqlException> write(List<KeyChanges> keys) throws MySqlException {
        Optional<MySqlException> refusal = writer.refusalOf(() -> {
            if (bypass == null) {
                writer.write(keys, exact);
            } else {
                bypass.write(keys, exact);
            }
        });
        if (refusal.isEmpty()) {
            keys.forEach(key -> counts.applied(key.changes()));
        } else {
            exact = true;
        }
        return refusal;
    }

    /** One descent by halves. */
    private final class Search {
        private final SingleWriter singly;
        private final boolean rough;
        private final Set<KeyChanges> clashing = new HashSet<>();
        private boolean mayAskOtherTables;
        private int clashes;
        private int clashesInARow;

        Search(SingleWriter singly, boolean rough, boolean mayAskOtherTables) {
            this.singly = singly;
            this.rough = rough;
            this.mayAskOtherTables = mayAskOtherTables;
        }

        Set<KeyChanges> through(List<KeyChanges> keys) throws IOException {
            descend(keys, 0);
            return clashing;
        }

        private void descend(List<KeyChanges> keys, int keysBefore) throws IOException {
            boolean isDense = clashes >= Math.max(FEWEST_CLASHES_TO_JUDGE, keysBefore / KEYS_PER_CLASH);
            // After many clashes in a row, the next keys will hardly go in together.
            boolean goesSingly = keys.size() == 1
                    ? keys.get(0).changes().size() == 1
                    : !rough && clashesInARow >= FEWEST_CLASHES_TO_JUDGE;
            if (keys.isEmpty()
                    || (!goesSingly && write(keys).isEmpty())
                    || (keys.size() == 1 && singly.write(keys.get(0)))) {
                clashesInARow = 0;
            } else if (keys.size() > 1 && mayAskOtherTables) {
                mayAskOtherTables = false;
                clashing.addAll(blockedByOtherTables(keys));
                halve(keys.stream().filter(key -> !clashing.contains(key)).collect(toList()), keysBefore);
            } else if (keys.size() == 1 || (rough && isDense)) {
                clashing.addAll(keys);
                clashes += keys.size();
                clashesInARow += keys.size();
            } else {
                halve(keys, keysBefore);
            }
        }

        private void halve(List<KeyChanges> keys, int keysBefore) throws IOException {
            int half = keys.size() / 2;
            descend(keys.subList(0, half), keysBefore);
            descend(keys.subList(half, keys.size()), keysBefore + half);
        }
    }
}
