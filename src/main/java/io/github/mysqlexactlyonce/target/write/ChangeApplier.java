package io.github.mysqlexactlyonce.target.write;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.ChangeCompactor;
import io.github.mysqlexactlyonce.change.KeyChanges;
import io.github.mysqlexactlyonce.mysql.MySqlException;
import io.github.mysqlexactlyonce.target.encoding.BadRow;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/** Applies chains, each whole or not at all, and finds by halving the ones that MySQL rejects. */
public final class ChangeApplier {
    /** How hard to try a chain that clashes with other rows. */
    public enum Effort {
        /** Only as it is. */
        FIRST,
        /** Also without the values that the chain itself overwrites. */
        AGAIN,
        /** Nothing else will change, so a clash is a bad row. */
        LAST
    }

    // Singling out a clash takes about as long as settling this many chains.
    private static final int CHAINS_PER_CLASH = 32;
    private static final int FEWEST_CLASHES_TO_JUDGE = 8;

    private final TableWriter writer;
    private final Binding binding;
    private final ChangeCompactor folder;
    private final BadRowHandler badRows;
    private final RowCounts counts;
    private final BitSet setAside = new BitSet();
    private boolean hasBeenRefused;

    public ChangeApplier(TableWriter writer, BadRowHandler badRows, RowCounts counts) {
        this.writer = writer;
        this.binding = writer.binding();
        this.folder = binding.folder();
        this.badRows = badRows;
        this.counts = counts;
    }

    /** Returns the chains that are put off, of which nothing has been done. */
    public List<KeyChanges> apply(List<KeyChanges> chains, boolean batchHasDeletes) throws IOException {
        if (batchHasDeletes && !binding.table().selfReferences().isEmpty()) {
            // Any delete could cascade to any row, so the whole batch must be put in order.
            return chains;
        }
        List<KeyChanges> prepared = new ArrayList<>(chains.size());
        for (KeyChanges chain : chains) {
            prepared.add(prepare(chain));
        }
        List<KeyChanges> putOff = writeRoughly(prepared, Effort.FIRST);
        int nextPutOff = 0;
        for (int i = 0; i < chains.size(); i++) {
            if (nextPutOff < putOff.size()
                    && putOff.get(nextPutOff).ordinal() == chains.get(i).ordinal()) {
                nextPutOff++;
            } else if (prepared.get(i).changes().size()
                    < chains.get(i).changes().size()) {
                accountForLeftOut(chains.get(i));
            }
        }
        return putOff;
    }

    /** Resolves retractions, leaves out the changes that do not fit, and folds the rest if bad rows fail the job anyway. */
    public KeyChanges prepare(KeyChanges chain) {
        List<Change> changes = chain.changes();
        if (changes.size() == 1
                && changes.get(0).kind() != Change.Kind.RETRACT
                && changes.get(0).checkedAgainst() == binding.fingerprint()) {
            return chain;
        }
        // Retractions first: an update whose new row is bad leaves the old one.
        List<Change> fitting = new ArrayList<>(folder.resolveRetractions(changes));
        fitting.removeIf(change -> misfit(change).isPresent());
        return chain.with(badRows.goesOn() ? fitting : folder.fold(fitting));
    }

    /** Deals with what {@link #prepare} leaves out. Call it once for each chain. */
    public void accountForLeftOut(KeyChanges chain) throws IOException {
        int leftOut = chain.changes().size() - prepare(chain).changes().size();
        for (Change change : folder.resolveRetractions(chain.changes())) {
            Optional<BadRow> misfit = misfit(change);
            if (misfit.isPresent()) {
                badRows.reject(change, misfit.get());
                counts.addDeadLettered();
                leftOut--;
            }
        }
        counts.addFolded(leftOut);
    }

    /** Applies prepared chains, and returns those that clash with other rows. */
    public List<KeyChanges> write(List<KeyChanges> chains, Effort effort) throws IOException {
        return new Search(effort, false).through(chains);
    }

    /**
     * Where clashes are dense, also returns their untried neighbours. Not if bad rows are set aside, where the order
     * decides which of two rows that clash is the bad one.
     */
    public List<KeyChanges> writeRoughly(List<KeyChanges> chains, Effort effort) throws IOException {
        return new Search(effort, !badRows.goesOn()).through(chains);
    }

    /** The ordinals of the chains of which MySQL has refused every change, since the last call. */
    public BitSet takeSetAside() {
        BitSet taken = (BitSet) setAside.clone();
        setAside.clear();
        return taken;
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

    private boolean writeTogether(List<KeyChanges> chains, Effort effort) throws MySqlException {
        SqlSavepoint savepoint = new SqlSavepoint(writer.session(), "before_chains", counts);
        if (refusalOf(chains, effort).isPresent()) {
            savepoint.rollBack();
            return false;
        }
        chains.forEach(chain -> counts.applied(chain.changes()));
        return true;
    }

    private boolean writeFolded(KeyChanges chain) throws IOException {
        List<Change> folded = chain.changes().size() == 1 ? chain.changes() : writer.foldAgainstStored(chain.changes());
        return folded.size() < chain.changes().size() && writeSingly(folded, Effort.AGAIN);
    }

    /** One change is one statement that changes anything, so only a longer chain needs a savepoint. */
    private boolean writeSingly(List<Change> changes, Effort effort) throws IOException {
        // Only a refusal of the exact statements, which follow any refusal, says that a row is bad.
        if ((changes.size() > 1 || !hasBeenRefused)
                && writeTogether(List.of(new KeyChanges(0, changes, false)), effort)) {
            return true;
        }
        SqlSavepoint savepoint =
                changes.size() > 1 ? new SqlSavepoint(writer.session(), "before_chains", counts) : null;
        for (Change change : changes) {
            Optional<MySqlException> refusal = refusalOf(List.of(new KeyChanges(0, List.of(change), false)), effort);
            if (refusal.isEmpty()) {
                counts.applied(List.of(change));
            } else if (refusal.get().isConflict() && effort != Effort.LAST) {
                if (savepoint != null) {
                    savepoint.rollBack();
                }
                return false;
            } else {
                badRows.reject(change, refusal.get());
                counts.addDeadLettered();
            }
        }
        return true;
    }

    private Optional<MySqlException> refusalOf(List<KeyChanges> chains, Effort effort) throws MySqlException {
        boolean lookUp = hasBeenRefused || effort != Effort.FIRST;
        Optional<MySqlException> refusal = SqlSavepoint.refusalOf(() -> writer.write(chains, lookUp));
        hasBeenRefused |= refusal.isPresent();
        return refusal;
    }

    /** One descent by halves. */
    private final class Search {
        private final Effort effort;
        private final boolean rough;
        private final List<KeyChanges> clashing = new ArrayList<>();

        Search(Effort effort, boolean rough) {
            this.effort = effort;
            this.rough = rough;
        }

        List<KeyChanges> through(List<KeyChanges> chains) throws IOException {
            write(chains, 0);
            return clashing;
        }

        private void write(List<KeyChanges> chains, int chainsBefore) throws IOException {
            if (chains.size() == 1) {
                KeyChanges chain = chains.get(0);
                long setAsideBefore = counts.deadLettered();
                if (!writeSingly(chain.changes(), effort) && !(effort == Effort.AGAIN && writeFolded(chain))) {
                    clashing.add(chain);
                } else if (effort == Effort.AGAIN
                        && counts.deadLettered() - setAsideBefore
                                == Math.max(1, chain.changes().size())) {
                    setAside.set((int) chain.ordinal());
                }
            } else if (!chains.isEmpty() && !writeTogether(chains, effort)) {
                if (rough && clashing.size() >= Math.max(FEWEST_CLASHES_TO_JUDGE, chainsBefore / CHAINS_PER_CLASH)) {
                    clashing.addAll(chains);
                } else {
                    int half = chains.size() / 2;
                    write(chains.subList(0, half), chainsBefore);
                    write(chains.subList(half, chains.size()), chainsBefore + half);
                }
            }
        }
    }
}
