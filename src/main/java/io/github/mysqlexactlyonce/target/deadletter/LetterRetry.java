package io.github.mysqlexactlyonce.target.deadletter;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.KeyChanges;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.error.ErrorClass;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.schema.DefinitionReader;
import io.github.mysqlexactlyonce.protocol.WaitingRows;
import io.github.mysqlexactlyonce.target.bookkeeping.RetryTable;
import io.github.mysqlexactlyonce.target.conflict.ConflictResolver;
import io.github.mysqlexactlyonce.target.encoding.BadRow;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import io.github.mysqlexactlyonce.target.encoding.Inspector;
import io.github.mysqlexactlyonce.target.encoding.Mismatches;
import io.github.mysqlexactlyonce.target.write.BadRowHandler;
import io.github.mysqlexactlyonce.target.write.BulkLoader;
import io.github.mysqlexactlyonce.target.write.ChangeApplier;
import io.github.mysqlexactlyonce.target.write.RowCounts;
import io.github.mysqlexactlyonce.target.write.TableWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Applies the open letters of one table as their sinks would have. A letter leaves the dead-letter table in the
 * transaction that applies it, so none is applied twice.
 */
@Internal
public final class LetterRetry {
    private static final int LETTERS_PER_TRANSACTION = 500;
    private static final int BYTES_PER_TRANSACTION = 4 << 20;

    private final RetryTable retries;
    private final Inspector plain;
    private final Inspector storingZero;
    private long applied;
    private @Nullable String firstFailure;

    /** Both lend sessions that write. Those of {@code storingZero} have the SQL mode NO_AUTO_VALUE_ON_ZERO. */
    public LetterRetry(RetryTable retries, Inspector plain, Inspector storingZero) {
        this.retries = retries;
        this.plain = plain;
        this.storingZero = storingZero;
    }

    /** Tries each open letter once, the oldest first. Returns whether it applied any. */
    public boolean run() throws IOException {
        long appliedBefore = applied;
        firstFailure = null;
        List<Long> group = new ArrayList<>();
        long bytes = 0;
        for (Map.Entry<Long, Long> letter : plain.ask(retries::due).entrySet()) {
            group.add(letter.getKey());
            bytes += letter.getValue();
            if (group.size() >= LETTERS_PER_TRANSACTION || bytes >= BYTES_PER_TRANSACTION) {
                retry(group);
                group.clear();
                bytes = 0;
            }
        }
        retry(group);
        return applied > appliedBefore;
    }

    public long applied() {
        return applied;
    }

    /** Why the oldest letter that failed in the last run did. */
    public Optional<String> firstFailure() {
        return Optional.ofNullable(firstFailure);
    }

    private void retry(List<Long> ids) throws IOException {
        NavigableMap<Long, Letter> left = Letter.parse(plain.ask(session -> retries.lock(session, ids)));
        while (!left.isEmpty()) {
            Letter first = requireNonNull(left.get(left.firstKey()));
            List<Long> alike = left.entrySet().stream()
                    .takeWhile(letter -> letter.getValue().isWrittenLike(first))
                    .map(Map.Entry::getKey)
                    .collect(toList());
            applied += (first.storesZeroAsId() ? storingZero : plain).ask(session -> transact(session, first, alike));
            alike.forEach(left::remove);
        }
    }

    /** Returns how many it applied. */
    private int transact(Session session, Letter first, List<Long> ids) throws IOException {
        Optional<Binding> found = DefinitionReader.read(session, first.table()).map(first::bind);
        Optional<String> mismatch = found.isEmpty()
                ? Optional.of("The table " + first.table() + " does not exist.")
                : mismatch(session, found.get());
        if (mismatch.isPresent()) {
            fail(mismatch.get());
            return 0;
        }
        Binding binding = found.orElseThrow();
        // A new snapshot, so that the rows are read as they are once they are locked.
        session.rollback();
        NavigableMap<Long, Letter> letters = Letter.parse(retries.lock(session, ids));
        List<KeyChanges> changes = leaveOutChangedRows(session, binding, letters);
        Set<Long> failed = apply(session, binding, changes, letters);
        letters.keySet().removeAll(failed);
        retries.remove(session, letters.keySet());
        if (!DefinitionReader.ddl(session, first.table()).equals(binding.table().ddl())) {
            throw new MySqlException(ErrorClass.SCHEMA_CHANGED, "The definition of " + first.table() + " has changed.");
        }
        session.commit();
        return letters.size();
    }

    /** Without its sink's history, a dropped column cannot be told from a renamed one. */
    private static Optional<String> mismatch(Session session, Binding binding) throws MySqlException {
        return binding.missing().isEmpty()
                ? Mismatches.inStructure(session, binding)
                : Optional.of(binding.table().name() + " no longer has the columns " + binding.missing() + ".");
    }

    /** Closes and removes the letters whose rows another writer has changed, and returns the changes of the others. */
    private List<KeyChanges> leaveOutChangedRows(Session session, Binding binding, NavigableMap<Long, Letter> letters)
            throws IOException {
        List<Long> keyed = letters.entrySet().stream()
                .filter(letter -> letter.getValue().hasKey())
                .map(Map.Entry::getKey)
                .collect(toList());
        Map<String, List<Change>> byKey = new LinkedHashMap<>();
        if (!keyed.isEmpty()) {
            RowKeys rowKeys = new RowKeys(binding);
            List<Change> keys = RowKeys.of(
                    binding,
                    keyed.stream()
                            .map(id -> requireNonNull(letters.get(id)).change())
                            .collect(toList()));
            rowKeys.lock(session, keys);
            List<Map<String, String>> rows = rowKeys.storedRows(session, keys);
            List<String> digests = rowKeys.digests(session, keys);
            List<Long> superseded = new ArrayList<>();
            for (int i = 0; i < keyed.size(); i++) {
                Letter letter = requireNonNull(letters.get(keyed.get(i)));
                if (letter.isStillOver(rows.get(i))) {
                    byKey.computeIfAbsent(digests.get(i), first -> new ArrayList<>())
                            .add(letter.change());
                } else {
                    superseded.add(keyed.get(i));
                }
            }
            retries.close(session, superseded, RetryTable.State.SUPERSEDED);
            superseded.forEach(letters::remove);
        }
        List<KeyChanges> changes = new ArrayList<>();
        byKey.values().forEach(ofKey -> changes.add(new KeyChanges(changes.size(), ofKey, false)));
        letters.values().stream()
                .filter(letter -> !letter.hasKey())
                .forEach(letter -> changes.add(new KeyChanges(changes.size(), List.of(letter.change()), false)));
        return changes;
    }

    /** Returns the letters that are still bad. Foreign keys are always checked: a parent may have been deleted since. */
    private Set<Long> apply(
            Session session, Binding binding, List<KeyChanges> changes, NavigableMap<Long, Letter> letters)
            throws IOException {
        LetterIds ids = new LetterIds(binding.layout());
        letters.forEach((id, letter) -> ids.put(letter.change(), id));
        NavigableMap<Long, String> failures = new TreeMap<>();
        BadRowHandler stillBad = new BadRowHandler() {
            @Override
            public boolean goesOn() {
                return true;
            }

            @Override
            public void reject(Change change, BadRow why) {
                failures.put(ids.take(change).orElseThrow(), why.problem());
            }

            @Override
            public void reject(Change change, MySqlException refusal) {
                reject(change, BadRow.refused(binding, change, refusal));
            }
        };
        ChangeApplier applier = new ChangeApplier(
                new TableWriter(session, binding, new BulkLoader(false)), stillBad, new RowCounts(), false);
        boolean hasDeletes = letters.values().stream()
                .anyMatch(letter -> letter.change().kind().isRemoval());
        List<KeyChanges> deferred = applier.apply(changes, hasDeletes);
        new ConflictResolver(applier, KeyChanges.Source.of(deferred), WaitingRows.NONE, LETTERS_PER_TRANSACTION)
                .settle();
        failures.values().forEach(this::fail);
        return failures.keySet();
    }

    private void fail(String why) {
        firstFailure = firstFailure == null ? why : firstFailure;
    }
}
