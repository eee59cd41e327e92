package io.github.mysqlexactlyonce.target;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.mysqlexactlyonce.journal.Json;
import io.github.mysqlexactlyonce.ledger.Slots;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.target.bookkeeping.LedgerTable;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** Keeps a sink's column history in a slot of its ledger. */
final class LedgerHistory implements ColumnHistory.Store {
    private final LedgerTable ledger;
    private final String sinkId;
    private final String slot;

    LedgerHistory(LedgerTable ledger, String sinkId) {
        this(ledger, sinkId, LedgerTable.HISTORY_SLOT);
    }

    /** For one of a sink's many tables. */
    LedgerHistory of(TableName table) {
        return new LedgerHistory(
                ledger,
                sinkId,
                LedgerTable.HISTORY_SLOT + "/"
                        + UUID.nameUUIDFromBytes(table.quoted().getBytes(UTF_8)));
    }

    private LedgerHistory(LedgerTable ledger, String sinkId, String slot) {
        this.slot = slot;
        this.ledger = ledger;
        this.sinkId = sinkId;
    }

    ColumnHistory peek(Session session) throws IOException {
        return parse(ledger.slots(session, sinkId).read(slot, false));
    }

    @Override
    public ColumnHistory update(Session session, ColumnHistory.Update update) throws IOException {
        Slots slots = ledger.slots(session, sinkId);
        Optional<String> stored = slots.read(slot, true);
        ColumnHistory updated = update.apply(parse(stored));
        String json = Json.write(updated);
        if (stored.isEmpty()) {
            slots.insert(Map.of(slot, json));
        } else if (!stored.get().equals(json)) {
            slots.update(slot, json);
        }
        return updated;
    }

    private static ColumnHistory parse(Optional<String> json) throws IOException {
        return json.isEmpty() ? ColumnHistory.EMPTY : Json.read(json.get(), ColumnHistory.class);
    }
}
