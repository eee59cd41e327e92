package io.github.mysqlexactlyonce.sink.committer;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.github.mysqlexactlyonce.ledger.Head;
import io.github.mysqlexactlyonce.mysql.schema.ForeignKey;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.protocol.CommitProtocol;
import io.github.mysqlexactlyonce.sink.config.Sibling;
import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import io.github.mysqlexactlyonce.target.ApplyMetrics;
import io.github.mysqlexactlyonce.target.bookkeeping.LedgerReader;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** The job's other sinks whose tables are tied to this one's by foreign keys. */
final class RelatedSinks implements AutoCloseable {
    private final List<RelatedSink> all = new CopyOnWriteArrayList<>();
    private final List<RelatedSink> parents = new ArrayList<>();
    private final List<RelatedSink> children = new ArrayList<>();

    /** Reads the foreign keys. Within a cycle there is no order, so its tables are neither parents nor children. */
    void discover(SinkSpec spec, List<Sibling> siblings, IntFunction<String> runs) throws IOException {
        if (siblings.isEmpty()) {
            return;
        }
        TableName own = spec.target().table();
        Set<TableName> written =
                siblings.stream().map(sibling -> sibling.spec.target().table()).collect(toSet());
        Map<TableName, Set<TableName>> parentsOf = new HashMap<>();
        Deque<TableName> open = new ArrayDeque<>(List.of(own));
        Set<TableName> tied = new HashSet<>(open);
        try (LedgerReader reader = spec.ledgerReader()) {
            while (!open.isEmpty()) {
                for (ForeignKey key : foreignKeys(reader, open.pop())) {
                    parentsOf
                            .computeIfAbsent(key.child(), first -> new HashSet<>())
                            .add(key.parent());
                    Stream.of(key.child(), key.parent())
                            .filter(table -> written.contains(table) && tied.add(table))
                            .forEach(open::add);
                }
            }
        }
        for (Sibling sibling : siblings) {
            TableName table = sibling.spec.target().table();
            if (tied.contains(table)) {
                RelatedSink related = new RelatedSink(sibling, runs.apply(sibling.sinkNumber));
                all.add(related);
                boolean isAbove = ancestors(own, parentsOf).contains(table);
                if (isAbove != ancestors(table, parentsOf).contains(own)) {
                    (isAbove ? parents : children).add(related);
                }
            }
        }
    }

    private static List<ForeignKey> foreignKeys(LedgerReader reader, TableName table) throws IOException {
        return reader.definition(table).stream()
                .flatMap(definition ->
                        Stream.concat(definition.outgoingKeys().stream(), definition.incomingKeys().stream()))
                .collect(toList());
    }

    private static Set<TableName> ancestors(TableName table, Map<TableName, Set<TableName>> parentsOf) {
        Set<TableName> found = new HashSet<>();
        for (Deque<TableName> open = new ArrayDeque<>(List.of(table)); !open.isEmpty(); ) {
            parentsOf.getOrDefault(open.pop(), Set.of()).stream()
                    .filter(found::add)
                    .forEach(open::add);
        }
        return found;
    }

    boolean isEmpty() {
        return all.isEmpty();
    }

    boolean hasChildren() {
        return !children.isEmpty();
    }

    void look(List<String> earlierRuns) throws IOException {
        for (RelatedSink sink : all) {
            sink.look(earlierRuns);
        }
    }

    long parentsCheckpoint(long wanted) {
        return checkpoint(parents, wanted);
    }

    long childrensCheckpoint(long wanted) {
        return checkpoint(children, wanted);
    }

    private static long checkpoint(List<RelatedSink> sinks, long wanted) {
        return sinks.stream().mapToLong(sink -> sink.checkpoint(wanted)).min().orElse(Head.UNRELATED);
    }

    /** How many changes the parents have applied since the last call. */
    long takeParentsChanges() {
        return parents.stream().mapToLong(RelatedSink::takeNewChanges).sum();
    }

    boolean haveAllEnded() {
        return all.stream().allMatch(RelatedSink::hasEnded);
    }

    /** For the sinks that have ended. Returns how many of their rows still wait. */
    long retryWaitingRows(CommitProtocol protocol, ApplyMetrics metrics, boolean isLastTry) throws IOException {
        long rows = 0;
        for (RelatedSink sink : all) {
            rows += sink.retryWaitingRows(protocol, metrics, isLastTry);
        }
        return rows;
    }

    @Override
    public void close() {
        all.forEach(RelatedSink::close);
    }
}
