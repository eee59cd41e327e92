package io.github.mysqlexactlyonce.protocol;

import static io.github.mysqlexactlyonce.protocol.Model.require;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.KeyChanges;
import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.change.TableChange;
import io.github.mysqlexactlyonce.journal.Stage;
import io.github.mysqlexactlyonce.ledger.Ledger;
import io.github.mysqlexactlyonce.ledger.Slots;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.protocol.Simulation.Event;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A primary that runs one transaction at a time, and for a while after a failover also the one that it replaced. */
final class SimulatedMySql {
    private final Simulation world;
    private ServerState primary = new ServerState(null, 0);
    private ServerState deposed;

    /** The session that has the table's turn on the primary. One that asks for it outwaits its holder's time-out. */
    private Object turn;

    /** Whether a failover has lost more than the sink promises to repair. */
    boolean hasLostTooMuch;

    /** As the last transaction of any attempt left its server. */
    ServerState lastSeen;

    SimulatedMySql(Simulation world) {
        this.world = world;
    }

    ServerState primary() {
        return primary;
    }

    void promoteReplicaThatIsBehind() {
        turn = null;
        boolean mayLoseTooMuch = !world.scenario.journaled || world.oneIn(20);
        deposed = primary.slots.isEmpty() ? null : primary;
        for (int lost = 1 + world.random.nextInt(25); lost > 0 && primary.before != null; lost--) {
            boolean tooMuch = !world.scenario.journaled
                    || primary.before.sinks() < primary.sinks()
                    || primary.time <= world.now - Simulation.RETENTION.toMillis();
            if (tooMuch && !mayLoseTooMuch) {
                return;
            }
            hasLostTooMuch |= tooMuch;
            world.model.hasLostADeadJob |= tooMuch && world.scenario.startsAfresh;
            primary = primary.before;
        }
    }

    void fenceDeposedPrimary() {
        deposed = null;
    }

    <T> T transact(SimulatedAttempt client, Destination.Work<T> work) throws IOException {
        while (true) {
            world.letOthersRun();
            // A sink whose very first entry is lost cannot tell that from a deleted ledger, and stops.
            boolean onDeposed = deposed != null
                    && primary.slots.containsKey(client.job.sinkId + " head")
                    && deposed.sinks() == primary.sinks()
                    && world.happens(Event.WRITE_TO_DEPOSED_PRIMARY, 3);
            var transaction = new Work(client, new ServerState(onDeposed ? deposed : primary, world.now));
            T result = work.run(transaction);
            world.step();
            if (world.happens(Event.ROLLBACK, 25)) {
                continue;
            }
            transaction.check();
            if (onDeposed) {
                deposed = transaction.state;
            } else {
                primary = transaction.state;
            }
            transaction.checkWhatIsShownAsUnapplied();
            world.step();
            if (!world.happens(Event.LOST_REPLY, 12)) {
                world.letOthersRun();
                lastSeen = transaction.state;
                return result;
            }
        }
    }

    /** Anything may happen between its three commits, but a session that has lost its turn has ended, and starts over. */
    void change(SimulatedAttempt client, int offset, Destination.Work<Boolean> isDue, Destination.Work<?> record)
            throws IOException {
        Object session;
        do {
            world.letOthersRun();
            session = new Object();
            turn = session;
            if (!commitOnPrimary(client, isDue)) {
                world.count(Event.SCHEMA_CHANGE_NOT_DUE);
                return;
            }
            world.letOthersRun();
            if (turn == session) {
                world.model.checkPlaceOfChange(offset, primary);
                world.count(primary.schema == offset ? Event.SCHEMA_CHANGED_AGAIN : Event.SCHEMA_CHANGED);
                primary = new ServerState(primary, world.now);
                primary.schema = offset;
                world.step();
                turn = world.happens(Event.LOST_REPLY, 6) ? null : turn;
                world.letOthersRun();
            }
        } while (turn != session);
        commitOnPrimary(client, record);
    }

    private <T> T commitOnPrimary(SimulatedAttempt client, Destination.Work<T> work) throws IOException {
        var transaction = new Work(client, new ServerState(primary, world.now));
        T result = work.run(transaction);
        primary = transaction.state;
        world.step();
        return result;
    }

    private final class Work implements Transaction {
        final SimulatedAttempt client;
        final ServerState state;
        boolean claims;
        boolean isGuest;
        boolean writesRows;
        boolean appliesGroup;

        Work(SimulatedAttempt client, ServerState state) {
            this.client = client;
            this.state = state;
        }

        void check() {
            SimulatedAttempt owner = state.owner;
            if (claims && owner != null && owner != client && owner.job.sinkId.equals(client.job.sinkId)) {
                require(!state.superseded.contains(client.job), "a job that has lost the ledger cannot take it back");
                if (owner.job != client.job) {
                    state.superseded.add(owner.job);
                } else if (world.scenario.attemptsAreOrdered) {
                    require(client.number > owner.number, "an earlier attempt cannot take the ledger from a later one");
                }
            }
            state.owner = claims ? client : owner;
            if (writesRows) {
                require(state.owner == client || isGuest, "only the ledger's owner writes rows");
                world.model.checkVisible(state);
            }
        }

        void checkWhatIsShownAsUnapplied() throws IOException {
            Scenario scenario = world.scenario;
            if (!appliesGroup
                    || !scenario.journaled
                    || scenario.forks
                    || scenario.losesTails
                    || scenario.startsAfresh) {
                return;
            }
            BitSet shown = new BitSet();
            new Unapplied(new Ledger(slots(client.job.sinkId)), List.of(MemoryFileSystem.ROOT), List.of())
                    .forEach(new Unapplied.Visitor() {
                        @Override
                        public boolean row(Stage stage, Change change) {
                            shown.set((int) change.field(1).asLong());
                            return true;
                        }

                        @Override
                        public boolean tableChange(TableName table, TableChange change) {
                            return true;
                        }
                    });
            world.model.checkIsTheRest(shown, state);
        }

        @Override
        public Slots slots(String sinkId) {
            boolean isOwn = sinkId.equals(client.job.sinkId);
            return new Slots() {
                @Override
                public Map<String, String> lockAll() {
                    claims |= isOwn;
                    isGuest |= !isOwn;
                    Map<String, String> slots = new HashMap<>();
                    state.slots
                            .subMap(sinkId + " ", sinkId + "!")
                            .forEach((slot, content) -> slots.put(slot.substring(sinkId.length() + 1), content));
                    return slots;
                }

                @Override
                public Optional<String> read(String slot, boolean lock) {
                    isGuest |= lock && !isOwn;
                    return Optional.ofNullable(state.slots.get(sinkId + " " + slot));
                }

                @Override
                public void insert(Map<String, String> slots) {
                    slots.forEach((slot, content) ->
                            require(state.slots.put(sinkId + " " + slot, content) == null, "a new slot is new"));
                }

                @Override
                public void update(String slot, String content) {
                    require(state.slots.put(sinkId + " " + slot, content) != null, "an updated slot exists");
                    if (slot.startsWith("group/")) {
                        world.count(Event.GROUP_APPLIED);
                        appliesGroup = true;
                    }
                }

                @Override
                public void delete(Collection<String> slots) {
                    slots.forEach(slot -> state.slots.remove(sinkId + " " + slot));
                }
            };
        }

        @Override
        public void expect(Collection<TableName> tables) {}

        @Override
        public TableName tableFor(TableName stored) {
            return stored.database().equals("former") ? new TableName("db", stored.table()) : stored;
        }

        @Override
        public boolean changeKey(TableName table, RowLayout layout, Change oldKey, Change newKey) {
            return false;
        }

        @Override
        public void clearTable() {
            state.applied.clear();
        }

        @Override
        public List<KeyChanges> apply(
                TableName table, RowLayout layout, List<KeyChanges> chains, boolean batchHasDeletes) {
            List<KeyChanges> deferred = new ArrayList<>();
            for (KeyChanges chain : chains) {
                if (chain.isCut()
                        ? world.happens(Event.CUT_KEY_DEFERRED, 2)
                        : world.happens(Event.DEFERRED, chain.changes().get(0).waitedSeconds() < 0 ? 8 : 2)) {
                    deferred.add(chain);
                } else {
                    write(chain);
                }
            }
            return deferred;
        }

        @Override
        public void settle(
                TableName table, RowLayout layout, KeyChanges.Source deferred, WaitingRows waiting, int mostKeys)
                throws IOException {
            List<Change> pieces = new ArrayList<>();
            deferred.forEach(piece -> {
                pieces.addAll(piece.changes());
                if (!piece.isCut()) {
                    KeyChanges key = piece.with(List.copyOf(pieces));
                    pieces.clear();
                    if (world.oneIn(3) || !waiting.keep(key, WaitingRows.Cause.FOREIGN_KEY)) {
                        write(key);
                    } else {
                        world.count(key.changes().get(0).waitedSeconds() < 0 ? Event.ROW_WAITS : Event.ROW_WAITS_AGAIN);
                    }
                }
            });
        }

        private void write(KeyChanges chain) {
            writesRows = true;
            chain.changes()
                    .forEach(change ->
                            world.model.checkSchemaOf((int) change.field(1).asLong(), state));
            state.add(
                    (int) chain.changes().get(0).field(0).asLong(),
                    chain.changes().stream()
                            .mapToInt(change -> (int) change.field(1).asLong())
                            .toArray());
        }
    }
}
