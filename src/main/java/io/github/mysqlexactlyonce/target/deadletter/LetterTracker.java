package io.github.mysqlexactlyonce.target.deadletter;

import static java.util.Objects.requireNonNull;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.ChangeCompactor;
import io.github.mysqlexactlyonce.change.KeyChanges;
import io.github.mysqlexactlyonce.change.Literal;
import io.github.mysqlexactlyonce.change.MergeRules;
import io.github.mysqlexactlyonce.journal.Json;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.target.bookkeeping.DeadLetterTable;
import io.github.mysqlexactlyonce.target.bookkeeping.RetryTable;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;

/**
 * Adds a sink's dead letters, and closes those that its later changes supersede, for one table in one transaction. The
 * table alone could not show that: a delete of a row that never got in leaves no trace there.
 *
 * <p>Letters are closed before the later change is written. So a retry that runs meanwhile either finds its letter
 * closed, or commits first and is overwritten.
 */
@Internal
public final class LetterTracker {
    /** Up to so many keys with open letters are fetched whole, in place of asking about each key that is written. */
    private static final int FEW_KEYS = 1000;

    private static final int CHANGES_AT_ONCE = 1000;
    private static final int BYTES_AT_ONCE = 4 << 20;

    private final Session session;
    private final DeadLetterTable table;
    private final RetryTable retries;
    private final Binding binding;
    private final Supplier<RowKeys> keys;
    private final LetterIds added;

    /** Open letters whose keys get older versions, after which their rows must be noted anew. */
    private final NavigableMap<Long, Letter> outlasting = new TreeMap<>();

    public LetterTracker(Session session, DeadLetterTable table, Binding binding, Supplier<RowKeys> keys) {
        this.session = session;
        this.table = table;
        this.retries = table.retries();
        this.binding = binding;
        this.keys = keys;
        this.added = new LetterIds(binding.layout());
    }

    /** Call it before any of these changes is written. */
    public void before(KeyChanges.Source changes) throws IOException {
        List<String> open = binding.layout().key().isEmpty() ? List.of() : retries.openKeys(session, FEW_KEYS);
        if (open.isEmpty()) {
            return;
        }
        boolean knowsAll = !digestKeysAnew() && open.size() < FEW_KEYS;
        Predicate<String> mayHaveLetters = knowsAll ? new HashSet<>(open)::contains : digest -> true;
        List<Change> group = new ArrayList<>();
        AtomicLong bytes = new AtomicLong();
        changes.forEach(key -> {
            key.changes().stream()
                    .filter(change -> change.kind() != Change.Kind.INSERT)
                    .map(Change::copy)
                    .forEach(group::add);
            if (bytes.addAndGet(key.size()) > BYTES_AT_ONCE || group.size() >= CHANGES_AT_ONCE) {
                supersede(group, mayHaveLetters);
                group.clear();
                bytes.set(0);
            }
        });
        supersede(group, mayHaveLetters);
    }

    public void add(Change change, String error) throws IOException {
        added.put(change, table.add(session, binding.layout(), change, error));
    }

    /** Call it once the changes are written, deferred or set aside. It opens the new letters that nothing follows. */
    public void after(KeyChanges.Source changes) throws IOException {
        for (Map.Entry<Long, Letter> letter : outlasting.entrySet()) {
            retries.setLetter(
                    session, letter.getKey(), Json.write(letter.getValue().over(storedRow(letter.getValue()))));
        }
        if (added.isUnused()) {
            return;
        }
        NavigableMap<Long, Change> ofKey = new TreeMap<>();
        NavigableMap<Long, Change> last = new TreeMap<>();
        AtomicLong bytes = new AtomicLong();
        changes.forEach(key -> {
            for (Change change : binding.compactor().resolveRetractions(key.changes())) {
                for (long id : List.copyOf(ofKey.keySet())) {
                    if (change.kind() != Change.Kind.INSERT
                            && supersedes(change, binding, requireNonNull(ofKey.get(id)))) {
                        retries.addSuperseded(session, id);
                        ofKey.remove(id);
                    }
                }
                added.take(change).ifPresent(id -> {
                    (change.kind() == Change.Kind.INSERT ? last : ofKey).put(id, change.copy());
                    bytes.addAndGet(change.size());
                });
            }
            if (!key.isCut()) {
                last.putAll(ofKey);
                ofKey.clear();
            }
            if (bytes.get() > BYTES_AT_ONCE || last.size() >= CHANGES_AT_ONCE) {
                open(last);
                last.clear();
                bytes.set(0);
            }
        });
        last.putAll(ofKey);
        open(last);
    }

    /** A fix may change what MySQL takes for one key. Returns whether any letter was affected. */
    private boolean digestKeysAnew() throws IOException {
        String scheme = keys.get().scheme(session);
        List<Long> ids = retries.keyedOtherwise(session, scheme);
        for (long id : ids) {
            for (Letter letter :
                    Letter.parse(retries.lock(session, List.of(id))).values()) {
                if (keys.get().hasKeyOf(letter.bind(binding.table()))) {
                    retries.setKey(session, id, scheme, digestOf(letter));
                } else {
                    retries.close(session, List.of(id), RetryTable.State.UNKNOWN);
                }
            }
        }
        return !ids.isEmpty();
    }

    private void supersede(List<Change> changes, Predicate<String> mayHaveLetters) throws IOException {
        List<String> digests = keys.get().digests(session, RowKeys.of(binding, changes));
        Map<String, List<Change>> byKey = new HashMap<>();
        for (int i = 0; i < changes.size(); i++) {
            if (mayHaveLetters.test(digests.get(i))) {
                byKey.computeIfAbsent(digests.get(i), first -> new ArrayList<>())
                        .add(changes.get(i));
            }
        }
        List<Long> ids = retries.find(session, keys.get().scheme(session), byKey.keySet());
        List<Long> superseded = new ArrayList<>(ids);
        if (binding.layout().rules().hasVersion()) {
            for (Map.Entry<Long, Letter> open :
                    Letter.parse(retries.lock(session, ids)).entrySet()) {
                Letter letter = open.getValue();
                Binding its = letter.bind(binding.table());
                if (byKey.getOrDefault(digestOf(letter), changes).stream()
                                .noneMatch(change -> supersedes(change, its, letter.change()))
                        && letter.isStillOver(storedRow(letter))) {
                    outlasting.put(open.getKey(), letter);
                    superseded.remove(open.getKey());
                }
            }
        }
        superseded.forEach(outlasting::remove);
        retries.close(session, superseded, RetryTable.State.SUPERSEDED);
    }

    /** Any later change does, good or bad, unless its version is known to be older. */
    private boolean supersedes(Change later, Binding ofLetter, Change letter) {
        MergeRules rules = ofLetter.layout().rules();
        Column column = ofLetter.written().get(rules.version());
        if (column == null
                || !binding.fieldOf(column.name())
                        .equals(Optional.of(binding.layout().rules().version()))) {
            return true;
        }
        Literal rank = later.rank(binding.layout());
        Literal version = letter.field(rules.version());
        boolean areComparable = Stream.of(rank, version).allMatch(Literal::isText)
                || Stream.of(rank, version)
                        .allMatch(value -> !value.isText() && value.asNumber().isPresent());
        return !areComparable || !ChangeCompactor.isOlder(rank, version);
    }

    private void open(NavigableMap<Long, Change> letters) throws IOException {
        NavigableMap<Long, Change> keyed = new TreeMap<>();
        for (Map.Entry<Long, Change> letter : letters.entrySet()) {
            if (letter.getValue().kind() == Change.Kind.INSERT) {
                retries.addOpen(
                        session, letter.getKey(), null, null, Json.write(Letter.of(binding, letter.getValue())));
            } else {
                keyed.put(letter.getKey(), letter.getValue());
            }
        }
        if (keyed.isEmpty()) {
            return;
        }
        List<Change> theirKeys = RowKeys.of(binding, List.copyOf(keyed.values()));
        Iterator<String> digests = keys.get().digests(session, theirKeys).iterator();
        Iterator<Map<String, String>> rows =
                keys.get().storedRows(session, theirKeys).iterator();
        for (Map.Entry<Long, Change> letter : keyed.entrySet()) {
            retries.addOpen(
                    session,
                    letter.getKey(),
                    keys.get().scheme(session),
                    digests.next(),
                    Json.write(Letter.of(binding, letter.getValue()).over(rows.next())));
        }
    }

    private String digestOf(Letter letter) throws IOException {
        return keys.get().digests(session, keyOf(letter)).get(0);
    }

    /** In the letter's own columns, which may not be this sink's. */
    private Map<String, String> storedRow(Letter letter) throws MySqlException {
        return new RowKeys(letter.bind(binding.table()))
                .storedRows(session, keyOf(letter))
                .get(0);
    }

    private List<Change> keyOf(Letter letter) {
        return RowKeys.of(letter.bind(binding.table()), List.of(letter.change()));
    }
}
