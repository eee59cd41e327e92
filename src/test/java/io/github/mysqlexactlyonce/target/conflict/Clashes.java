package io.github.mysqlexactlyonce.target.conflict;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.KeyChanges;
import io.github.mysqlexactlyonce.change.MergeRules;
import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.mysql.Access;
import io.github.mysqlexactlyonce.mysql.ConnectionOptions;
import io.github.mysqlexactlyonce.mysql.ConnectionPool;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.schema.DefinitionReader;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.mysql.sql.ByteBuilder;
import io.github.mysqlexactlyonce.protocol.WaitingRows;
import io.github.mysqlexactlyonce.target.encoding.BadRow;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import io.github.mysqlexactlyonce.target.encoding.ColumnMapping;
import io.github.mysqlexactlyonce.target.write.BadRowHandler;
import io.github.mysqlexactlyonce.target.write.BulkLoader;
import io.github.mysqlexactlyonce.target.write.ChangeApplier;
import io.github.mysqlexactlyonce.target.write.RowCounts;
import io.github.mysqlexactlyonce.target.write.TableWriter;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Applies changes to the table {@code t (id, v)} as one step of a sink does, and records what becomes of them. */
final class Clashes implements BadRowHandler, WaitingRows {
    private static final RowLayout LAYOUT = new RowLayout(
            List.of("id", "v"),
            List.of(RowLayout.FieldType.OTHER, RowLayout.FieldType.OTHER),
            List.of(0),
            new MergeRules(Set.of(), false, MergeRules.NO_VERSION));

    final List<String> bad = new ArrayList<>();
    final List<String> offered = new ArrayList<>();
    final RowCounts counts = new RowCounts();
    boolean deadLetters = true;
    boolean trust;
    Set<Cause> waitsFor = Set.of();
    long statements;

    private final TestDatabase db;

    Clashes(TestDatabase db) {
        this.db = db;
    }

    void apply(String... changes) throws IOException {
        apply(Stream.of(changes));
    }

    /** A change is {@code id,v}, or {@code -id} for a delete. As in a journal, the keys lose their order. */
    void apply(Stream<String> changes) throws IOException {
        Map<Long, List<Change>> byKey = new TreeMap<>();
        changes.forEach(text -> {
            boolean deletes = text.startsWith("-");
            String row = deletes ? text.substring(1) + "," : text;
            String key = row.substring(0, row.indexOf(','));
            byKey.computeIfAbsent(Long.parseLong(key), unused -> new ArrayList<>())
                    .add(Change.of(
                            deletes ? Change.Kind.DELETE : Change.Kind.UPSERT,
                            new ByteBuilder().append(key),
                            true,
                            new ByteBuilder().append(row),
                            Change.UNCHECKED,
                            new ByteBuilder()));
        });
        List<KeyChanges> keys = byKey.entrySet().stream()
                .map(key -> new KeyChanges(key.getKey(), key.getValue(), false))
                .collect(toList());
        boolean hasDeletes = keys.stream()
                .flatMap(key -> key.changes().stream())
                .anyMatch(change -> change.kind() == Change.Kind.DELETE);
        var options = new ConnectionOptions(db.url(), db.username(), db.password(), Map.of(), Duration.ofSeconds(20));
        try (var pool = new ConnectionPool(options, Access.WRITE, 1);
                Session session = pool.borrow()) {
            Binding binding = new Binding(
                    LAYOUT, DefinitionReader.require(session, new TableName(db.name(), "t")), ColumnMapping.NONE);
            ChangeApplier applier =
                    new ChangeApplier(new TableWriter(session, binding, new BulkLoader(false)), this, counts, trust);
            long before = questions(session);
            List<KeyChanges> deferred = applier.apply(keys, hasDeletes);
            new ConflictResolver(
                            applier,
                            visitor -> {
                                for (KeyChanges key : deferred) {
                                    visitor.accept(key);
                                }
                            },
                            this,
                            500)
                    .settle();
            statements = questions(session) - before;
            assertThat(session.<Boolean>queryOne("SELECT @@foreign_key_checks", row -> row.getBoolean(1)))
                    .isTrue();
            session.commit();
        }
    }

    private static long questions(Session session) throws IOException {
        return session.queryOne("SHOW SESSION STATUS LIKE 'Questions'", row -> row.getLong(2));
    }

    @Override
    public boolean keep(KeyChanges unapplied, Cause cause) {
        offered.add(cause + " " + unapplied.changes());
        return waitsFor.contains(cause);
    }

    @Override
    public boolean goesOn() {
        return deadLetters;
    }

    @Override
    public void reject(Change change, BadRow why) {
        bad.add(change.toString());
    }

    @Override
    public void reject(Change change, MySqlException refusal) throws IOException {
        bad.add(change.toString());
        if (!deadLetters) {
            throw refusal;
        }
    }
}
