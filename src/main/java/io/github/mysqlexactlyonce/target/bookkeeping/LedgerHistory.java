package io.github.mysqlexactlyonce.target.bookkeeping;

import io.github.mysqlexactlyonce.mysql.MySqlException;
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

    public Optional<ColumnHistory> peek(Session session) throws MySqlException {
        return ledger.read(session, sinkId, SLOT, false).map(ColumnHistory::parse);
    }

    @Override
    public ColumnHistory update(Session session, ColumnHistory.Update update) throws IOException {
        Optional<String> stored = ledger.read(session, sinkId, SLOT, true);
        ColumnHistory updated = update.apply(stored.map(ColumnHistory::parse).orElse(ColumnHistory.EMPTY));
        if (stored.isEmpty()) {
            ledger.insert(session, sinkId, Map.of(SLOT, updated.format()));
        } else if (!stored.get().equals(updated.format())) {
            ledger.update(session, sinkId, SLOT, updated.format());
        }
        return updated;
    }
}
