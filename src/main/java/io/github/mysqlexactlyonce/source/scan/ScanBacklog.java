package io.github.mysqlexactlyonce.source.scan;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What no reader has yet: splits that are ready, and the rest of the table, which is still to be cut. */
final class ScanBacklog {
    private final List<ScanSplit> ready;
    private final @Nullable ScanSplit uncut;

    ScanBacklog(List<ScanSplit> ready, @Nullable ScanSplit uncut) {
        this.ready = List.copyOf(ready);
        this.uncut = uncut;
    }

    List<ScanSplit> ready() {
        return ready;
    }

    Optional<ScanSplit> uncut() {
        return Optional.ofNullable(uncut);
    }
}
