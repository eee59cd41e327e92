package io.github.mysqlexactlyonce.target.conflict;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.KeyChanges;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.target.write.ChangeApplier;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/**
 * The deferred keys of a stage, numbered from 0, with the changes that have turned out to be bad. Unless they are few,
 * only sets of those numbers are kept in memory.
 */
final class PendingChanges {
    /** Takes the changes of a key as they were deferred. */
    interface Visitor {
        void visit(int number, KeyChanges key) throws IOException;
    }

    /** Takes prepared changes, whose ordinals are the keys' numbers, and gives some of the keys back. */
    interface Action {
        Collection<KeyChanges> run(List<KeyChanges> keys) throws IOException;
    }

    /** A trigger may make each row slow, so a pass begins with few keys and takes more as long as they are quick. */
    private static final int KEYS_AT_FIRST = 8;

    private static final int MOST_GROWTH = 16;
    private static final long NANOS_PER_GROUP = TimeUnit.SECONDS.toNanos(1);
    private static final long GROUP_BYTES = 1 << 20;

    private final KeyChanges.Source source;
    private final ChangeApplier applier;
    private final int mostKeys;
    private @Nullable List<KeyChanges> inMemory;

    /** By key, and by position among its prepared changes. Empty where only another key's change was refused. */
    private final Map<Integer, NavigableMap<Integer, Optional<MySqlException>>> bad = new HashMap<>();

    private final Map<Integer, Clash> lastClashes = new HashMap<>();
    private final Map<Integer, List<Change>> inGroup = new HashMap<>();
    private long refusedValues;

    PendingChanges(KeyChanges.Source source, ChangeApplier applier, int mostKeys) {
        this.mostKeys = mostKeys;
        this.source = source;
        this.applier = applier;
    }

    /** The pieces of a key that was cut are joined, since nothing here keeps them in order. */
    void forEach(Visitor visitor) throws IOException {

        List<KeyChanges> few = new ArrayList<>();
        List<KeyChanges> pieces = new ArrayList<>();
        AtomicInteger count = new AtomicInteger();
        AtomicLong bytes = new AtomicLong();
        source.forEach(piece -> {
            pieces.add(piece);
            if (!piece.isCut()) {
                boolean isKept = bytes.addAndGet(
                                pieces.stream().mapToLong(KeyChanges::size).sum())
                        <= GROUP_BYTES;
                KeyChanges key = new KeyChanges(
                        pieces.get(0).ordinal(),
                        pieces.stream().flatMap(each -> each.changes().stream()).collect(toList()),
                        false);
                pieces.clear();
                if (isKept) {
                    few.add(key.with(key.changes().stream().map(Change::copy).collect(toList())));
                }
                visitor.visit(count.getAndIncrement(), key);
            }
        });
        inMemory = few.size() == count.get() ? few : null;
    }

    /** Gives a part of each chosen key's good changes to {@code action}, many keys at a time, and returns what it gives back. */
    BitSet pass(BitSet chosen, UnaryOperator<List<Change>> part, Action action) throws IOException {
        BitSet givenBack = new BitSet();
        if (chosen.isEmpty()) {
            return givenBack;
        }
        List<KeyChanges> group = new ArrayList<>();
        AtomicLong bytes = new AtomicLong();
        AtomicLong size = new AtomicLong(KEYS_AT_FIRST);
        ThrowingRunnable<IOException> flush = () -> {
            long start = System.nanoTime();
            if (!group.isEmpty()) {
                action.run(group).forEach(key -> givenBack.set((int) key.ordinal()));
            }
            size.set(Math.min(
                    size.get() * MOST_GROWTH, group.size() * NANOS_PER_GROUP / (System.nanoTime() - start + 1)));
            group.clear();
            inGroup.clear();
            bytes.set(0);
        };
        forEachCopy((number, key) -> {
            List<Change> prepared = chosen.get(number) ? applier.prepare(key).changes() : List.of();
            List<Change> taken = prepared.isEmpty() ? prepared : part.apply(good(number, prepared));
            if (!taken.isEmpty()) {
                inGroup.put(number, prepared);
                group.add(new KeyChanges(number, taken, false));
                if (bytes.addAndGet(key.size()) > GROUP_BYTES || group.size() >= Math.min(size.get(), mostKeys)) {
                    flush.run();
                }
            }
        });
        flush.run();
        return givenBack;
    }

    /** Notes what MySQL said to a change of the present pass. One that it refuses for its values is bad at once. */
    void refused(KeyChanges key, Change change, MySqlException refusal) throws IOException {
        int number = (int) key.ordinal();
        List<Change> prepared = requireNonNull(inGroup.get(number));
        int position = prepared.indexOf(change);
        if (refusal.isConflict()) {
            // A last change is tried once more, so the many refusals of those need not be kept.
            lastClashes.put(
                    number,
                    new Clash(
                            position,
                            position < prepared.size() - 1 ? refusal : null,
                            applier.writer().binding().constraints().isWithOtherTable(refusal)));
        } else if (applier.setsBadRowsAside()) {
            badOf(number).put(position, Optional.of(refusal));
            refusedValues++;
        } else {
            applier.reject(change, refusal);
        }
    }

    /** Grows with each change that is found bad for its values. */
    long refusedValues() {
        return refusedValues;
    }

    /** Those of these clashing keys that a foreign key with another table has refused. */
    BitSet refusedByOtherTables(BitSet clashing) {
        BitSet refused = new BitSet();
        clashing.stream()
                .filter(number ->
                        lastClashes.containsKey(number) && requireNonNull(lastClashes.get(number)).withOtherTable)
                .forEach(refused::set);
        return refused;
    }

    /** Takes for bad the change that made a key clash, or else its last good one, or {@code all}. Says if none is left. */
    boolean blame(int number, int changes, boolean clashed, boolean all) {
        NavigableMap<Integer, Optional<MySqlException>> its = badOf(number);
        int goal = all ? changes : its.size() + 1;
        Clash clash = clashed ? lastClashes.get(number) : null;
        if (clash != null) {
            its.putIfAbsent(clash.position, Optional.ofNullable(clash.refusal));
        }
        for (int position = changes - 1; position >= 0 && its.size() < goal; position--) {
            its.putIfAbsent(position, Optional.empty());
        }
        return its.size() == changes;
    }

    /** Rejects a key's bad changes. Those that only clashed, and that no good one follows, get a last try. */
    void rejectBad(int number, KeyChanges key) throws IOException {
        applier.accountForLeftOut(key);
        if (!bad.containsKey(number)) {
            return;
        }
        List<Change> prepared = applier.prepare(key).changes();
        NavigableMap<Integer, Optional<MySqlException>> its = badOf(number);
        for (Map.Entry<Integer, Optional<MySqlException>> entry : its.entrySet()) {
            Change change = prepared.get(entry.getKey());
            boolean isAtEnd = its.tailMap(entry.getKey()).size() == prepared.size() - entry.getKey();
            Optional<MySqlException> refusal = entry.getValue().filter(why -> !isAtEnd || !why.isConflict());
            if (refusal.isPresent()) {
                applier.reject(change, refusal.get());
            } else {
                applier.writeOrReject(change);
            }
        }
    }

    private void forEachCopy(Visitor visitor) throws IOException {
        List<KeyChanges> copies = inMemory;
        if (copies == null) {
            forEach(visitor);
            return;
        }
        for (int number = 0; number < copies.size(); number++) {
            visitor.visit(number, copies.get(number));
        }
    }

    private List<Change> good(int number, List<Change> prepared) {
        Map<Integer, ?> its = bad.get(number);
        return its == null
                ? prepared
                : IntStream.range(0, prepared.size())
                        .filter(position -> !its.containsKey(position))
                        .mapToObj(prepared::get)
                        .collect(toList());
    }

    private NavigableMap<Integer, Optional<MySqlException>> badOf(int number) {
        return bad.computeIfAbsent(number, unused -> new TreeMap<>());
    }

    private static final class Clash {
        final int position;
        final @Nullable MySqlException refusal;
        final boolean withOtherTable;

        Clash(int position, @Nullable MySqlException refusal, boolean withOtherTable) {
            this.position = position;
            this.refusal = refusal;
            this.withOtherTable = withOtherTable;
        }
    }
}
