package io.github.mysqlexactlyonce.target.deadletter;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.Literal;
import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.mysql.sql.ByteBuilder;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** Finds the ids of letters by what their changes hold, since the way to MySQL copies changes. Twins are interchangeable. */
final class LetterIds {
    private final RowLayout layout;
    private final Map<UUID, Deque<Long>> byContent = new HashMap<>();

    LetterIds(RowLayout layout) {
        this.layout = layout;
    }

    void put(Change change, long id) {
        byContent.computeIfAbsent(content(change), first -> new ArrayDeque<>()).add(id);
    }

    /** Gives each id once, in the order in which they were put. */
    Optional<Long> take(Change change) {
        return Optional.ofNullable(byContent.get(content(change))).map(Deque::poll);
    }

    boolean isUnused() {
        return byContent.isEmpty();
    }

    private UUID content(Change change) {
        ByteBuilder content = new ByteBuilder().appendByte(change.kind().code());
        for (Literal field : change.fields(layout.size())) {
            field.appendTo(content.append(','));
        }
        return UUID.nameUUIDFromBytes(content.toByteArray());
    }
}
