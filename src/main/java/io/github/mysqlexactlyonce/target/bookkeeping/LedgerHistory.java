package io.github.mysqlexactlyonce.target.bookkeeping;

import io.github.mysqlexactlyonce.journal.Json;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.target.ColumnHistory;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;

/** Keeps a sink's column history in a slot of its ledger. */
public final class LedgerHistory implements ColumnHistory.Store {
    private static final String SLOT = "columns";

    private final LedgerTable ledger;
    private final String sinkId;

    public LedgerHistory(LedgerTable ledger, String sinkId) {
        this.ledger = ledger;
        this.sinkId = sinkId;
    }

    public ColumnHistory peek(Session session) throws IOException {
        return parse(ledger.read(session, sinkId, SLOT, false));
    }

    @Override
    public ColumnHistory update(Session session, ColumnHistory.Update update) throws IOException {
        Optional<String> stored = ledger.read(session, sinkId, SLOT, true);
        ColumnHistory updated = update.apply(parse(stored));
        String json = Json.write(updated);
        if (stored.isEmpty()) {
            ledger.insert(session, sinkId, Map.of(SLOT, json));
        } else if (!stored.get().equals(json)) {
            ledger.update(session, sinkId, SLOT, json);
        }
        return updated;
    }

    private static ColumnHistory parse(Optional<String> json) throws IOException {
        return json.isEmpty() ? ColumnHistory.EMPTY : Json.read(json.get(), ColumnHistory.class);
    }
}
