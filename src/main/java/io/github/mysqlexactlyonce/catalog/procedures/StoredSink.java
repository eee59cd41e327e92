package io.github.mysqlexactlyonce.catalog.procedures;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.journal.Journal;
import io.github.mysqlexactlyonce.journal.JournalFolder;
import io.github.mysqlexactlyonce.journal.Progress;
import io.github.mysqlexactlyonce.ledger.Head;
import io.github.mysqlexactlyonce.ledger.Ledger;
import io.github.mysqlexactlyonce.mysql.schema.Listings;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.protocol.Unapplied;
import io.github.mysqlexactlyonce.sink.config.JobSettings;
import io.github.mysqlexactlyonce.table.CatalogClient;
import io.github.mysqlexactlyonce.target.bookkeeping.LedgerTable;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.apache.flink.table.procedure.ProcedureContext;

/** What a ledger and the journal hold of one sink, whether or not its job runs. */
final class StoredSink {
    /** Several heartbeats of an idle job, and some difference between its clock and this one. */
    private static final Duration SILENCE = Duration.ofSeconds(45);

    final String id;
    final String table;
    final LedgerTable ledgerTable;
    final Head head;

    /** Empty if the sink has no journal, or this process does not see it. */
    final List<JournalFolder> folders = new ArrayList<>();

    private final Ledger ledger;
    private final List<String> roots;
    private String whyUnread = "";

    private StoredSink(String id, String table, LedgerTable ledgerTable, Ledger ledger, List<String> roots)
            throws IOException {
        this.id = id;
        this.table = table;
        this.ledgerTable = ledgerTable;
        this.ledger = ledger;
        this.head = ledger.head().orElseThrow();
        this.roots = roots;
        try {
            findFolders();
        } catch (IOException unreadable) {
            folders.clear();
            whyUnread = " " + unreadable.getMessage();
        }
    }

    /** The sinks of all ledgers in a database. Their journals are looked for where the ledger says, or else by default. */
    static List<StoredSink> find(
            CatalogClient client,
            ProcedureContext context,
            String database,
            Optional<String> journalDir,
            Predicate<String> ids)
            throws IOException {
        if (!client.ask(session -> Listings.hasDatabase(session, database))) {
            throw new IOException("The account sees no database " + database + ".");
        }
        Optional<String> byDefault =
                JobSettings.defaultJournalDir(context.getExecutionEnvironment().getConfiguration());
        List<StoredSink> sinks = new ArrayList<>();
        for (TableName name : client.ask(session -> LedgerTable.allIn(session, database))) {
            // Nothing is written through it, so it needs no target.
            LedgerTable ledgerTable = new LedgerTable(name, name);
            for (Map.Entry<String, String> sink :
                    client.ask(session -> LedgerTable.sinksIn(session, name)).entrySet()) {
                if (ids.test(sink.getKey())) {
                    Ledger ledger = client.ask(session -> ledgerTable.peek(session, sink.getKey()));
                    Optional<Head> head = ledger.head();
                    if (head.isPresent()) {
                        Optional<String> root = journalDir
                                .or(head.get().owner()::journal)
                                .or(() -> byDefault)
                                .filter(path -> !path.isEmpty());
                        sinks.add(new StoredSink(
                                sink.getKey(),
                                sink.getValue(),
                                ledgerTable,
                                ledger,
                                root.stream().collect(toList())));
                    }
                }
            }
        }
        return sinks;
    }

    static StoredSink require(
            CatalogClient client, ProcedureContext context, String database, Optional<String> journalDir, String id)
            throws IOException {
        return find(client, context, database, journalDir, id::equals).stream()
                .findFirst()
                .orElseThrow(() -> new IOException("No ledger in the database " + database + " has a sink with the id "
                        + id + ". The procedure sinks lists the ids; name the ledger's database if it is another."));
    }

    /** A sink whose table was renamed may have its last batch under the old name. */
    private void findFolders() throws IOException {
        Set<String> tableFolders = new TreeSet<>(Set.of(JournalFolder.tableFolder(table)));
        String ofLastBatch = head.applied().folder();
        if (ofLastBatch.matches("[\\w.-]+/[^/]+")) {
            tableFolders.add(ofLastBatch.substring(0, ofLastBatch.indexOf('/')));
        }
        for (String tableFolder : roots.isEmpty() ? Set.<String>of() : tableFolders) {
            for (JournalFolder folder : JournalFolder.allIn(new Journal(roots), tableFolder)) {
                if (folder.list().sinkId().equals(Optional.of(id))) {
                    folders.add(folder);
                }
            }
        }
    }

    /** Whether its input has ended, and all of that has been offered to MySQL. */
    boolean hasFinished() {
        return head.hasEnded(head.owner().run()) && head.inProgress().isEmpty();
    }

    Optional<Progress> progress() {
        return ownersFolder().flatMap(JournalFolder::progress);
    }

    /** Empty if nothing tells: a job without checkpoints has no heartbeat, nor had an idle one before owners named their journal. */
    Optional<Boolean> isAlive() {
        Optional<Long> heartbeat = progress().map(Progress::heartbeat);
        if (heartbeat.isEmpty()) {
            return hasFinished() ? Optional.of(false) : Optional.empty();
        }
        if (System.currentTimeMillis() - heartbeat.get() < SILENCE.toMillis()) {
            return Optional.of(true);
        }
        boolean isCertain = hasFinished()
                || heartbeat.get() == Progress.CLOSED.heartbeat()
                || head.owner().journal().isPresent();
        return isCertain ? Optional.of(false) : Optional.empty();
    }

    /** Of the owner's latest attempt. One that crashed earlier has left a heartbeat too. */
    Optional<JournalFolder> ownersFolder() {
        return folders.stream()
                .filter(folder -> folder.run().equals(head.owner().run()))
                .max(Comparator.comparingLong(JournalFolder::restoredCheckpoint));
    }

    /** The only sign of life that does not need the journal. */
    boolean hasJustCommitted() {
        return head.committedAt()
                .filter(time -> time.plus(SILENCE).isAfter(Instant.now()))
                .isPresent();
    }

    Unapplied unapplied() throws IOException {
        if (folders.isEmpty() && !hasFinished()) {
            throw new IOException(
                    head.owner().journal().equals(Optional.of("")) && roots.isEmpty()
                            ? "Its job has no journal, so only its checkpoints know what MySQL lacks."
                            : "This client sees none of its files in "
                                    + (roots.isEmpty() ? "any journal" : roots.get(0)) + "." + whyUnread
                                    + " Pass journal_dir if the journal is elsewhere.");
        }
        return new Unapplied(ledger, roots, folders);
    }
}
