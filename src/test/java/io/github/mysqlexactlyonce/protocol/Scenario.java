package io.github.mysqlexactlyonce.protocol;

import io.github.mysqlexactlyonce.journal.Batches;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import java.util.BitSet;
import java.util.Random;
import java.util.stream.IntStream;

/** What stays the same through one schedule: the job's input and options, and the kinds of trouble it may meet. */
final class Scenario {
    /** More than a chain holds, so that one key's changes are cut into several. */
    private static final int HOT_KEY_CHANGES = 2500;

    final boolean checkpointed;
    final boolean journaled;
    final boolean atomic;
    final boolean appends;
    final boolean allowReplay;
    final boolean forks;
    final boolean losesTails;

    /** Whether a job may be cancelled, and followed by one without state. */
    final boolean startsAfresh;

    /** If not, clocks are off and JobManagers start to count attempts again. */
    final boolean attemptsAreOrdered;

    /** For each offset of the input, its key. A row without one has a negative key of its own. */
    final int[] keys;

    /** The offsets before whose rows the table changes. */
    final BitSet schemaChanges = new BitSet();

    /** How many tables the keys are spread over. */
    int tables = 1;

    Scenario(Random random) {
        checkpointed = random.nextInt(6) > 0;
        journaled = random.nextInt(10) > 0;
        atomic = random.nextInt(6) == 0 || (!checkpointed && !journaled);
        appends = random.nextBoolean();
        allowReplay = random.nextInt(4) == 0;
        forks = checkpointed && random.nextInt(3) == 0;
        losesTails = random.nextBoolean();
        attemptsAreOrdered = random.nextInt(4) > 0;
        startsAfresh = checkpointed && journaled && !forks && attemptsAreOrdered && random.nextBoolean();
        boolean hasHotKey = random.nextInt(60) == 0;
        keys = IntStream.range(0, hasHotKey ? HOT_KEY_CHANGES : 20 + random.nextInt(40))
                .map(offset -> hasHotKey && random.nextInt(100) > 0
                        ? 3
                        : appends && random.nextInt(3) == 0 ? -1 - offset : random.nextInt(12))
                .toArray();
    }

    /** MySQL commits each by itself, so an atomic checkpoint can hold none. */
    void addSchemaChanges(Random random) {
        for (int left = atomic ? 0 : 1 + random.nextInt(3); left > 0; left--) {
            schemaChanges.set(random.nextInt(keys.length));
        }
    }

    TableName tableOf(int key) {
        return tables == 1 ? Batches.TABLE : new TableName("db", "t" + Math.floorMod(key, tables));
    }

    @Override
    public String toString() {
        return String.format(
                "checkpointed %s, journaled %s, atomic %s, appends %s, allows replay %s, forks %s, loses tails %s, starts afresh %s",
                checkpointed, journaled, atomic, appends, allowReplay, forks, losesTails, startsAfresh);
    }
}
